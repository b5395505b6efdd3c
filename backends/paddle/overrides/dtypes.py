"""Naming a tensor's dtype, which nearly every definition does."""

from __future__ import annotations

from typing import Any

from paddle import Tensor

from compat import _dtypes

from ..dtypes import BY_NAME
from ..tracing import is_tracing
from . import overrides

_NAMES = {id(dtype): name for name, dtype in BY_NAME.items()}  # hashing a dtype is slow


@overrides(_dtypes.name_of)
def name_of(adapter: Any, x: Any) -> Any:
    if isinstance(x, Tensor) and not is_tracing():
        return _NAMES.get(id(x.dtype), NotImplemented)
    return NotImplemented
