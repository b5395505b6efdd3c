"""Conformer blocks for speech recognition, with relative positions, under a CTC loss."""

import torch
from conformer import Conformer

from ._common import with_gradients

PINS = ["conformer==0.3.2", "einops==0.8.2"]
ADOPT = ["conformer", "einops"]


def recognition():
    model = Conformer(16, depth=2, dim_head=8, heads=2, conv_kernel_size=5, attn_dropout=0.1)
    logs = model(torch.randn(2, 12, 16)).log_softmax(-1).transpose(0, 1)
    labels = torch.randint(1, 16, (2, 4))
    return with_gradients(torch.nn.functional.ctc_loss(logs, labels, (12, 10), (4, 3)), model)
