"""Copying a tensor."""

from __future__ import annotations

from compat._registry.dispatch import adapter_of
from compat._registry.overrides import overridable
from compat._typing import Tensor


@overridable
def positive(x: Tensor, /) -> Tensor:
    """Return a copy of `x`."""
    return adapter_of(x).creation.clone(x)
