"""Batches of differential equations, each with its own steps: training through two solvers."""

from functools import partial

import torch
import torchode as to
from torch import nn

from ._common import trained

PINS = ["torchode==1.0.1", "torchtyping==0.1.5"]
ADOPT = ["torchode", "torchtyping"]
NEEDS = ["sympy", "typeguard"]


def _train(method):
    net = nn.Sequential(nn.Linear(2, 8), nn.Tanh(), nn.Linear(8, 2)).double()
    term = to.ODETerm(lambda t, y: net(y))
    solver = to.AutoDiffAdjoint(method(term), to.IntegralController(1e-6, 1e-4, term=term))
    times = torch.linspace(0, 1, 4).double() * torch.tensor([[1.0], [2.0], [3.0]])
    problem = to.InitialValueProblem(torch.randn(3, 2).double(), t_eval=times)
    return trained(net, lambda: solver.solve(problem).ys.square().mean(), steps=2)


PROGRAMS = {name: partial(_train, getattr(to, name)) for name in ("Dopri5", "Tsit5")}
