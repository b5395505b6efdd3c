"""Paddle's Fourier transforms."""

import paddle

from .repairs import linear

fftn = linear(paddle.fft.fftn)
ifftn = linear(paddle.fft.ifftn)
rfftn = linear(paddle.fft.rfftn)
irfftn = linear(paddle.fft.irfftn)
