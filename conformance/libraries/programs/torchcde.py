"""Splines through time series with gaps, and a neural controlled differential equation."""

import torch
import torchcde
from torch import nn

from ._common import with_gradients

PINS = ["torchcde==0.2.5", "torchdiffeq==0.2.5", "torchsde==0.2.6"]
ADOPT = ["torchcde", "torchdiffeq", "torchsde"]
NEEDS = ["scipy", "trampoline"]


def missing_values():
    series = torch.randn(2, 6, 2)
    series[0, 2, 1] = series[1, 0, 0] = torch.nan
    spline = torchcde.CubicSpline(torchcde.natural_cubic_coeffs(series))
    return spline.evaluate(torch.tensor([0.5, 2.2])), spline.derivative(3.3)


def controlled_equation():
    series, layer = torch.randn(2, 5, 2, requires_grad=True), nn.Linear(3, 6)
    path = torchcde.CubicSpline(
        torchcde.hermite_cubic_coefficients_with_backward_differences(series)
    )

    def field(t, z):
        return layer(z).tanh().view(2, 3, 2)

    start = torch.randn(2, 3)
    states = torchcde.cdeint(path, field, start, path.grid_points, adjoint=False, method="rk4")
    return with_gradients(states, series, layer)
