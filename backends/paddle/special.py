"""Paddle's kernels for special functions, most of which are wrong somewhere."""

from __future__ import annotations

import math

import paddle
from paddle import _C_ops

from compat._typing import Tensor

from .broadcasting import broadcasting, same_shape
from .dtypes import is_on_host, is_readable

erf = paddle.erf
i0 = paddle.i0
i1 = paddle.i1
i1e = paddle.i1e
lgamma = paddle.lgamma
polygamma = paddle.polygamma


def _or(mask: Tensor, x: Tensor, number: float) -> Tensor:
    return paddle.where(mask, x, paddle.full_like(x, number))


def erfinv(x: Tensor, /) -> Tensor:
    # Paddle computes from (1 + x) / 2, which is exact only for an x well below 0. So take that
    # side, and near 0 add a step of Newton's method. Beyond 1 it gives inf, and not NaN.
    size = paddle.abs(x.detach())
    side = _or(size <= 1, _or(x < 0, paddle.ones_like(size), -1), math.nan)
    y, near = paddle.erfinv(x * side) * side, size < 0.5
    start = _or(near, y, 0)
    step = (paddle.erf(start) - _or(near, x, 0)) * paddle.exp(start * start)
    slope = math.sqrt(math.pi) / 2
    return paddle.where(size <= 0, x * paddle.full_like(x, slope), y - step * slope)  # keeps -0.0


def _is_positive(x: Tensor) -> bool:
    return is_readable(x) and bool(paddle.all((x > 0) & (x < math.inf)))


def digamma(x: Tensor, /) -> Tensor:
    if x.stop_gradient or _is_positive(x):
        return paddle.digamma(x)
    # Below 0 Paddle's gradient is wrong, so it comes from the reflection formula.
    below = (x < 0) & (x > paddle.floor(x))
    turn = _or(below, x - paddle.round(x.detach()), 0.5) * math.pi
    reflected = paddle.digamma(1 - _or(below, x, 0)) - paddle.cos(turn) / paddle.sin(turn) * math.pi
    finite = ~(x >= math.inf)  # there its gradient is NaN, not 0
    above = _or(finite, paddle.digamma(_or(~below & finite, x, 1)), math.inf)
    return paddle.where(below, reflected, above)


def i0e(x: Tensor, /) -> Tensor:
    # Paddle's gradient at 0 is 1, where the two sides have -1 and 1.
    return paddle.i0e(x if x.stop_gradient else _or(paddle.cast(x.detach(), paddle.bool), x, 0))


@broadcasting
def gammaincc(a: Tensor, x: Tensor, /) -> Tensor:
    if x.dtype in (paddle.float32,) and is_on_host(x):  # which loses three digits near a = 1000
        wide = gammaincc(paddle.cast(a, paddle.float64), paddle.cast(x, paddle.float64))
        return paddle.cast(wide, paddle.float32)
    a, x = same_shape(a, x)
    valid = (a >= 0) & (x >= 0)  # Paddle's wrapper reads the values, and raises for the rest
    return _or(valid, _C_ops.gammaincc(_or(valid, a, 1), _or(valid, x, 1)), math.nan)
