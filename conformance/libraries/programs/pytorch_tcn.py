"""Temporal convolutional networks with weight normalization, on whole series and streaming."""

import torch
from pytorch_tcn import TCN

from ._common import through

PINS = ["pytorch-tcn==1.2.3"]
ADOPT = ["pytorch_tcn"]


def training():
    return through(TCN(3, [4, 4], use_skip_connections=True), torch.randn(2, 3, 20))


def streaming():
    model = TCN(3, [4, 4]).eval()
    with torch.no_grad():
        return [model(block, inference=True) for block in torch.randn(1, 3, 12).split(4, dim=2)]
