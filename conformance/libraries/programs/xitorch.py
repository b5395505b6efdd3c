"""Differentiable solvers: a root, the eigenvalues of an operator, and an initial value problem."""

import torch
import xitorch
from xitorch import integrate, linalg, optimize

from ._common import through

PINS = ["xitorch==0.5.1"]
ADOPT = ["xitorch"]
HIGHER_ORDER = True
NEEDS = ["scipy"]


def root():
    def solve(a):
        residual = lambda y, a: torch.tanh(a @ y + 0.1) + y / 2  # noqa: E731
        return optimize.rootfinder(residual, torch.zeros(2, 1).double(), params=(a,))

    return through(solve, torch.tensor([[1.1, 0.4], [0.3, 0.8]]).double())


def eigenvalues():
    def lowest(a):
        return linalg.symeig(xitorch.LinearOperator.m(a + a.T, is_hermitian=True), neig=2)[0]

    return through(lowest, torch.randn(6, 6).double())


def initial_value():
    def solve(start, rate):
        times = torch.linspace(0, 1, 5).double()
        return integrate.solve_ivp(lambda t, y, k: t - k * y**2, times, start, params=(rate,))

    return through(solve, torch.rand(3).double(), torch.rand(3).double())
