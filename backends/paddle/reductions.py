"""Paddle's reductions."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import paddle

from compat._contract.kernels import Reduction
from compat._typing import Tensor

from .dtypes import HAS_CUDA, is_on_host, is_surely_finite, takes_bool

all = takes_bool(paddle.all)
any = takes_bool(paddle.any)
topk = paddle.topk

# On the CPU Paddle adds float32 values along an axis one by one: five million times 0.1 comes out
# 4% short. Longer sums than this are taken in float64.
LONGEST_IN_FLOAT32 = 2048
_WIDER = {paddle.float32: paddle.float64, paddle.complex64: paddle.complex128}
_HALVES = (paddle.float16, paddle.bfloat16)
_WITH_NAN = (paddle.float32, paddle.float64, *_HALVES)


def _drifts(x: Tensor, axis: Any) -> bool:
    shape, count = x.shape, 1
    for position in range(len(shape)) if axis is None else [axis] if type(axis) is int else axis:
        count *= abs(shape[position])  # a size that the tracer does not know counts as 1
    return count > LONGEST_IN_FLOAT32 and x.dtype in _WIDER and is_on_host(x)


def _in_64_bits(kernel: Callable[..., Tensor], x: Tensor, *options: Any) -> Tensor:
    return paddle.cast(kernel(paddle.cast(x, _WIDER[x.dtype]), *options), x.dtype)


def sum(x: Tensor, axis: Any, keepdims: bool, /) -> Tensor:
    if axis is not None and x.ndim > 1 and _drifts(x, axis):
        return _in_64_bits(paddle.sum, x, axis, None, keepdims)
    return paddle.sum(x, axis, None, keepdims)


def mean(x: Tensor, axis: Any, keepdims: bool, /) -> Tensor:
    if not _drifts(x, axis):
        return paddle.mean(x, axis, keepdims)
    if (axis is None or x.ndim == 1) and -1 not in x.shape:
        return paddle.sum(x, axis, None, keepdims) / math.prod(x.shape)
    return _in_64_bits(paddle.mean, x, axis, keepdims)


def cumsum(x: Tensor, axis: int, /) -> Tensor:
    return _in_64_bits(paddle.cumsum, x, axis) if _drifts(x, axis) else paddle.cumsum(x, axis)


def _extreme(kernel: Reduction, edge: float) -> Reduction:
    """CUDA's kernels start from the last finite number, and skip a NaN of 16 bits."""
    if not HAS_CUDA:
        return kernel

    def call(x: Tensor, axis: Any, keepdims: bool, /) -> Tensor:
        if x.dtype not in _WITH_NAN or is_on_host(x):
            return kernel(x, axis, keepdims)
        wide = paddle.cast(x, paddle.float32) if x.dtype in _HALVES else x
        at_edge = paddle.all(wide <= edge if edge < 0 else wide >= edge, axis, keepdims)
        # The mean of such a line is the infinity too, and shares the gradient as ties do.
        found = paddle.where(
            at_edge, paddle.mean(wide, axis, keepdims), kernel(wide, axis, keepdims)
        )
        return found if wide is x else paddle.cast(found, x.dtype)

    return call


max = _extreme(paddle.max, -math.inf)
min = _extreme(paddle.min, math.inf)


def _nan_first(kernel: Reduction, extreme: Reduction) -> Reduction:
    """Paddle's argmax and argmin skip NaN, and the CPU's take the last float for an infinity."""

    def find(x: Tensor, axis: int, keepdims: bool, /) -> Tensor:
        if x.dtype not in _WITH_NAN or is_surely_finite(x):
            return kernel(x, axis, keepdims)
        is_nan = paddle.isnan(x)
        if is_on_host(x):
            best = extreme(x, axis, True)  # which on an older Paddle skips NaN too
            has_none = paddle.logical_not(paddle.any(is_nan, axis, True))
            is_best = paddle.logical_and(paddle.logical_and(x >= best, x <= best), has_none)
            chosen = paddle.logical_or(is_nan, is_best)
            return paddle.argmax(paddle.cast(chosen, paddle.int32), axis, keepdims)
        first = paddle.argmax(paddle.cast(is_nan, paddle.int32), axis, keepdims)
        return paddle.where(paddle.any(is_nan, axis, keepdims), first, kernel(x, axis, keepdims))

    return find


argmax = _nan_first(paddle.argmax, paddle.max)
argmin = _nan_first(paddle.argmin, paddle.min)
