"""Sharing a tensor's memory with another library."""

from __future__ import annotations

from typing import Any

from compat._grad.flags import detach
from compat._ops import conversion
from compat._registry.dispatch import adapter_of
from compat._registry.selection import active_adapter
from compat._typing import DeviceLike, Tensor
from compat.torch._table import export


@export()
def to_dlpack(tensor: Tensor) -> Any:
    """Return a capsule for `tensor`, which shares its memory if that is contiguous."""
    own = adapter_of(tensor).creation
    return own.to_dlpack(own.dense(tensor))


@export()
def from_dlpack(ext_tensor: Any, *, device: DeviceLike = None, copy: bool | None = None) -> Tensor:
    """Return a tensor on the memory of another library's array, or of a capsule."""
    if type(ext_tensor).__name__ == "PyCapsule":
        ext_tensor = active_adapter().creation.from_dlpack(ext_tensor)
    shared = conversion.from_dlpack(ext_tensor, device=device, copy=copy)
    return detach(shared)
