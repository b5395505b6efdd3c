"""Structural similarity of images and volumes, at one scale and at several, as a loss."""

import torch
from pytorch_msssim import MS_SSIM, SSIM

from ._common import through

PINS = ["pytorch-msssim==1.0.0"]
ADOPT = ["pytorch_msssim"]


def _compare(metric, *shape):
    clean = torch.rand(shape)
    return through(metric, clean, clean + torch.randn(shape) / 10)


def images():
    return _compare(SSIM(data_range=1), 2, 3, 20, 20)


def volumes():
    return _compare(SSIM(data_range=1, win_size=5, channel=1, spatial_dims=3), 1, 1, 8, 8, 8)


def several_scales():
    return _compare(MS_SSIM(data_range=1, win_size=3), 1, 3, 41, 41)
