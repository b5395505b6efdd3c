"""A quadratic program as a layer: solving a batch, and gradients through the solution."""

import torch
from qpth.qp import QPFunction

from ._common import through

PINS = ["qpth==0.0.18"]
ADOPT = ["qpth"]
NEEDS = ["cvxpy"]


def solution():
    def solve(root, linear, inequalities, equalities):
        quadratic = root @ root.T + torch.eye(4)
        limits, targets = torch.ones(3).double(), torch.zeros(1).double()
        return QPFunction()(quadratic, 5 * linear, inequalities, limits, equalities, targets)

    return through(solve, *[torch.randn(rows, 4).double() for rows in (4, 2, 3, 1)])
