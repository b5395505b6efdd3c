"""Audio resampling, low-pass and band filters, and convolution by FFT."""

import julius
import torch

from ._common import through

PINS = ["julius==0.2.8"]
ADOPT = ["julius"]


def resample():
    return through(julius.ResampleFrac(4, 5), torch.randn(2, 200))


def lowpass():
    return through(julius.LowPassFilters([0.1, 0.25]), torch.randn(2, 200))


def bands():
    return through(julius.SplitBands(8000, n_bands=3), torch.randn(2, 400))


def convolution():
    return through(julius.fft_conv1d, torch.randn(2, 3, 200), torch.randn(4, 3, 32))
