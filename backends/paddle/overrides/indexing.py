"""Indexing on Paddle. A kernel that refuses leaves it to the definition to say why."""

from __future__ import annotations

import math
from typing import Any

import paddle
from paddle import Tensor, _C_ops

from compat._grad.higher_order import mode
from compat._ops import indexing, padding, scatter
from compat._ops.checks import REFUSALS
from compat._ops.reshaping import broadcast_to

from ..dtypes import HAS_DEVICES, is_on_host, is_readable, require_one_device
from ..shapes import SLICED_AXES
from ..tracing import is_tracing
from . import overrides
from ._dtype_sets import FLOATS, WIDE, DTypes
from .shapes import plain_shape

_GATHERED = WIDE if HAS_DEVICES else DTypes(*WIDE, paddle.bfloat16)
_FEW = 32  # indices that Python goes through quicker than NumPy starts
_SHORT_SLICE = 8  # index_add spends on each index what put_along_axis does on so many elements


def _plain_shape(x: Any, *others: Any, dtypes: DTypes = WIDE) -> Any:
    shape = plain_shape(x, dtypes)
    if HAS_DEVICES and shape:
        require_one_device(x, *[other for other in others if isinstance(other, Tensor)])
    return shape


def _are_indices(x: Any) -> bool:
    return isinstance(x, Tensor) and x.dtype is paddle.int64 and 0 not in x.shape


def _is_line(x: Any) -> bool:
    if isinstance(x, Tensor) and x.dtype is paddle.int64:
        shape = x.shape
        return bool(len(shape) == 1 and shape[0])
    return False


@overrides(indexing.bounds_of)
def bounds_of(indices: Any) -> Any:
    if not is_tracing() and _are_indices(indices) and indices.place.is_cpu_place():
        array = indices.numpy()
        if array.size > _FEW:
            return int(array.min()), int(array.max())
        listed = array.ravel().tolist()
        return min(listed), max(listed)
    return NotImplemented


@overrides(indexing.take)
def take(x: Any, indices: Any, axis: Any) -> Any:
    shape = _plain_shape(x, indices, dtypes=_GATHERED)
    if shape and type(axis) is int and _is_line(indices):
        ndim = len(shape)
        try:
            if -ndim <= axis < ndim and (x.stop_gradient or not HAS_DEVICES):
                return _C_ops.gather(x, indices, axis % ndim)
        except REFUSALS:
            pass
    return NotImplemented


@overrides(indexing.take_along_axis)
def take_along_axis(x: Any, indices: Any, axis: Any) -> Any:
    if type(axis) is int and (own := _plain_shape(x, indices)) and _are_indices(indices):
        own, picked = [*own], [*indices.shape]
        try:
            own[axis] = picked[axis]
            if own == picked:
                return _C_ops.take_along_axis(x, indices, axis % len(own))
        except REFUSALS:
            pass
    return NotImplemented


@overrides(scatter.scatter_add)
def scatter_add(x: Any, indices: Any, values: Any, axis: int) -> Any:
    if _plain_shape(values, x, indices) and not mode.on:
        return _C_ops.put_along_axis(x, indices, values, axis, "add", True)
    return NotImplemented


@overrides(indexing.added)
def added(x: Any, values: Any, indices: Any, axis: int) -> Any:
    shape = _plain_shape(values, x, indices)
    if not shape:
        return NotImplemented
    if shape[axis] <= _FEW or math.prod(shape) >= _SHORT_SLICE * shape[axis] or mode.on:
        return _C_ops.index_add(x, indices, values, axis)
    line = _C_ops.reshape(indices, [-1, *[1] * (len(shape) - axis - 1)])
    return scatter.scatter_add(x, broadcast_to(line, shape), values, axis)


@overrides(indexing.index_add)
def index_add(x: Any, indices: Any, values: Any, axis: Any) -> Any:
    own = _plain_shape(x)
    if own and type(axis) is int and 0 <= axis < len(own) and _is_line(indices):
        wanted = [*own[:axis], *indices.shape, *own[axis + 1 :]]
        if isinstance(values, Tensor) and values.dtype is x.dtype and values.shape == wanted:
            return added(x, values, indexing.checked_from_front(indices, own[axis]), axis)
    return NotImplemented


@overrides(scatter.masked_fill)
def masked_fill(x: Any, mask: Any, value: Any) -> Any:
    if type(value) in (float, int) and (own := _plain_shape(x, mask)) and not mode.on:
        masked = mask.shape if isinstance(mask, Tensor) else [0]
        if (
            x.dtype in FLOATS
            and 0 not in masked
            and len(masked) <= len(own) <= SLICED_AXES
            and all([size in (1, own[i - len(masked)]) for i, size in enumerate(masked)])
            and mask.dtype is paddle.bool
        ):
            return _C_ops.masked_fill(x, mask, _C_ops.full([], float(value), x.dtype, x.place))
    return NotImplemented


@overrides(padding.bordered)
def bordered(x: Any, pairs: Any, value: Any) -> Any:
    if _plain_shape(x) and len(pairs) <= SLICED_AXES and not mode.on:  # noqa: SIM102
        if x.dtype in FLOATS or (abs(value) < 2**24 and not HAS_DEVICES):
            return _C_ops.pad(x, [width for pair in pairs for width in pair], value)
    return NotImplemented


@overrides(padding.on_diagonal)
def on_diagonal(x: Any, offset: int) -> Any:
    shape = plain_shape(x, WIDE)
    if shape and len(shape) < SLICED_AXES and x.stop_gradient and abs(offset) < 2**15:
        return _C_ops.diag_embed(x, offset, -2, -1) if is_on_host(x) else NotImplemented
    return NotImplemented


@overrides(indexing.counts_of)
def counts_of(indices: Any, length: int) -> Any:
    if _is_line(indices) and is_readable(indices):  # a device's kernel waits for the largest
        return _C_ops.bincount(indices, None, length)
    return NotImplemented


@overrides(indexing.repeat)
def repeat(x: Any, repeats: Any, axis: Any) -> Any:
    shape = _plain_shape(x, repeats)
    if not (shape and x.stop_gradient and is_on_host(x)):
        return NotImplemented
    if axis is None:
        x, axis, shape = _C_ops.reshape(x, [-1]), 0, [math.prod(shape)]
    if type(axis) is not int or not -len(shape) <= axis < len(shape):
        return NotImplemented
    if type(repeats) is int and 0 < repeats * math.prod(shape) < 2**31:
        return _C_ops.repeat_interleave(x, repeats, axis % len(shape), -1)
    if _is_line(repeats) and repeats.shape[0] == shape[axis]:
        fewest, most = bounds_of(repeats)
        if fewest >= 0 and 0 < most * math.prod(shape) < 2**31:
            return _C_ops.repeat_interleave_with_tensor_index(x, repeats, axis % len(shape), -1)
    return NotImplemented
