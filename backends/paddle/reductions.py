"""Paddle's reductions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import paddle

from compat._tensors import composed
from compat._typing import Tensor

from .dtypes import FLOATS, is_surely_finite, takes_bool
from .tracing import records

mean = paddle.mean
max = paddle.max
min = paddle.min
all = takes_bool(paddle.all)
any = takes_bool(paddle.any)
cumsum = paddle.cumsum
cumprod = paddle.cumprod
logsumexp = composed.logsumexp  # Paddle gives NaN for a line of -inf
var = composed.var  # Paddle takes no fractional correction
std = composed.std  # Paddle's gradient is NaN for equal values


def sum(x: Tensor, axis: Any, keepdims: bool, /) -> Tensor:
    return paddle.sum(x, axis, None, keepdims)


def prod(x: Tensor, axis: Any, keepdims: bool, /) -> Tensor:
    # Paddle's gradient is NaN at a zero.
    return composed.prod(x, axis, keepdims) if records(x) else paddle.prod(x, axis, keepdims)


def norm(x: Tensor, axis: Any, keepdims: bool, /) -> Tensor:
    if records(x):
        return composed.norm(x, axis, keepdims)
    return paddle.sqrt(sum(x * x, axis, keepdims))


def _nan_first(kernel: Callable[..., Tensor]) -> Callable[[Tensor, Any, bool], Tensor]:
    """Paddle's argmax and argmin skip NaN."""

    def find(x: Tensor, axis: int, keepdims: bool, /) -> Tensor:
        found = kernel(x, axis, keepdims)
        if x.dtype not in FLOATS or is_surely_finite(x):
            return found
        gaps = paddle.isnan(x)
        first = paddle.argmax(paddle.cast(gaps, "int32"), axis, keepdims)
        return paddle.where(paddle.any(gaps, axis, keepdims), first, found)

    return find


argmax = _nan_first(paddle.argmax)
argmin = _nan_first(paddle.argmin)
