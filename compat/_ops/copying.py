"""Copying a tensor."""

from __future__ import annotations

from compat._registry.dispatch import adapter_of
from compat._registry.overrides import overridable
from compat._typing import Tensor, TensorLike


@overridable
def positive(x: TensorLike, /) -> Tensor:
    """Return a copy of `x`."""
    return adapter_of(x).creation.clone(x)
