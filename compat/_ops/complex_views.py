"""Complex numbers as pairs of real ones, along a last axis of size 2."""

from __future__ import annotations

from compat._dtypes import name_of
from compat._ops.complex_parts import from_parts, imag, real
from compat._ops.shapes import stack, unstack
from compat._registry.dispatch import adapter_of
from compat._registry.overrides import overridable
from compat._typing import Tensor


@overridable
def as_pairs(x: Tensor, /) -> Tensor:
    """Return the real and imaginary parts of a complex tensor, side by side."""
    return stack([real(x), imag(x)], axis=-1)


@overridable
def from_pairs(x: Tensor, /) -> Tensor:
    """Return the complex tensor that `as_pairs` would turn into `x`."""
    adapter = adapter_of(x)
    if x.dtype not in adapter.FLOATS:
        raise TypeError(f"complex parts must be float32 or float64, not {name_of(adapter, x)}")
    if tuple(x.shape[-1:]) != (2,):
        raise ValueError(f"the last axis must have size 2, but the shape is {tuple(x.shape)}")
    return from_parts(*unstack(x, axis=-1))
