"""Paddle's Fourier transforms."""

import paddle

fftn = paddle.fft.fftn
ifftn = paddle.fft.ifftn
rfftn = paddle.fft.rfftn
irfftn = paddle.fft.irfftn
