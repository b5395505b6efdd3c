"""A neural stochastic differential equation with four solvers, and the adjoint method."""

from functools import partial

import torch
import torchsde
from torch import nn

from ._common import with_gradients

PINS = ["torchsde==0.2.6"]
ADOPT = ["torchsde"]
NEEDS = ["scipy", "trampoline"]
HIGHER_ORDER = True


class Equation(nn.Module):
    noise_type = "diagonal"

    def __init__(self, sde_type):
        super().__init__()
        self.sde_type = sde_type
        self.drift, self.scale = nn.Linear(2, 2), nn.Parameter(torch.rand(2))

    def f(self, t, y):
        return self.drift(y).tanh() * torch.cos(t)

    def g(self, t, y):
        return self.scale * y.sigmoid()


def _solve(solver, sde_type, method):
    equation, start = Equation(sde_type), torch.randn(3, 2, requires_grad=True)
    path = solver(equation, start, torch.linspace(0, 0.5, 3), method=method, dt=0.1)
    return with_gradients(path, equation, start)


PROGRAMS = {
    **{m: partial(_solve, torchsde.sdeint, "ito", m) for m in ("euler", "milstein", "srk")},
    "adjoint": partial(_solve, torchsde.sdeint_adjoint, "stratonovich", "midpoint"),
}
