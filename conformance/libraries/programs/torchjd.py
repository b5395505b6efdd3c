"""Training on two losses at once by Jacobian descent, with three ways to combine gradients."""

from functools import partial

import torch
from torch import nn
from torchjd import aggregation, autojac

from ._common import weights

PINS = ["torchjd==0.18.0"]
REFUSED = "grad_fn.next_functions"
ADOPT = ["torchjd"]
NEEDS = ["qpsolvers", "quadprog"]


def _train(name):
    model, x = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 2)), torch.randn(6, 4)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for _ in range(3):
        optimizer.zero_grad()
        autojac.backward((model(x) - x[:, :2]).square().mean(0))
        autojac.jac_to_grad(model.parameters(), getattr(aggregation, name)())
        optimizer.step()
    return weights(model)


PROGRAMS = {name: partial(_train, name) for name in ("UPGrad", "PCGrad", "MGDA")}
