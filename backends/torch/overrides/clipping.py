"""Gradient clipping, with one kernel for all the tensors."""

from __future__ import annotations

from typing import Any

import torch

from compat._models import clipping

from . import overrides


def _are_alike(tensors: Any) -> bool:
    first = tensors[0]
    return isinstance(first, torch.Tensor) and all(
        x.dtype is first.dtype and x.device == first.device and x.numel() for x in tensors
    )


@overrides(clipping.norms_of)
def norms_of(tensors: Any, order: float) -> Any:
    if _are_alike(tensors) and tensors[0].is_floating_point():
        return torch._foreach_norm(tensors, order)
    return NotImplemented


@overrides(clipping.scale_in_place)
def scale_in_place(tensors: Any, factor: Any) -> Any:
    return torch._foreach_mul_(tensors, factor) if _are_alike(tensors) else NotImplemented
