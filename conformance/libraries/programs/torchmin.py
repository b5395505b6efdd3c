"""Minimizing Rosenbrock's function with six methods, and least squares."""

from functools import partial

import torch
import torchmin

PINS = ["pytorch-minimize==0.1.0"]
ADOPT = ["torchmin"]
NEEDS = ["scipy"]
HIGHER_ORDER = True


def _residuals(x):
    return torch.cat([10 * (x[1:] - x[:-1] ** 2), 1 - x[:-1]])


def _minimize(method):
    start = torch.rand(4, dtype=torch.float64)
    found = torchmin.minimize(lambda x: _residuals(x).square().sum(), start, method, max_iter=6)
    return found.x, found.fun


def least_squares():
    return torchmin.least_squares(_residuals, torch.rand(4, dtype=torch.float64), max_nfev=6).x


_METHODS = "bfgs", "l-bfgs", "cg", "newton-cg", "newton-exact", "trust-ncg"
PROGRAMS = {method: partial(_minimize, method) for method in _METHODS}
