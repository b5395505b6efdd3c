"""Fast wavelet transforms in one and two dimensions, their inverses, packets and the CWT."""

import numpy as np
import ptwt
import torch

from ._common import through

PINS = ["ptwt==1.0.1"]
ADOPT = ["ptwt"]
NEEDS = ["PyWavelets"]


def signal():
    def there_and_back(x):
        coefficients = ptwt.wavedec(x, "db3", mode="reflect", level=2)
        return coefficients, ptwt.waverec(coefficients, "db3")

    return through(there_and_back, torch.randn(2, 37))


def image():
    def there_and_back(x):
        coefficients = ptwt.wavedec2(x, "sym2", mode="symmetric", level=2)
        return coefficients, ptwt.waverec2(coefficients, "sym2")

    return through(there_and_back, torch.randn(2, 18, 21))


def packets():
    return through(lambda x: ptwt.WaveletPacket(x, "haar", maxlevel=2)["ad"], torch.randn(2, 32))


def continuous():
    return through(lambda x: ptwt.cwt(x, np.arange(1, 4), "mexh")[0], torch.randn(2, 40))
