"""Common kernels that Paddle's XPU lacks, composed of those that it has.

Paddle would copy the operand to the host and the result back, and wait for the device both times.
In any other build `or_composed` returns the kernel itself.
"""

from __future__ import annotations

from typing import Any

import paddle

from compat._contract.kernels import Unary
from compat._typing import Tensor

from .dtypes import is_on_host

HAS_XPU = paddle.is_compiled_with_xpu()
_COMPUTED_THERE = (paddle.float32, paddle.float16, paddle.bfloat16)


def is_on_xpu(x: Any) -> bool:
    return HAS_XPU and not is_on_host(x)


def or_composed(kernel: Unary, composed: Unary) -> Unary:
    def call(x: Tensor, /) -> Tensor:
        if is_on_host(x) or x.dtype not in _COMPUTED_THERE:
            return kernel(x)
        if x.dtype in (paddle.float32,):
            return composed(x)
        return paddle.cast(composed(paddle.cast(x, paddle.float32)), x.dtype)

    return call if HAS_XPU else kernel


def _times(x: Tensor, factor: float) -> Tensor:
    return paddle.scale(x, factor, -0.0)  # a bias of +0.0 would lose the sign of a zero


def log1p(x: Tensor, /) -> Tensor:
    total = x + 1
    rounded = total.detach()
    lost = (x.detach() - (rounded - 1)) / rounded  # NaN at -1 and at infinity
    return paddle.log(total) + paddle.where(paddle.isnan(lost), paddle.zeros_like(lost), lost)


def _near_zero(x: Tensor) -> tuple[Tensor, Tensor]:
    """Return where a difference of exponentials would cancel, and there `tanh(x / 2)`."""
    is_near = paddle.abs(x.detach()) < 1
    return is_near, paddle.tanh(_times(paddle.where(is_near, x, paddle.zeros_like(x)), 0.5))


def expm1(x: Tensor, /) -> Tensor:
    is_near, t = _near_zero(x)
    return paddle.where(is_near, _times(t, 2.0) / (1 - t), paddle.exp(x) - 1)


def _half_exp(x: Tensor, sign: float) -> Tensor:
    root = paddle.exp(_times(x, sign / 2))  # exp(x) would overflow before its half does
    return _times(root, 0.5) * root


def sinh(x: Tensor, /) -> Tensor:
    is_near, t = _near_zero(x)
    return paddle.where(is_near, _times(t, 2.0) / (1 - t * t), _half_exp(x, 1) - _half_exp(x, -1))


def cosh(x: Tensor, /) -> Tensor:
    return _half_exp(x, 1) + _half_exp(x, -1)


def trunc(x: Tensor, /) -> Tensor:
    return paddle.where(x < 0, _times(paddle.floor(_times(x, -1.0)), -1.0), paddle.floor(x))
