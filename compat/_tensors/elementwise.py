"""Elementwise functions that are one kernel each. Operands broadcast, and one may be a scalar."""

from __future__ import annotations

from compat._tensors.calling import (
    ANY,
    BITS,
    FLOATING,
    INTEGERS,
    NUMERIC,
    ORDERED,
    REAL_FLOATING,
    binary,
    general,
    unary,
)
from compat._typing import Operand, Tensor


def abs(x: Tensor, /) -> Tensor:
    """Return the absolute value."""
    return unary("abs", NUMERIC, x)


def negative(x: Tensor, /) -> Tensor:
    """Return `-x`."""
    return unary("negative", NUMERIC, x)


def sign(x: Tensor, /) -> Tensor:
    """Return -1, 0 or 1, NaN for NaN, and `x / abs(x)` for complex numbers."""
    return unary("sign", NUMERIC, x)


def square(x: Tensor, /) -> Tensor:
    """Return `x * x`."""
    return unary("square", NUMERIC, x)


def sqrt(x: Tensor, /) -> Tensor:
    """Return the square root."""
    return unary("sqrt", FLOATING, x)


def rsqrt(x: Tensor, /) -> Tensor:
    """Return `1 / sqrt(x)`."""
    return unary("rsqrt", REAL_FLOATING, x)


def reciprocal(x: Tensor, /) -> Tensor:
    """Return `1 / x`."""
    return unary("reciprocal", FLOATING, x)


def exp(x: Tensor, /) -> Tensor:
    """Return e to the power `x`."""
    return unary("exp", FLOATING, x)


def expm1(x: Tensor, /) -> Tensor:
    """Return `exp(x) - 1`, accurately for small `x`."""
    return unary("expm1", FLOATING, x)


def log(x: Tensor, /) -> Tensor:
    """Return the natural logarithm."""
    return unary("log", FLOATING, x)


def log1p(x: Tensor, /) -> Tensor:
    """Return `log(1 + x)`, accurately for small `x`."""
    return unary("log1p", FLOATING, x)


def log2(x: Tensor, /) -> Tensor:
    """Return the logarithm to base 2."""
    return unary("log2", FLOATING, x)


def log10(x: Tensor, /) -> Tensor:
    """Return the logarithm to base 10."""
    return unary("log10", FLOATING, x)


def sin(x: Tensor, /) -> Tensor:
    """Return the sine."""
    return unary("sin", FLOATING, x)


def cos(x: Tensor, /) -> Tensor:
    """Return the cosine."""
    return unary("cos", FLOATING, x)


def tan(x: Tensor, /) -> Tensor:
    """Return the tangent."""
    return unary("tan", FLOATING, x)


def asin(x: Tensor, /) -> Tensor:
    """Return the inverse sine."""
    return unary("asin", FLOATING, x)


def acos(x: Tensor, /) -> Tensor:
    """Return the inverse cosine."""
    return unary("acos", FLOATING, x)


def atan(x: Tensor, /) -> Tensor:
    """Return the inverse tangent."""
    return unary("atan", FLOATING, x)


def sinh(x: Tensor, /) -> Tensor:
    """Return the hyperbolic sine."""
    return unary("sinh", FLOATING, x)


def cosh(x: Tensor, /) -> Tensor:
    """Return the hyperbolic cosine."""
    return unary("cosh", FLOATING, x)


def tanh(x: Tensor, /) -> Tensor:
    """Return the hyperbolic tangent."""
    return unary("tanh", FLOATING, x)


def asinh(x: Tensor, /) -> Tensor:
    """Return the inverse hyperbolic sine."""
    return unary("asinh", FLOATING, x)


def acosh(x: Tensor, /) -> Tensor:
    """Return the inverse hyperbolic cosine."""
    return unary("acosh", FLOATING, x)


def atanh(x: Tensor, /) -> Tensor:
    """Return the inverse hyperbolic tangent."""
    return unary("atanh", FLOATING, x)


def erf(x: Tensor, /) -> Tensor:
    """Return the error function."""
    return unary("erf", REAL_FLOATING, x)


def sigmoid(x: Tensor, /) -> Tensor:
    """Return `1 / (1 + exp(-x))`."""
    return unary("sigmoid", REAL_FLOATING, x)


def isfinite(x: Tensor, /) -> Tensor:
    """Return whether each value is neither infinite nor NaN."""
    return unary("isfinite", ANY, x)


def isinf(x: Tensor, /) -> Tensor:
    """Return whether each value is infinite."""
    return unary("isinf", ANY, x)


def isnan(x: Tensor, /) -> Tensor:
    """Return whether each value is NaN."""
    return unary("isnan", ANY, x)


def signbit(x: Tensor, /) -> Tensor:
    """Return whether the sign bit is set, as it is for -0.0."""
    return unary("signbit", REAL_FLOATING, x)


def add(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 + x2`."""
    return binary("add", ANY, x1, x2)


def subtract(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 - x2`."""
    return binary("subtract", NUMERIC, x1, x2)


def multiply(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 * x2`."""
    return binary("multiply", ANY, x1, x2)


def divide(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 / x2`. Integers give the default floating dtype."""
    return binary("divide", FLOATING, x1, x2)


def maximum(x1: Operand, x2: Operand, /) -> Tensor:
    """Return the larger value, or NaN. A tie shares the gradient evenly."""
    return binary("maximum", ORDERED, x1, x2)


def minimum(x1: Operand, x2: Operand, /) -> Tensor:
    """Return the smaller value, or NaN. A tie shares the gradient evenly."""
    return binary("minimum", ORDERED, x1, x2)


def atan2(x1: Operand, x2: Operand, /) -> Tensor:
    """Return the angle of the point (`x2`, `x1`)."""
    return binary("atan2", REAL_FLOATING, x1, x2)


def hypot(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `sqrt(x1**2 + x2**2)`, without overflow."""
    return binary("hypot", REAL_FLOATING, x1, x2)


def logaddexp(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `log(exp(x1) + exp(x2))`, without overflow."""
    return binary("logaddexp", REAL_FLOATING, x1, x2)


def copysign(x1: Operand, x2: Operand, /) -> Tensor:
    """Return the magnitude of `x1` with the sign of `x2`."""
    return binary("copysign", REAL_FLOATING, x1, x2)


def equal(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 == x2`, exactly, for each element."""
    return binary("equal", ANY, x1, x2)


def not_equal(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 != x2`, exactly, for each element."""
    return binary("not_equal", ANY, x1, x2)


def less(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 < x2`."""
    return binary("less", ORDERED, x1, x2)


def less_equal(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 <= x2`."""
    return binary("less_equal", ORDERED, x1, x2)


def greater(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 > x2`."""
    return binary("greater", ORDERED, x1, x2)


def greater_equal(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 >= x2`."""
    return binary("greater_equal", ORDERED, x1, x2)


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
