"""The parts of complex numbers."""

from __future__ import annotations

from compat._dtypes import COMPLEX
from compat._ops.promotion import (
    ANY,
    Domain,
    category_of,
    general,
)
from compat._typing import Tensor


def real(x: Tensor, /) -> Tensor:
    """Return the real part."""
    return general("real", ANY, x) if category_of(x) == COMPLEX else x


def imag(x: Tensor, /) -> Tensor:
    """Return the imaginary part of a complex tensor."""
    return general("imag", Domain("complex", (COMPLEX,)), x)


def conj(x: Tensor, /) -> Tensor:
    """Return the complex conjugate."""
    return general("conj", ANY, x) if category_of(x) == COMPLEX else x
