"""Diagonals, and products of vectors."""

from __future__ import annotations

from compat._ops import reductions, slicing
from compat._ops.elementwise import multiply, subtract
from compat._ops.products import vectors_last
from compat._ops.promotion import in_float32
from compat._ops.shapes import expand_dims, moveaxis, roll
from compat._registry.dispatch import adapter_of, require_same_framework
from compat._registry.overrides import overridable
from compat._typing import DType, Tensor, TensorLike


def diagonal(x: TensorLike, /, *, offset: int = 0) -> Tensor:
    """Return a diagonal of the last two axes. A positive `offset` is above the main one."""
    return slicing.diagonal(x, offset)


def trace(x: TensorLike, /, *, offset: int = 0, dtype: DType = None) -> Tensor:
    """Return the sum of a diagonal of the last two axes."""
    return reductions.sum(diagonal(x, offset=offset), axis=-1, dtype=dtype)


@overridable
def outer(x1: Tensor, x2: Tensor, /) -> Tensor:
    """Return the outer product of two 1-d tensors."""
    require_same_framework(adapter_of(x1), [x2])
    if x1.ndim != 1 or x2.ndim != 1:
        raise ValueError(f"outer takes 1-d tensors, not {tuple(x1.shape)} and {tuple(x2.shape)}")
    return multiply(expand_dims(x1, 1), x2)


@overridable
def cross(x1: TensorLike, x2: TensorLike, /, *, axis: int = -1) -> Tensor:
    """Return the cross products of the 3-vectors along `axis`."""
    x1, x2 = vectors_last("cross", x1, x2, axis)
    if x1.shape[-1] != 3:
        raise ValueError(f"cross takes vectors of 3 elements, not {x1.shape[-1]}")
    return moveaxis(in_float32(_cross, x1, x2), -1, axis)


def _cross(x1: Tensor, x2: Tensor) -> Tensor:
    turned = subtract(multiply(x1, roll(x2, -1, axis=-1)), multiply(roll(x1, -1, axis=-1), x2))
    return roll(turned, -1, axis=-1)
