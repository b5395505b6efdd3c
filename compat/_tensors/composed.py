"""Kernels composed of compat's own functions, for adapters whose own are wrong or missing."""

from __future__ import annotations

import math
from typing import Any

from compat._grad.flags import detach
from compat._tensors import reductions
from compat._tensors.calling import constant
from compat._tensors.checks import as_axes
from compat._tensors.elementwise import (
    abs,
    divide,
    equal,
    exp,
    isfinite,
    isinf,
    log,
    log1p,
    maximum,
    minimum,
    sqrt,
    square,
)
from compat._tensors.irregular import where
from compat._tensors.shapes import concat, narrow, reshape, squeeze
from compat._tensors.sorting import flattened_last
from compat._typing import Tensor


def root(x: Tensor) -> Tensor:
    """`sqrt`, with a gradient of 0 at 0."""
    zero = equal(x, 0)
    return where(zero, 0, sqrt(where(zero, 1, x)))


def hypot(x1: Tensor, x2: Tensor, /) -> Tensor:
    scale = detach(maximum(abs(x1), abs(x2)))
    scale = where(isfinite(scale) & (scale > 0), scale, 1)
    length = root(square(divide(x1, scale)) + square(divide(x2, scale))) * scale
    return where(isinf(x1) | isinf(x2), math.inf, length)


def logaddexp(x1: Tensor, x2: Tensor, /) -> Tensor:
    high, low = maximum(x1, x2), minimum(x1, x2)
    # Two equal infinities would give inf - inf.
    return high + log1p(exp(where(isinf(high), 0, low - where(isinf(high), 0, high))))


def logsumexp(x: Tensor, axis: Any, keepdims: bool, /) -> Tensor:
    top = reductions.max(detach(x), axis=axis, keepdims=True)
    lowered = x - where(isfinite(top), top, 0)
    total = log(reductions.sum(exp(lowered), axis=axis, keepdims=True)) + top
    return total if keepdims else squeeze(total, as_axes(axis, x.ndim))


def var(x: Tensor, axis: Any, keepdims: bool, correction: float, /) -> Tensor:
    centred = x - reductions.mean(x, axis=axis, keepdims=True)
    total = reductions.sum(centred * centred, axis=axis, keepdims=keepdims)
    return divide(total, reductions.count_along(x, axis) - correction)


def shifted(x: Tensor, axis: Any) -> Tensor:
    """Subtract each line's first value: unlike its mean, that leaves a constant line at 0."""
    first = detach(x)
    for position in as_axes(axis, x.ndim):
        first = narrow(first, position, 0, 1)
    return x - first


def std(x: Tensor, axis: Any, keepdims: bool, correction: float, /) -> Tensor:
    return root(var(shifted(x, axis), axis, keepdims, correction))


def norm(x: Tensor, axis: Any, keepdims: bool, /) -> Tensor:
    return root(reductions.sum(x * x, axis=axis, keepdims=keepdims))


def prod(x: Tensor, axis: Any, keepdims: bool, /) -> Tensor:
    """Multiply halves together, so that no gradient divides by a zero."""
    lines, shape = flattened_last(x, axis, keepdims)
    last = lines.ndim - 1
    while lines.shape[last] > 1:
        if lines.shape[last] % 2:
            lines = concat([lines, constant(x, 1, (*lines.shape[:-1], 1))], axis=last)
        half = lines.shape[last] // 2
        lines = narrow(lines, last, 0, half) * narrow(lines, last, half, half)
    return reshape(lines, shape)
