"""`where` and `clip` on Paddle."""

from __future__ import annotations

import math
from typing import Any

from paddle import (
    Tensor,
    _C_ops,
    bool as bool_,
    int64,
)

from compat._grad.higher_order import mode
from compat._ops import (
    selection,
    torch_spellings,
)

from ..dtypes import HAS_DEVICES, is_readable, require_one_device
from ..tracing import is_tracing
from . import overrides
from ._dtype_sets import FLOATS, WIDE
from ._elementwise import fits, whole_in_traces


@overrides(whole_in_traces(selection.where))
def where(condition: Any, x1: Any, x2: Any) -> Any:
    x, other = (x1, x2) if isinstance(x1, Tensor) else (x2, x1)
    if not (isinstance(x, Tensor) and isinstance(condition, Tensor) and condition.dtype is bool_):
        return NotImplemented
    shape, dtype = condition.shape, x.dtype
    if x.shape != shape or dtype not in WIDE:
        return NotImplemented  # the kernel does not broadcast
    if fits(other, dtype):
        other = _C_ops.full(shape, other, dtype, x.place)
    elif not (isinstance(other, Tensor) and other.dtype is dtype and other.shape == shape):
        return NotImplemented
    if HAS_DEVICES:
        require_one_device(condition, x, other)
    return _C_ops.where(condition, x, other) if x is x1 else _C_ops.where(condition, other, x)


def _as_number(bound: Any, dtype: Any) -> Any:
    """Read a constant bound without axes, where that is free: broadcasting it is slower."""
    if type(bound) is Tensor and not bound.shape and bound.stop_gradient and is_readable(bound):
        return bound.item() if bound.dtype is dtype else bound
    return bound


def _is_constant_bound(bound: Any, dtype: Any) -> bool:
    if isinstance(bound, Tensor):
        return bound.dtype is dtype and bound.stop_gradient
    return bound is None or fits(bound, dtype)


@overrides(whole_in_traces(selection.clip))
def clip(x: Any, min: Any, max: Any) -> Any:
    if isinstance(x, Tensor) and (dtype := x.dtype) in WIDE and not mode.on:
        limit = math.inf if dtype in FLOATS else 2**63 - 1 if dtype is int64 else 2**31 - 1
        min, max = _as_number(min, dtype), _as_number(max, dtype)
        if (min is None or fits(min, dtype)) and (max is None or fits(max, dtype)):
            low = min if min is not None else -limit if dtype in FLOATS else -limit - 1
            high = limit if max is None else max
            if low <= high:
                return _C_ops.clip(x, low, high)
        elif x.stop_gradient and _is_constant_bound(min, dtype) and _is_constant_bound(max, dtype):
            raised = x if min is None else selection.maximum(x, min)
            return raised if max is None else selection.minimum(raised, max)
    return NotImplemented


@overrides(torch_spellings.clamp)
def clamp(x: Any, min: Any, max: Any) -> Any:
    return NotImplemented if min is max is None or is_tracing() else clip(x, min, max)
