"""Kernels composed of compat's own functions, for adapters whose own are wrong or missing."""

from __future__ import annotations

from typing import Any

from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.checks import as_axes
from compat._ops.composed_elementwise import root
from compat._ops.elementwise import (
    divide,
    exp,
    isfinite,
    log,
)
from compat._ops.promotion import constant
from compat._ops.selection import where
from compat._ops.shapes import concat, narrow, reshape, squeeze
from compat._ops.sorting import flattened_last
from compat._typing import Tensor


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
