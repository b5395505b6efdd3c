"""Structured prediction: marginals, best structures and entropies of chains, trees and parses."""

from functools import partial

import torch
import torch_struct

from ._common import with_gradients

PINS = ["torch-struct==0.5"]
ADOPT = ["torch_struct"]
HIGHER_ORDER = True


def _infer(name, *shape):
    scores = torch.randn(shape, requires_grad=True)
    crf = getattr(torch_struct, name)(scores)
    return crf.argmax, crf.entropy, with_gradients([crf.partition, crf.marginals], scores)


PROGRAMS = {
    "chain": partial(_infer, "LinearChainCRF", 2, 5, 3, 3),
    "tree": partial(_infer, "TreeCRF", 2, 5, 5, 2),
    "dependency": partial(_infer, "DependencyCRF", 2, 4, 4),
}
