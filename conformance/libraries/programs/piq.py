"""Seven measures of image quality, each as the loss of a few steps of denoising."""

from functools import partial

import torch

from . import _torchvision  # noqa: F401
from ._common import trained

import piq  # isort: skip

PINS = ["piq==0.8.0", "torchvision==0.28.0"]
ADOPT = ["piq", "torchvision"]
NEEDS = ["pillow"]


def _denoise(make):
    clean, loss = torch.rand(2, 3, 48, 48).double(), make()
    logits = torch.nn.ParameterList([(clean + 0.3 * torch.rand_like(clean)) * 2 - 1])
    return trained(logits, lambda: loss(logits[0].sigmoid(), clean), steps=2)


PROGRAMS = {
    name: partial(_denoise, getattr(piq, f"{name}Loss"))
    for name in ("SSIM", "FSIM", "GMSD", "VIF", "HaarPSI", "MDSI", "DSS")
}
