"""Gradient clipping, without a copy of each gradient."""

from __future__ import annotations

from typing import Any

import paddle

from compat._models import clipping

from . import overrides


@overrides(clipping.scale_in_place)
def scale_in_place(tensors: Any, factor: Any) -> Any:
    if not isinstance(factor, paddle.Tensor) or not all(
        x.dtype is factor.dtype and x.size and x.is_contiguous() for x in tensors
    ):
        return NotImplemented
    for x in tensors:
        paddle._C_ops.multiply_(x, factor)
    return None
