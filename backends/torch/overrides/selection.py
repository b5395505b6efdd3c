"""`where` and `clip` on torch."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, bool as bool_, where as torch_where

from compat._ops import (
    selection,
    torch_spellings,
)
from compat._ops.checks import REFUSALS

from .. import elementwise as primitives
from ..dtypes import is_readable
from . import overrides
from ._elementwise import (
    FLOATS,
    REAL,
    fits,
)


@overrides(selection.where)
def where(condition: Any, x1: Any, x2: Any) -> Any:
    if isinstance(condition, Tensor) and condition.dtype is bool_:
        if isinstance(x1, Tensor):
            agree = x1.dtype is x2.dtype if isinstance(x2, Tensor) else fits(x2, x1.dtype)
        else:
            agree = isinstance(x2, Tensor) and fits(x1, x2.dtype)
        try:
            if agree:
                return torch_where(condition, x1, x2)
        except REFUSALS:
            pass  # the definition names the mistake, or rounds a huge number to inf
    return NotImplemented


def _is_bound(bound: Any, dtype: torch.dtype) -> bool:
    if isinstance(bound, Tensor):
        return bound.dtype is dtype and dtype in REAL
    return bound is None or fits(bound, dtype)


def _as_number(bound: Any) -> Any:
    """Read a constant bound without axes, where that is free: the kernel for tensors is slower."""
    is_scalar = isinstance(bound, Tensor) and not bound.ndim and not bound.requires_grad
    return bound.item() if is_scalar and is_readable(bound) else bound


def _as_tensor(bound: Any, x: Tensor) -> Any:
    return bound if bound is None or isinstance(bound, Tensor) else x.new_full((), bound)


@overrides(selection.clip)
@overrides(torch_spellings.clamp)
def clip(x: Any, min: Any, max: Any) -> Any:
    if not isinstance(x, Tensor) or (primitives.STOPS_AT_BOUNDS and x.requires_grad):
        return NotImplemented
    dtype = x.dtype
    try:
        if type(min) is type(max) is float and dtype in FLOATS:
            return x.clamp(min, max)
        if _is_bound(min, dtype) and _is_bound(max, dtype) and not (min is max is None):
            min, max = _as_number(min), _as_number(max)
            if min is None or max is None or isinstance(min, Tensor) == isinstance(max, Tensor):
                return x.clamp(min, max)
            return x.clamp(_as_tensor(min, x), _as_tensor(max, x))  # torch takes no mix
    except REFUSALS:
        pass  # a bound is past the dtype's range
    return NotImplemented
