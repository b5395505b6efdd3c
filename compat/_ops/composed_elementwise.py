"""Elementwise functions made of others."""

from __future__ import annotations

import math

from compat._grad.flags import detach
from compat._ops.elementwise import (
    abs,
    divide,
    equal,
    exp,
    isfinite,
    isinf,
    log1p,
    maximum,
    minimum,
    sqrt,
    square,
)
from compat._ops.selection import where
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
