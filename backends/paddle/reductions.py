"""Paddle's reductions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import paddle

from compat._grad.higher_order import repaired
from compat._ops import composed_reductions as composed, reduction_rules as rules
from compat._ops.checks import count_of
from compat._ops.reductions import count_along
from compat._typing import Tensor

from .dtypes import FLOATS, is_on_host, is_surely_finite, takes_bool
from .repairs import linear, ruled
from .tracing import records
from .versions import IS_CURRENT

max = ruled(paddle.max, rules.extreme_rule)
min = ruled(paddle.min, rules.extreme_rule)
all = takes_bool(paddle.all)
any = takes_bool(paddle.any)
cumprod = repaired(paddle.cumprod, rules.cumprod)
logsumexp = composed.logsumexp  # Paddle gives NaN for a line of -inf


# On the CPU Paddle adds float32 values along an axis one by one: five million times 0.1 comes out
# 4% short. Longer sums than this are taken in float64.
_LONGEST_IN_FLOAT32 = 2048
_WIDER = {paddle.float32: paddle.float64, paddle.complex64: paddle.complex128}


def _drifts(x: Tensor, axis: Any) -> bool:
    shape = x.shape
    count = shape[axis] if isinstance(axis, int) else count_of([shape[i] for i in axis])
    return count > _LONGEST_IN_FLOAT32 and x.dtype in _WIDER and is_on_host(x)


def _in_64_bits(kernel: Callable[..., Tensor], x: Tensor, *options: Any) -> Tensor:
    return paddle.cast(kernel(paddle.cast(x, _WIDER[x.dtype]), *options), x.dtype)


def sum(x: Tensor, axis: Any, keepdims: bool, /) -> Tensor:
    if axis is not None and _drifts(x, axis):
        return _in_64_bits(paddle.sum, x, axis, None, keepdims)
    return paddle.sum(x, axis, None, keepdims)


def mean(x: Tensor, axis: Any, keepdims: bool, /) -> Tensor:
    if not _drifts(x, range(x.ndim) if axis is None else axis):
        return paddle.mean(x, axis, keepdims)
    return sum(x, axis, keepdims) / count_along(x, axis)


@linear
def cumsum(x: Tensor, axis: int, /) -> Tensor:
    return _in_64_bits(paddle.cumsum, x, axis) if _drifts(x, axis) else paddle.cumsum(x, axis)


def prod(x: Tensor, axis: Any, keepdims: bool, /) -> Tensor:
    # Paddle's gradient is NaN at a zero.
    return composed.prod(x, axis, keepdims) if records(x) else paddle.prod(x, axis, keepdims)


def _spread(kernel: Callable[..., Tensor]) -> Callable[[Tensor, Any, bool, float], Tensor]:
    """On the CPU torch takes the squares in float64, where they neither overflow nor vanish."""

    def call(x: Tensor, axis: Any, keepdims: bool, correction: float, /) -> Tensor:
        if x.dtype in _WIDER and is_on_host(x):
            return _in_64_bits(kernel, x, axis, keepdims, correction)
        return kernel(x, axis, keepdims, correction)

    return call


var = _spread(composed.var)  # Paddle takes no fractional correction
std = _spread(composed.std)  # Paddle's gradient is NaN for equal values


def norm(x: Tensor, axis: Any, keepdims: bool, /) -> Tensor:
    if records(x):
        return composed.norm(x, axis, keepdims)
    if (
        IS_CURRENT and isinstance(axis, int) and count_of(x.shape) < 512
    ):  # one call, though slow for each element
        return paddle.linalg.vector_norm(x, 2.0, axis, keepdims)
    return paddle.pow(sum(x * x, axis, keepdims), 0.5)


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
