"""The Mamba state-space model: training with a parallel scan that writes in place, and stepping."""

import torch
from mambapy.mamba import Mamba, MambaConfig

from ._common import trained

PINS = ["mambapy==1.2.0"]
ADOPT = ["mambapy"]


def training():
    model, x = Mamba(MambaConfig(d_model=8, n_layers=2)), torch.randn(2, 13, 8)
    return trained(model, lambda: (model(x)[:, :-1] - x[:, 1:]).square().mean())


def stepping():
    model, caches = Mamba(MambaConfig(d_model=8, n_layers=1)), [(None, torch.zeros(2, 16, 3))]
    for x in torch.randn(4, 2, 8):
        y, caches = model.step(x, caches)
    return y, caches
