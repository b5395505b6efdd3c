"""Fourier neural operators in 1, 2 and 3 dimensions, Tucker-factorized too, and training."""

import torch
from neuralop import H1Loss, LpLoss
from neuralop.models import FNO, TFNO
from neuralop.training import AdamW

from ._common import through

PINS = ["neuraloperator==2.0.0", "tensorly==0.10.0", "tensorly-torch==0.5.0"]
ADOPT = ["neuralop", "tensorly", "tltorch"]
NEEDS = ["h5py", "matplotlib", "opt-einsum", "scipy", "wandb", "zencfg"]

CHANNELS = {"in_channels": 2, "out_channels": 1, "hidden_channels": 8, "n_layers": 2}


def fno_1d():
    return through(FNO((6,), **CHANNELS), torch.randn(2, 2, 17))


def fno_2d():
    model = FNO((6, 6), **CHANNELS, domain_padding=0.2, norm="group_norm")
    return through(model, torch.randn(2, 2, 12, 10))


def fno_3d():
    return through(FNO((4, 4, 4), **CHANNELS), torch.randn(1, 2, 6, 6, 6))


def tucker_fno():
    return through(TFNO((6, 6), **CHANNELS, rank=0.5), torch.randn(2, 2, 12, 12))


def training():
    model, losses = FNO((6, 6), **CHANNELS), []
    optimizer = AdamW(model.parameters(), lr=1e-2)
    x, y = torch.randn(2, 2, 12, 12), torch.randn(2, 1, 12, 12)
    for _ in range(4):
        optimizer.zero_grad()
        losses.append(H1Loss(d=2)(model(x), y) + LpLoss(d=2)(model(x), y))
        losses[-1].backward()
        optimizer.step()
    return losses
