"""Eight optimizers, each training a small network for several steps."""

from functools import partial

import pytorch_optimizer
import torch
from torch import nn

PINS = ["pytorch_optimizer==4.1.0"]
ADOPT = ["pytorch_optimizer"]


def _train(name):
    model = nn.Sequential(nn.Linear(4, 6), nn.Tanh(), nn.Linear(6, 2))
    optimizer = getattr(pytorch_optimizer, name)(model.parameters(), lr=1e-2)
    x, y = torch.randn(16, 4), torch.randn(16, 2)
    for _ in range(7):
        optimizer.zero_grad()
        nn.functional.mse_loss(model(x), y).backward()
        optimizer.step()
    return dict(model.state_dict())


NAMES = ["AdaBelief", "AdamP", "Lamb", "Lion", "Ranger", "MADGRAD", "Adan", "AdaFactor"]
PROGRAMS = {name: partial(_train, name) for name in NAMES}
