"""Rounding to whole numbers."""

from __future__ import annotations

from compat._dtypes import COMPLEX, FLOAT
from compat._ops.complex_parts import from_parts, imag, real
from compat._ops.copying import positive
from compat._ops.pointwise import elementwise, kernels
from compat._ops.promotion import ANY, ORDERED, category_of, constant
from compat._typing import Tensor, TensorLike


def _flat(g: Tensor, y: Tensor, x: Tensor) -> Tensor:
    return constant(x, 0, x.shape)


@elementwise(ORDERED, rule=_flat)
def ceil(x: TensorLike, /) -> Tensor:
    """Return the smallest whole number that is not below `x`."""
    return positive(x) if category_of(x) < FLOAT else kernels(x).ceil(x)


@elementwise(ORDERED, rule=_flat)
def floor(x: TensorLike, /) -> Tensor:
    """Return the largest whole number that is not above `x`."""
    return positive(x) if category_of(x) < FLOAT else kernels(x).floor(x)


@elementwise(ORDERED, rule=_flat)
def trunc(x: TensorLike, /) -> Tensor:
    """Return `x` rounded towards zero."""
    return positive(x) if category_of(x) < FLOAT else kernels(x).trunc(x)


@elementwise(ANY, rule=_flat)
def round(x: TensorLike, /) -> Tensor:
    """Return the nearest whole number. A half goes to the even one."""
    if category_of(x) == COMPLEX:
        return from_parts(round(real(x)), round(imag(x)))
    return positive(x) if category_of(x) < FLOAT else kernels(x).round(x)
