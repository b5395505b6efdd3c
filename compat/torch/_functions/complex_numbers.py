"""Complex numbers. A conjugate is computed at once, so there is never one to resolve."""

from __future__ import annotations

import math

from compat._dtypes import COMPLEX
from compat._grad.flags import detach
from compat._ops import aliasing, complex_parts
from compat._ops.algebra import multiply
from compat._ops.comparisons import isnan, less
from compat._ops.complex_views import as_pairs, from_pairs
from compat._ops.promotion import category_of, require_broadcastable
from compat._ops.selection import where
from compat._ops.trigonometry import atan2, cos, sin
from compat._registry.dispatch import adapter_of, require_tensor
from compat._typing import Operand, Tensor
from compat.torch._pointwise import require_one_dtype, unary, with_zero_gradient
from compat.torch._promotion import unified
from compat.torch._table import attribute, export

conj_physical = unary(complex_parts.conj, "conj_physical")


@export(view=True)
def conj(input: Tensor) -> Tensor:
    """Return the complex conjugate, which follows writes as a view does."""
    return complex_parts.conj(input) if category_of(input) == COMPLEX else input


@export(view=True)
def real(input: Tensor) -> Tensor:
    """Return the real part."""
    return complex_parts.real(input)


@export(view=True)
def imag(input: Tensor) -> Tensor:
    """Return the imaginary part of a complex tensor."""
    return complex_parts.imag(input)


@attribute(name="real")
def real_attribute(self: Tensor) -> Tensor:
    return real(self) if category_of(self) == COMPLEX else self


@attribute(name="imag")
def imag_attribute(self: Tensor) -> Tensor:
    return imag(self)


def _replace_part(x: Tensor, value: Operand, position: int) -> None:
    old = aliasing.before_write(x)
    parts = [complex_parts.real(old), complex_parts.imag(old)]
    parts[position] = aliasing.fitted_to(parts[0], value, tuple(x.shape))
    aliasing.write(x, complex_parts.from_parts(*parts), fresh=True)


@real_attribute.setter
def _set_real(self: Tensor, value: Operand) -> None:
    if category_of(self) == COMPLEX:
        _replace_part(self, value, 0)
    else:
        aliasing.write(self, value)


@imag_attribute.setter
def _set_imag(self: Tensor, value: Operand) -> None:
    _replace_part(self, value, 1)


@export(view=True)
def view_as_real(input: Tensor) -> Tensor:
    """Return the two parts of a complex tensor, along a new last axis."""
    return as_pairs(input)


@export(view=True)
def view_as_complex(input: Tensor) -> Tensor:
    """Return the complex tensor whose two parts lie along the last axis of `input`."""
    return from_pairs(input)


def _require_parts(function: str, first: Tensor, second: Tensor) -> None:
    require_one_dtype(function, first, second)
    if first.dtype not in adapter_of(first).FLOATS:
        raise TypeError(f"{function} takes float32 or float64 tensors. Cast them first.")
    require_broadcastable(first, second)


@export()
def complex(real: Tensor, imag: Tensor) -> Tensor:
    """Return `real + 1j * imag`."""
    _require_parts("complex", real, imag)
    return complex_parts.from_parts(real, imag)


@export()
def polar(abs: Tensor, angle: Tensor) -> Tensor:
    """Return `abs * exp(1j * angle)`."""
    _require_parts("polar", abs, angle)
    return complex_parts.from_parts(multiply(abs, cos(angle)), multiply(abs, sin(angle)))


@export()
def angle(input: Tensor) -> Tensor:
    """Return the argument, in radians: for a real number, π if it is negative and else 0."""
    if category_of(input) == COMPLEX:
        return atan2(complex_parts.imag(input), complex_parts.real(input))
    (x,) = unified(input, floating=True)
    value = where(less(x, 0), math.pi, where(isnan(x), detach(x), 0))
    return with_zero_gradient(value, x)


@export("resolve_neg")
def resolve_conj(input: Tensor) -> Tensor:
    """Return `input` itself."""
    require_tensor(input)
    return input


@export("is_neg")
def is_conj(input: Tensor) -> bool:
    """Return `False`: no conjugation or negation is ever left pending."""
    require_tensor(input)
    return False
