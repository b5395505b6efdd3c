"""A conditional random field over padded sequences: its likelihood, and Viterbi decoding."""

import torch
from torchcrf import CRF

from ._common import with_gradients

PINS = ["pytorch-crf==0.7.2"]
ADOPT = ["torchcrf"]


def tagging():
    field, scores = CRF(4, batch_first=True), torch.randn(3, 6, 4, requires_grad=True)
    mask = torch.arange(6) < torch.tensor([[6], [4], [1]])
    likelihood = field(scores, torch.randint(4, (3, 6)), mask, reduction="token_mean")
    return with_gradients(likelihood, field, scores), field.decode(scores, mask)
