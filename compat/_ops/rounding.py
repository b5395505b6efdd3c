"""Rounding to whole numbers."""

from __future__ import annotations

from compat._dtypes import COMPLEX, FLOAT
from compat._ops.complex_parts import imag, real
from compat._ops.copying import positive
from compat._ops.promotion import (
    REAL,
    category_of,
    general,
    unary_kernel,
)
from compat._typing import Tensor

_ROUNDERS = {name: unary_kernel(name, REAL) for name in ("ceil", "floor", "trunc", "round")}


def _rounded(name: str, x: Tensor) -> Tensor:
    return positive(x) if category_of(x) < FLOAT else _ROUNDERS[name](x)


def ceil(x: Tensor, /) -> Tensor:
    """Return the smallest whole number that is not below `x`."""
    return _rounded("ceil", x)


def floor(x: Tensor, /) -> Tensor:
    """Return the largest whole number that is not above `x`."""
    return _rounded("floor", x)


def trunc(x: Tensor, /) -> Tensor:
    """Return `x` rounded towards zero."""
    return _rounded("trunc", x)


def round(x: Tensor, /) -> Tensor:
    """Return the nearest whole number. A half goes to the even one."""
    if category_of(x) == COMPLEX:
        return general("complex", REAL, round(real(x)), round(imag(x)))
    return _rounded("round", x)
