"""Subscripts and unrecorded writes on Paddle, at the cost of what is read or written."""

from __future__ import annotations

from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from compat._grad.higher_order import mode
from compat._ops import aliasing, elementwise, subscripts
from compat._ops.checks import REFUSALS

from ..aliasing import copy_into, is_plain_memory, is_recorded, shared_array
from ..dtypes import FLOATS, is_readable
from ..shapes import SLICED_AXES
from ..tracing import is_tracing
from . import overrides

_IN_PLACE = {
    elementwise.add: _C_ops.add_,
    elementwise.subtract: _C_ops.subtract_,
    elementwise.multiply: _C_ops.multiply_,
}


@overrides(subscripts.sliced)
def sliced(x: Any, index: Any) -> Any:
    if isinstance(x, Tensor) and (x.stop_gradient or not mode.on) and not is_tracing():
        try:
            view = x._getitem_dygraph(index)
        except (*REFUSALS, OSError):
            return NotImplemented
        # For x[:] Paddle gives x itself under another name, with the same gradient flag.
        if view._is_shared_buffer_with(x) and not view._is_shared_underline_tensor_with(x):
            shape = view.shape
            if 0 not in shape and (x.stop_gradient or max(len(shape), x.ndim) <= SLICED_AXES):
                return view
    return NotImplemented


def _is_direct(x: Any, value: Any) -> bool:
    """Whether writing `value` is just a change to the memory of `x`."""
    return (
        isinstance(x, Tensor)
        and not is_tracing()
        and not is_recorded(x, value)
        and is_plain_memory(x)
    )


def _is_like(x: Any, value: Any) -> bool:
    return bool(
        isinstance(value, Tensor)
        and value.dtype is x.dtype
        and value.shape == x.shape
        and x.place._equals(value.place)
    )


@overrides(aliasing.write)
def write(x: Any, value: Any, fresh: bool) -> Any:
    if _is_direct(x, value) and _is_like(x, value):
        copy_into(x, value)
        return x
    return NotImplemented


@overrides(aliasing.update)
def update(x: Any, operation: Any, other: Any) -> Any:
    kernel = _IN_PLACE.get(operation)
    if not (kernel and _is_direct(x, other) and x.dtype in FLOATS and _is_like(x, other)):
        return NotImplemented
    if not x.is_contiguous() or 0 in x.shape or other._is_shared_buffer_with(x):
        return NotImplemented
    kernel(x.detach(), other if other.stop_gradient else other.detach())
    return x


@overrides(subscripts.assign_slice)
def assign_slice(x: Any, index: Any, value: Any) -> Any:
    if _is_direct(x, value):
        aliasing.write(view := subscripts.sliced(x.detach(), index), _stripped(value, view))
        if view._is_shared_buffer_with(x) or 0 in view.shape:
            return None
    return NotImplemented


def _stripped(value: Any, view: Any) -> Any:
    return subscripts.without_leading_ones(value, view.ndim)


@overrides(subscripts.put_picked)
def put_picked(x: Any, picks: subscripts.Picks, values: Any, accumulate: bool) -> Any:
    # Paddle's own kernel copies the whole tensor, and does not check its indices.
    if not _is_direct(x, values) or not is_readable(x) or 0 in x.shape:
        return NotImplemented
    if accumulate and x.dtype is paddle.bfloat16:
        return NotImplemented
    index: list[Any] = [slice(None)] * (picks.axes[-1] + 1)
    for axis, picked in zip(picks.axes, picks.indices, strict=True):
        index[axis] = picked.numpy()
    view = shared_array(x)[(*picks.basic, ...)]
    if accumulate:
        np.add.at(view, tuple(index), values.numpy())
    else:
        view[tuple(index)] = values.numpy()
    x._bump_inplace_version()
    return None
