"""Sparse alternatives to softmax, by sorting and by bisection, and their losses."""

import entmax
import torch

from ._common import through

PINS = ["entmax==1.3"]
ADOPT = ["entmax"]


def by_sorting():
    return [through(f, torch.randn(4, 7)) for f in (entmax.sparsemax, entmax.entmax15)]


def learned_alpha():
    return through(entmax.entmax_bisect, torch.randn(4, 7), torch.tensor(1.4))


def loss():
    return through(entmax.Entmax15Loss(k=3), torch.randn(4, 7), torch.tensor([0, 3, 6, 2]))
