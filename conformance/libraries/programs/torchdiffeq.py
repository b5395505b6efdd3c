"""`odeint` with seven solvers, the adjoint method, tuples of states and events."""

from functools import partial

import torch
from torch import nn
from torchdiffeq import odeint, odeint_adjoint, odeint_event

from ._common import with_gradients

PINS = ["torchdiffeq==0.2.5"]
ADOPT = ["torchdiffeq"]
NEEDS = ["scipy"]


class Field(nn.Module):
    def __init__(self):
        super().__init__()
        self.net = nn.Sequential(nn.Linear(2, 8), nn.Tanh(), nn.Linear(8, 2)).double()

    def forward(self, t, y):
        return self.net(y) * torch.cos(t)


def _solve(solver, method):
    field, start = Field(), torch.randn(3, 2, dtype=torch.float64, requires_grad=True)
    times = torch.linspace(0, 1, 6, dtype=torch.float64)
    path = solver(field, start, times, method=method, rtol=1e-6, atol=1e-8)
    return with_gradients(path, field, start)


def tuple_of_states():
    start = torch.randn(3, requires_grad=True), torch.randn(2, 2, requires_grad=True)
    path = odeint(lambda t, y: (-y[0], y[1] * y[0].sum()), start, torch.tensor([0.0, 0.3, 0.5]))
    return with_gradients(path, *start)


def event():
    start = torch.tensor([10.0, 0.0], dtype=torch.float64, requires_grad=True)
    landing = odeint_event(
        lambda t, y: torch.stack([y[1], -9.8 - 0.1 * y[1]]),
        start,
        torch.tensor(0.0, dtype=torch.float64),
        event_fn=lambda t, y: y[0],
    )
    return with_gradients(landing, start)


SOLVERS = ["dopri5", "dopri8", "bosh3", "rk4", "midpoint", "euler", "implicit_adams"]
PROGRAMS = {
    **{method: partial(_solve, odeint, method) for method in SOLVERS},
    **{f"adjoint_{name}": partial(_solve, odeint_adjoint, name) for name in ("dopri5", "rk4")},
}
