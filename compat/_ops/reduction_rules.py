"""The derivatives of reductions."""

from __future__ import annotations

from typing import Any

from compat._ops import reductions
from compat._ops.checks import as_axes
from compat._ops.datatypes import astype
from compat._ops.elementwise import (
    divide,
    equal,
)
from compat._ops.promotion import constant
from compat._ops.shapes import concat, expand_dims, moveaxis, narrow, reshape, stack, unstack
from compat._typing import Tensor


def extreme_rule(g: Tensor, y: Tensor, x: Tensor, axis: Any, keepdims: bool) -> Tensor:
    axes = as_axes(axis, x.ndim)
    g, y = (g, y) if keepdims else (expand_dims(g, axes), expand_dims(y, axes))
    ties = astype(equal(x, y), x.dtype)
    return g * divide(ties, reductions.sum(ties, axis=axes, keepdims=True))


def cumprod(x: Tensor, axis: int, /) -> Tensor:
    """Multiply neighbours, recurse on half the length, and fill in the rest: no division."""
    length = x.shape[axis]
    if length == 1:
        return x
    lines = reshape(moved := moveaxis(x, axis, -1), (-1, length))
    one = constant(x, 1, (lines.shape[0], 1))
    padded = concat([lines, one], axis=1) if length % 2 else lines
    even, odd = unstack(reshape(padded, (lines.shape[0], -1, 2)), axis=2)
    at_odd = cumprod(even * odd, 1)
    at_even = narrow(concat([one, at_odd], axis=1), 1, 0, even.shape[1]) * even
    woven = reshape(stack([at_even, at_odd], axis=2), padded.shape)
    return moveaxis(reshape(narrow(woven, 1, 0, length), moved.shape), -1, axis)
