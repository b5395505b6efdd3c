"""Comparing values, and telling their kinds apart."""

from __future__ import annotations

from compat._ops.pointwise import elementwise, kernels
from compat._ops.promotion import (
    ANY,
    ORDERED,
    REAL_FLOATING,
)
from compat._typing import OperandLike, Tensor, TensorLike


@elementwise(ANY)
def equal(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return `x1 == x2`, exactly, for each element."""
    return kernels(x1).equal(x1, x2)


@elementwise(ANY)
def not_equal(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return `x1 != x2`, exactly, for each element."""
    return kernels(x1).not_equal(x1, x2)


@elementwise(ORDERED)
def less(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return `x1 < x2`."""
    return kernels(x1).less(x1, x2)


@elementwise(ORDERED)
def less_equal(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return `x1 <= x2`."""
    return kernels(x1).less_equal(x1, x2)


@elementwise(ORDERED)
def greater(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return `x1 > x2`."""
    return kernels(x1).greater(x1, x2)


@elementwise(ORDERED)
def greater_equal(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return `x1 >= x2`."""
    return kernels(x1).greater_equal(x1, x2)


@elementwise(ANY)
def isfinite(x: TensorLike, /) -> Tensor:
    """Return whether each value is neither infinite nor NaN."""
    return kernels(x).isfinite(x)


@elementwise(ANY)
def isinf(x: TensorLike, /) -> Tensor:
    """Return whether each value is infinite."""
    return kernels(x).isinf(x)


@elementwise(ANY)
def isnan(x: TensorLike, /) -> Tensor:
    """Return whether each value is NaN."""
    return kernels(x).isnan(x)


@elementwise(REAL_FLOATING)
def signbit(x: TensorLike, /) -> Tensor:
    """Return whether the sign bit is set, as it is for -0.0."""
    return kernels(x).signbit(x)
