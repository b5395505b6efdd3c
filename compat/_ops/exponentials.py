"""Exponentials and logarithms."""

from __future__ import annotations

import math
from collections.abc import Callable

from compat._dtypes import COMPLEX
from compat._grad.flags import detach
from compat._ops.algebra import abs, reciprocal, square
from compat._ops.bits import bitwise_and
from compat._ops.comparisons import equal, isinf
from compat._ops.complex_parts import from_parts, imag, real
from compat._ops.pointwise import elementwise, kernels
from compat._ops.promotion import (
    FLOATING,
    REAL_FLOATING,
    category_of,
)
from compat._ops.selection import maximum, minimum, where
from compat._ops.trigonometry import atan2, cos, sin
from compat._typing import OperandLike, Tensor, TensorLike


@elementwise(FLOATING, slope=lambda x, y: y)
def exp(x: TensorLike, /) -> Tensor:
    """Return e to the power `x`.

    >>> compat.exp(compat.zeros(2)).tolist()
    [1.0, 1.0]
    """
    return kernels(x).exp(x)


@elementwise(FLOATING, slope=lambda x, y: reciprocal(x))
def log(x: TensorLike, /) -> Tensor:
    """Return the natural logarithm."""
    return kernels(x).log(x)


@elementwise(FLOATING, slope=lambda x, y: reciprocal(x * math.log(2)))
def log2(x: TensorLike, /) -> Tensor:
    """Return the logarithm to base 2."""
    return kernels(x).log2(x)


@elementwise(FLOATING, slope=lambda x, y: reciprocal(x * math.log(10)))
def log10(x: TensorLike, /) -> Tensor:
    """Return the logarithm to base 10."""
    return kernels(x).log10(x)


def _near_zero(
    x: Tensor, far: Tensor, parts: Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]
) -> Tensor:
    """Replace `far` near 0, where a complex kernel that adds or subtracts 1 loses every digit."""
    if category_of(x) != COMPLEX:
        return far
    near = abs(detach(x)) < 0.5
    # Masked first, or a far value could put NaN into the gradient.
    across, up = parts(where(near, real(x), 0), where(near, imag(x), 0))
    return from_parts(where(near, across, real(far)), where(near, up, imag(far)))


def _expm1_parts(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    # Adding a difference from 0, unlike subtracting, takes -0 to the +0 that the standard wants.
    return expm1(a) * cos(b) + (0 - 2 * square(sin(b / 2))), exp(a) * sin(b)


@elementwise(FLOATING, slope=lambda x, y: exp(x))
def expm1(x: TensorLike, /) -> Tensor:
    """Return `exp(x) - 1`, accurately for small `x`."""
    return _near_zero(x, kernels(x).expm1(x), _expm1_parts)


def _log1p_parts(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    return log1p(a * (a + 2) + b * b) / 2, atan2(b, a + 1)


@elementwise(FLOATING, slope=lambda x, y: reciprocal(x + 1))
def log1p(x: TensorLike, /) -> Tensor:
    """Return `log(1 + x)`, accurately for small `x`."""
    return _near_zero(x, kernels(x).log1p(x), _log1p_parts)


@elementwise(REAL_FLOATING, slope=lambda x, y: y * (1 - y))
def sigmoid(x: TensorLike, /) -> Tensor:
    """Return `1 / (1 + exp(-x))`."""
    return kernels(x).sigmoid(x)


@elementwise(
    REAL_FLOATING,
    rule=lambda g, y, x1, x2: (g * sigmoid(x1 - x2), g * sigmoid(x2 - x1)),
    float32_for="all",
)
def logaddexp(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return `log(exp(x1) + exp(x2))`, without overflow."""
    kernel = kernels(x1).logaddexp
    if kernel is not None:
        return kernel(x1, x2)
    high, low = maximum(x1, x2), minimum(x1, x2)
    # Two equal infinities give inf - inf.
    return where(bitwise_and(isinf(high), equal(high, low)), high, high + log1p(exp(low - high)))
