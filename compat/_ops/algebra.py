"""The four operations, signs and roots."""

from __future__ import annotations

import math

from compat._dtypes import COMPLEX
from compat._grad.flags import detach
from compat._ops.bits import bitwise_and, bitwise_or
from compat._ops.comparisons import equal, greater, isfinite, isinf, isnan
from compat._ops.complex_parts import conj, real
from compat._ops.pointwise import elementwise, kernels
from compat._ops.promotion import (
    ANY,
    FLOATING,
    NUMERIC,
    REAL_FLOATING,
    category_of,
    constant,
)
from compat._ops.selection import maximum, where
from compat._typing import OperandLike, Tensor, TensorLike


@elementwise(ANY, float32_for="scalars")
def add(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return `x1 + x2`. Operands broadcast and promote, and one may be a number.

    >>> compat.add(compat.asarray([1, 2]), 0.5).tolist()
    [1.5, 2.5]
    """
    return kernels(x1).add(x1, x2)


@elementwise(NUMERIC, float32_for="scalars")
def subtract(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return `x1 - x2`."""
    return kernels(x1).subtract(x1, x2)


@elementwise(ANY, float32_for="scalars")
def multiply(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return `x1 * x2`."""
    return kernels(x1).multiply(x1, x2)


def _divide_rule(g: Tensor, y: Tensor, x1: Tensor, x2: Tensor) -> tuple[Tensor, Tensor]:
    share = divide(g, conj(x2))
    return share, -multiply(share, conj(y))


@elementwise(FLOATING, rule=_divide_rule, float32_for="scalars")
def divide(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return `x1 / x2`. Integers give the default floating dtype.

    >>> compat.divide(compat.asarray([1, 3]), 2).tolist()
    [0.5, 1.5]
    """
    return kernels(x1).divide(x1, x2)


@elementwise(NUMERIC)
def negative(x: TensorLike, /) -> Tensor:
    """Return `-x`."""
    return kernels(x).negative(x)


def _abs_rule(g: Tensor, y: Tensor, x: Tensor) -> Tensor:
    return multiply(g, where(isnan(x), 0, sign(x)))


@elementwise(NUMERIC, rule=_abs_rule)
def abs(x: TensorLike, /) -> Tensor:
    """Return the absolute value."""
    return kernels(x).abs(x)


def _sign_rule(g: Tensor, y: Tensor, x: Tensor) -> Tensor:
    if category_of(x) != COMPLEX:
        return constant(x, 0, x.shape)
    turning = g - multiply(y, real(multiply(conj(y), g)))
    zero = equal(x, 0)
    return where(zero, 0, divide(turning, abs(where(zero, 1, x))))


@elementwise(NUMERIC, rule=_sign_rule)
def sign(x: TensorLike, /) -> Tensor:
    """Return -1, 0 or 1, NaN for NaN, and `x / abs(x)` for complex numbers."""
    return kernels(x).sign(x)


def _copysign_rule(g: Tensor, y: Tensor, x1: Tensor, x2: Tensor) -> Tensor:
    return g * (sign(detach(x1)) * copysign(1.0, detach(x2)))


@elementwise(REAL_FLOATING, rule=_copysign_rule)
def copysign(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return the magnitude of `x1` with the sign of `x2`."""
    return kernels(x1).copysign(x1, x2)


@elementwise(NUMERIC, slope=lambda x, y: x * 2)
def square(x: TensorLike, /) -> Tensor:
    """Return `x * x`."""
    return kernels(x).square(x)


@elementwise(FLOATING, slope=lambda x, y: -multiply(y, y))
def reciprocal(x: TensorLike, /) -> Tensor:
    """Return `1 / x`."""
    return kernels(x).reciprocal(x)


@elementwise(FLOATING, slope=lambda x, y: reciprocal(y) * 0.5)
def sqrt(x: TensorLike, /) -> Tensor:
    """Return the square root."""
    return kernels(x).sqrt(x)


@elementwise(REAL_FLOATING, slope=lambda x, y: y * y * y * -0.5)
def rsqrt(x: TensorLike, /) -> Tensor:
    """Return `1 / sqrt(x)`."""
    return kernels(x).rsqrt(x)


def root(x: Tensor) -> Tensor:
    """`sqrt`, with a gradient of 0 at 0."""
    zero = equal(x, 0)
    return where(zero, 0, sqrt(where(zero, 1, x)))


@elementwise(
    REAL_FLOATING,
    rule=lambda g, y, x1, x2: (g * divide(x1, y), g * divide(x2, y)),
    float32_for="all",
)
def hypot(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return `sqrt(x1**2 + x2**2)`, without overflow."""
    kernel = kernels(x1).hypot
    if kernel is not None:
        return kernel(x1, x2)
    scale = maximum(abs(detach(x1)), abs(detach(x2)))
    scale = where(bitwise_and(isfinite(scale), greater(scale, 0)), scale, 1)
    length = sqrt(square(divide(x1, scale)) + square(divide(x2, scale))) * scale
    return where(bitwise_or(isinf(x1), isinf(x2)), math.inf, length)
