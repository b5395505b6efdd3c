"""Operations on the bits of integers and bools."""

from __future__ import annotations

from compat._ops.pointwise import elementwise, kernels
from compat._ops.promotion import (
    BITS,
    INTEGERS,
)
from compat._typing import OperandLike, Tensor, TensorLike


@elementwise(BITS)
def bitwise_invert(x: TensorLike, /) -> Tensor:
    """Return `~x`."""
    return kernels(x).bitwise_invert(x)


@elementwise(BITS)
def bitwise_and(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return `x1 & x2`."""
    return kernels(x1).bitwise_and(x1, x2)


@elementwise(BITS)
def bitwise_or(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return `x1 | x2`."""
    return kernels(x1).bitwise_or(x1, x2)


@elementwise(BITS)
def bitwise_xor(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return `x1 ^ x2`."""
    return kernels(x1).bitwise_xor(x1, x2)


@elementwise(INTEGERS)
def bitwise_left_shift(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return `x1 << x2`."""
    return kernels(x1).bitwise_left_shift(x1, x2)


@elementwise(INTEGERS)
def bitwise_right_shift(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return `x1 >> x2`."""
    return kernels(x1).bitwise_right_shift(x1, x2)
