"""Wavelet scattering of signals and images."""

import torch
from kymatio.scattering1d.frontend.torch_frontend import ScatteringTorch1D
from kymatio.scattering2d.frontend.torch_frontend import ScatteringTorch2D

from ._common import through

PINS = ["kymatio==0.3.0"]
ADOPT = ["kymatio"]
NEEDS = ["packaging", "scipy"]


def signals():
    return through(ScatteringTorch1D(J=3, shape=128, Q=2), torch.randn(2, 128))


def images():
    return through(ScatteringTorch2D(J=2, shape=(16, 16), L=4), torch.randn(2, 16, 16))
