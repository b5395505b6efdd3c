"""Circular and hyperbolic functions."""

from __future__ import annotations

from compat._ops.algebra import divide, multiply, reciprocal, sqrt
from compat._ops.pointwise import elementwise, kernels
from compat._ops.promotion import (
    FLOATING,
    REAL_FLOATING,
)
from compat._ops.selection import where
from compat._typing import OperandLike, Tensor, TensorLike


def _sin_slope(x: Tensor, y: Tensor) -> Tensor:
    return cos(x)


@elementwise(FLOATING, slope=_sin_slope)
def sin(x: TensorLike, /) -> Tensor:
    """Return the sine."""
    return kernels(x).sin(x)


@elementwise(FLOATING, slope=lambda x, y: -sin(x))
def cos(x: TensorLike, /) -> Tensor:
    """Return the cosine."""
    return kernels(x).cos(x)


@elementwise(FLOATING, slope=lambda x, y: multiply(y, y) + 1)
def tan(x: TensorLike, /) -> Tensor:
    """Return the tangent."""
    return kernels(x).tan(x)


@elementwise(FLOATING, slope=lambda x, y: reciprocal(sqrt(1 - multiply(x, x))))
def asin(x: TensorLike, /) -> Tensor:
    """Return the inverse sine."""
    return kernels(x).asin(x)


@elementwise(FLOATING, slope=lambda x, y: -reciprocal(sqrt(1 - multiply(x, x))))
def acos(x: TensorLike, /) -> Tensor:
    """Return the inverse cosine."""
    return kernels(x).acos(x)


@elementwise(FLOATING, slope=lambda x, y: reciprocal(multiply(x, x) + 1))
def atan(x: TensorLike, /) -> Tensor:
    """Return the inverse tangent."""
    return kernels(x).atan(x)


def _atan2_rule(g: Tensor, y: Tensor, x1: Tensor, x2: Tensor) -> tuple[Tensor, Tensor]:
    squared = x1 * x1 + x2 * x2
    share = divide(g, where(squared > 0, squared, 1))
    return share * x2, -(share * x1)


@elementwise(REAL_FLOATING, rule=_atan2_rule)
def atan2(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return the angle of the point (`x2`, `x1`)."""
    return kernels(x1).atan2(x1, x2)


def _sinh_slope(x: Tensor, y: Tensor) -> Tensor:
    return cosh(x)


@elementwise(FLOATING, slope=_sinh_slope)
def sinh(x: TensorLike, /) -> Tensor:
    """Return the hyperbolic sine."""
    return kernels(x).sinh(x)


@elementwise(FLOATING, slope=lambda x, y: sinh(x))
def cosh(x: TensorLike, /) -> Tensor:
    """Return the hyperbolic cosine."""
    return kernels(x).cosh(x)


@elementwise(FLOATING, slope=lambda x, y: 1 - multiply(y, y))
def tanh(x: TensorLike, /) -> Tensor:
    """Return the hyperbolic tangent."""
    return kernels(x).tanh(x)


@elementwise(FLOATING, slope=lambda x, y: reciprocal(sqrt(multiply(x, x) + 1)))
def asinh(x: TensorLike, /) -> Tensor:
    """Return the inverse hyperbolic sine."""
    return kernels(x).asinh(x)


@elementwise(FLOATING, slope=lambda x, y: reciprocal(multiply(sqrt(x + 1), sqrt(x - 1))))
def acosh(x: TensorLike, /) -> Tensor:
    """Return the inverse hyperbolic cosine."""
    return kernels(x).acosh(x)


@elementwise(FLOATING, slope=lambda x, y: reciprocal(1 - multiply(x, x)))
def atanh(x: TensorLike, /) -> Tensor:
    """Return the inverse hyperbolic tangent."""
    return kernels(x).atanh(x)
