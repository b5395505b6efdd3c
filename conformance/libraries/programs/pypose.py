"""Robotics on Lie groups: poses as tensors, and fitting them by Levenberg-Marquardt."""

import pypose as pp
import torch

from ._common import with_gradients

PINS = ["pypose==0.9.5"]
ADOPT = ["pypose"]
HIGHER_ORDER = True


def poses():
    twist, points = pp.randn_se3(4, requires_grad=True), torch.randn(4, 3)
    pose = twist.Exp() @ pp.randn_SE3(4).Inv()
    result = with_gradients([pose.Act(points), pose.Log().tensor(), pose.matrix()])
    return result, twist.grad


class _Inverse(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.pose = pp.Parameter(pp.randn_SE3(2, dtype=torch.float64))

    def forward(self, other):
        return (self.pose @ other).Log().tensor()


def fitting():
    model, other = _Inverse(), pp.randn_SE3(2, dtype=torch.float64)
    pp.optim.LM(model).step(other)
    return model.pose.tensor()
