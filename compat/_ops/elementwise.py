"""Elementwise functions that are one kernel each. Operands broadcast, and one may be a scalar."""

from __future__ import annotations

from compat._ops.promotion import (
    ANY,
    BITS,
    FLOATING,
    INTEGERS,
    NUMERIC,
    ORDERED,
    REAL_FLOATING,
    elementwise,
    general,
)
from compat._typing import Operand, Tensor


@elementwise(NUMERIC)
def abs(x: Tensor, /) -> Tensor:
    """Return the absolute value."""


@elementwise(NUMERIC)
def negative(x: Tensor, /) -> Tensor:
    """Return `-x`."""


@elementwise(NUMERIC)
def sign(x: Tensor, /) -> Tensor:
    """Return -1, 0 or 1, NaN for NaN, and `x / abs(x)` for complex numbers."""


@elementwise(NUMERIC)
def square(x: Tensor, /) -> Tensor:
    """Return `x * x`."""


@elementwise(FLOATING)
def sqrt(x: Tensor, /) -> Tensor:
    """Return the square root."""


@elementwise(REAL_FLOATING)
def rsqrt(x: Tensor, /) -> Tensor:
    """Return `1 / sqrt(x)`."""


@elementwise(FLOATING)
def reciprocal(x: Tensor, /) -> Tensor:
    """Return `1 / x`."""


@elementwise(FLOATING)
def exp(x: Tensor, /) -> Tensor:
    """Return e to the power `x`."""


@elementwise(FLOATING)
def expm1(x: Tensor, /) -> Tensor:
    """Return `exp(x) - 1`, accurately for small `x`."""


@elementwise(FLOATING)
def log(x: Tensor, /) -> Tensor:
    """Return the natural logarithm."""


@elementwise(FLOATING)
def log1p(x: Tensor, /) -> Tensor:
    """Return `log(1 + x)`, accurately for small `x`."""


@elementwise(FLOATING)
def log2(x: Tensor, /) -> Tensor:
    """Return the logarithm to base 2."""


@elementwise(FLOATING)
def log10(x: Tensor, /) -> Tensor:
    """Return the logarithm to base 10."""


@elementwise(FLOATING)
def sin(x: Tensor, /) -> Tensor:
    """Return the sine."""


@elementwise(FLOATING)
def cos(x: Tensor, /) -> Tensor:
    """Return the cosine."""


@elementwise(FLOATING)
def tan(x: Tensor, /) -> Tensor:
    """Return the tangent."""


@elementwise(FLOATING)
def asin(x: Tensor, /) -> Tensor:
    """Return the inverse sine."""


@elementwise(FLOATING)
def acos(x: Tensor, /) -> Tensor:
    """Return the inverse cosine."""


@elementwise(FLOATING)
def atan(x: Tensor, /) -> Tensor:
    """Return the inverse tangent."""


@elementwise(FLOATING)
def sinh(x: Tensor, /) -> Tensor:
    """Return the hyperbolic sine."""


@elementwise(FLOATING)
def cosh(x: Tensor, /) -> Tensor:
    """Return the hyperbolic cosine."""


@elementwise(FLOATING)
def tanh(x: Tensor, /) -> Tensor:
    """Return the hyperbolic tangent."""


@elementwise(FLOATING)
def asinh(x: Tensor, /) -> Tensor:
    """Return the inverse hyperbolic sine."""


@elementwise(FLOATING)
def acosh(x: Tensor, /) -> Tensor:
    """Return the inverse hyperbolic cosine."""


@elementwise(FLOATING)
def atanh(x: Tensor, /) -> Tensor:
    """Return the inverse hyperbolic tangent."""


@elementwise(REAL_FLOATING)
def erf(x: Tensor, /) -> Tensor:
    """Return the error function."""


@elementwise(REAL_FLOATING)
def sigmoid(x: Tensor, /) -> Tensor:
    """Return `1 / (1 + exp(-x))`."""


@elementwise(ANY)
def isfinite(x: Tensor, /) -> Tensor:
    """Return whether each value is neither infinite nor NaN."""


@elementwise(ANY)
def isinf(x: Tensor, /) -> Tensor:
    """Return whether each value is infinite."""


@elementwise(ANY)
def isnan(x: Tensor, /) -> Tensor:
    """Return whether each value is NaN."""


@elementwise(REAL_FLOATING)
def signbit(x: Tensor, /) -> Tensor:
    """Return whether the sign bit is set, as it is for -0.0."""


@elementwise(ANY)
def add(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 + x2`."""


@elementwise(NUMERIC)
def subtract(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 - x2`."""


@elementwise(ANY)
def multiply(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 * x2`."""


@elementwise(FLOATING)
def divide(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 / x2`. Integers give the default floating dtype."""


@elementwise(ORDERED)
def maximum(x1: Operand, x2: Operand, /) -> Tensor:
    """Return the larger value, or NaN. A tie shares the gradient evenly."""


@elementwise(ORDERED)
def minimum(x1: Operand, x2: Operand, /) -> Tensor:
    """Return the smaller value, or NaN. A tie shares the gradient evenly."""


@elementwise(REAL_FLOATING)
def atan2(x1: Operand, x2: Operand, /) -> Tensor:
    """Return the angle of the point (`x2`, `x1`)."""


@elementwise(REAL_FLOATING)
def hypot(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `sqrt(x1**2 + x2**2)`, without overflow."""


@elementwise(REAL_FLOATING)
def logaddexp(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `log(exp(x1) + exp(x2))`, without overflow."""


@elementwise(REAL_FLOATING)
def copysign(x1: Operand, x2: Operand, /) -> Tensor:
    """Return the magnitude of `x1` with the sign of `x2`."""


@elementwise(ANY)
def equal(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 == x2`, exactly, for each element."""


@elementwise(ANY)
def not_equal(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 != x2`, exactly, for each element."""


@elementwise(ORDERED)
def less(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 < x2`."""


@elementwise(ORDERED)
def less_equal(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 <= x2`."""


@elementwise(ORDERED)
def greater(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 > x2`."""


@elementwise(ORDERED)
def greater_equal(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 >= x2`."""


def bitwise_invert(x: Tensor, /) -> Tensor:
    """Return `~x`."""
    return general("bitwise_invert", BITS, x)


def bitwise_and(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 & x2`."""
    return general("bitwise_and", BITS, x1, x2)


def bitwise_or(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 | x2`."""
    return general("bitwise_or", BITS, x1, x2)


def bitwise_xor(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 ^ x2`."""
    return general("bitwise_xor", BITS, x1, x2)


def bitwise_left_shift(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 << x2`."""
    return general("bitwise_left_shift", INTEGERS, x1, x2)


def bitwise_right_shift(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 >> x2`."""
    return general("bitwise_right_shift", INTEGERS, x1, x2)
