"""Subscripts and unrecorded writes on Paddle, at the cost of what is read or written."""

from __future__ import annotations

from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from compat._grad.higher_order import mode
from compat._ops import aliasing, subscripts
from compat._ops.checks import REFUSALS
from compat._ops.subscripts import NO_KEYWORDS, is_basic

from ..aliasing import copy_into, is_plain_memory, is_recorded, shared_array
from ..dtypes import FLOATS, HAS_DEVICES, is_readable
from ..shapes import SLICED_AXES
from ..tracing import is_tracing
from ..views import families, join, members
from . import overrides

_IN_PLACE = {"add": _C_ops.add_, "sub": _C_ops.subtract_, "mul": _C_ops.multiply_}
_NUMBERS = (int, float)
_FLOAT32, _FLOAT64 = paddle.float32, paddle.float64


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


@overrides(subscripts.get_item)
def get_item(x: Any, index: Any) -> Any:
    if type(index) is not int and not is_basic(index):
        return NotImplemented
    view = sliced(x, index)
    if view is not NotImplemented:
        join(view, x, (subscripts.sliced, (index,), NO_KEYWORDS, None), True)
    return view


def _is_direct(x: Any, value: Any) -> bool:
    """Whether writing `value` is just a change to the memory of `x`."""
    if not isinstance(x, Tensor) or is_tracing():
        return False
    if id(x) in members:
        return not is_recorded(x, value) and is_plain_memory(x)
    if (family := families.get(id(x))) is not None and family.copies:
        return False
    return (x.stop_gradient and getattr(value, "stop_gradient", True)) or not is_recorded(x, value)


def _is_like(value: Any, x: Any, dtype: Any, shape: Any) -> bool:
    if not isinstance(value, Tensor) or value.dtype is not dtype or value.shape != shape:
        return False
    return not HAS_DEVICES or bool(x.place._equals(value.place))


@overrides(aliasing.write)
def write(x: Any, value: Any, fresh: bool) -> Any:
    if _is_direct(x, value) and _is_like(value, x, x.dtype, x.shape):
        copy_into(x, value)
        return x
    return NotImplemented


@overrides(aliasing.updated_in_one_kernel)
def updated_in_one_kernel(x: Any, operation: str, other: Any) -> Any:
    if operation not in _IN_PLACE or not _is_direct(x, other) or not x.is_contiguous():
        return NotImplemented
    dtype = x.dtype
    if dtype is not _FLOAT32 and dtype is not _FLOAT64:
        return NotImplemented
    target = x if x.stop_gradient else x.detach()
    if type(other) not in _NUMBERS:
        if (
            not isinstance(other, Tensor)
            or other.dtype is not dtype
            or not x.is_same_shape(other)
            or x._is_shared_buffer_with(other)
        ):
            return NotImplemented
        if HAS_DEVICES and not x.place._equals(other.place):
            return NotImplemented
        _IN_PLACE[operation](target, other if other.stop_gradient else other.detach())
    elif dtype is _FLOAT32 and abs(other) < 1e38:
        shift = -0.0 if operation == "mul" else other if operation == "add" else -float(other)
        _C_ops.scale_(target, float(other) if operation == "mul" else 1.0, float(shift), True)
    else:
        return NotImplemented
    return True


@overrides(subscripts.assign_slice)
def assign_slice(x: Any, index: Any, value: Any) -> Any:
    if not _is_direct(x, value):
        return NotImplemented
    view = sliced(x.detach(), index)
    if view is NotImplemented:
        return NotImplemented
    if type(value) in _NUMBERS and x.dtype in FLOATS and abs(value) < 1e38:
        _C_ops.fill_(view, float(value))
    else:
        aliasing.write(view, subscripts.without_leading_ones(value, view.ndim))
    return None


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
