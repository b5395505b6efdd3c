"""The way from a layer function to its kernel."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from compat._errors import UnsupportedError
from compat._ops.checks import absent
from compat._ops.promotion import ONLY_FLOATING, promoted
from compat._registry import dispatch
from compat._registry.dispatch import adapter_of, require_same_framework
from compat._typing import Tensor

if TYPE_CHECKING:
    from compat._contract import Adapter


def floating(function: str, x: Tensor, *others: Tensor | None) -> tuple[Adapter, Sequence[Any]]:
    """Return the tensors in one floating dtype. A `None` stays as it is."""
    adapter = adapter_of(x)
    dtype = (x.dtype,)
    plain = dtype[0] in adapter.FLOATS
    for other in others:
        if not absent(other) and not (isinstance(other, adapter.TYPES) and other.dtype in dtype):
            plain = False
    if plain:
        return adapter, (x, *others)
    given = [other for other in others if not absent(other)]
    require_same_framework(adapter, given)
    _, alike = promoted(function, ONLY_FLOATING, x, *given)
    return adapter, [None if absent(other) else alike.pop(0) for other in (x, *others)]


def activate(name: str, inplace: bool, x: Tensor, *options: object) -> Tensor:
    """Call a kernel that takes one tensor."""
    if inplace:
        raise UnsupportedError(f"{name} cannot work in place on both frameworks. Use its result.")
    adapter = dispatch.first
    if isinstance(x, adapter.TYPES) and x.dtype in adapter.FLOATS:
        return getattr(adapter.nn, name)(x, *options)
    adapter, (x,) = floating(name, x)
    return adapter.dtypes.widened(getattr(adapter.nn, name), x, *options)


def require_shape(shape: Sequence[int], **tensors: Tensor | None) -> None:
    for name, x in tensors.items():
        if not absent(x) and tuple(x.shape) != tuple(shape):
            raise ValueError(f"{name} must have the shape {tuple(shape)}, not {tuple(x.shape)}")


def require_probability(name: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise ValueError(f"{name} must be from 0 to 1, not {value}")
