"""Rearranging on Paddle. A kernel that refuses leaves it to the definition to say why."""

from __future__ import annotations

import math
from typing import Any

import paddle
from paddle import Tensor, _C_ops

from compat._grad.higher_order import mode
from compat._ops import shapes, slicing
from compat._ops.checks import MAX_AXES, REFUSALS
from compat._ops.joining import cut
from compat._ops.reshaping import swap_axes

from ..dtypes import HAS_DEVICES, require_one_device
from ..shapes import LONG_SUM, SLICED_AXES, separate
from ..tracing import is_tracing
from . import overrides
from ._dtype_sets import WIDE, WIDE_OR_BOOL, DTypes

_SEQUENCES = (tuple, list, paddle.Size)
_FLOAT32, _BFLOAT16 = paddle.float32, paddle.bfloat16
_EXPANDED = WIDE_OR_BOOL if HAS_DEVICES else DTypes(*WIDE_OR_BOOL, _BFLOAT16)


def plain_shape(x: Any, dtypes: DTypes = WIDE_OR_BOOL) -> Any:
    """Return the shape of an eager tensor with axes and elements, of one of `dtypes`, or None."""
    if isinstance(x, Tensor) and not is_tracing():
        dtype = x.dtype
        # On the CPU, bfloat16 has forward kernels at most.
        if dtype is _FLOAT32 or (dtype in dtypes and (x.stop_gradient or dtype is not _BFLOAT16)):
            shape = x.shape
            if shape and 0 not in shape:
                return shape
    return None


@overrides(shapes.reshape)
def reshape(x: Any, shape: Any, copy: Any) -> Any:
    if isinstance(x, Tensor) and copy is None and not is_tracing():
        sizes = shape if isinstance(shape, _SEQUENCES) else (shape,)
        try:
            if 0 not in sizes and len(sizes) <= MAX_AXES:  # to Paddle, a 0 keeps that size
                return _C_ops.reshape(x, sizes)
        except REFUSALS:
            pass
    return NotImplemented


@overrides(shapes.permute_dims)
def permute_dims(x: Any, axes: Any) -> Any:
    if isinstance(x, Tensor) and isinstance(axes, _SEQUENCES) and not is_tracing():
        try:
            if len(axes) == len(x.shape):
                return _C_ops.transpose(x, axes)
        except REFUSALS:
            pass
    return NotImplemented


@overrides(swap_axes)
def swapped(x: Any, first: Any, second: Any) -> Any:
    if isinstance(x, Tensor) and not is_tracing():
        order = [*range(len(x.shape))]
        try:
            order[first], order[second] = order[second], order[first]
        except (IndexError, TypeError):
            return NotImplemented
        return _C_ops.transpose(x, order)
    return NotImplemented


@overrides(shapes.moveaxis)
def moveaxis(x: Any, source: Any, destination: Any) -> Any:
    if type(source) is type(destination) is int and isinstance(x, Tensor) and not is_tracing():
        order = [*range(ndim := len(x.shape))]
        if -ndim <= source < ndim and -ndim <= destination < ndim:
            order.insert(destination % ndim, order.pop(source))
            return _C_ops.transpose(x, order)
    return NotImplemented


@overrides(shapes.matrix_transpose)
def matrix_transpose(x: Any) -> Any:
    if isinstance(x, Tensor) and not is_tracing() and (ndim := len(x.shape)) >= 2:
        return _C_ops.transpose(x, [*range(ndim - 2), ndim - 1, ndim - 2])
    return NotImplemented


@overrides(shapes.expand_dims)
def expand_dims(x: Any, axis: Any) -> Any:
    if isinstance(x, Tensor) and type(axis) is int and not is_tracing():
        ndim = len(x.shape)
        if -ndim - 1 <= axis <= ndim and ndim < MAX_AXES:
            return _C_ops.unsqueeze(x, [axis])
    return NotImplemented


@overrides(shapes.squeeze)
def squeeze(x: Any, axis: Any) -> Any:
    if type(axis) is tuple and len(axis) == 1:
        (axis,) = axis
    if isinstance(x, Tensor) and type(axis) is int and not is_tracing():
        shape = x.shape
        if -len(shape) <= axis < len(shape) and shape[axis] == 1:
            return _C_ops.squeeze(x, [axis])
    return NotImplemented


@overrides(shapes.broadcast_to)
def broadcast_to(x: Any, shape: Any) -> Any:
    if isinstance(shape, _SEQUENCES) and (own := plain_shape(x, _EXPANDED)):
        try:
            if len(shape) <= MAX_AXES and [*shape] == [*[1] * (len(shape) - len(own)), *own]:
                return _C_ops.reshape(x, shape)  # a view, where Paddle's expand copies
            if (
                len(own) <= len(shape) <= SLICED_AXES
                and min(shape) > 0
                and (count := math.prod(shape)) < 2**40
                and (x.stop_gradient or count <= LONG_SUM * math.prod(own))
            ):
                return _C_ops.expand(x, shape)
        except REFUSALS:
            pass
    return NotImplemented


@overrides(shapes.tile)
def tile(x: Any, counts: Any) -> Any:
    if isinstance(counts, _SEQUENCES) and (own := plain_shape(x)):
        try:
            if (
                len(own) == len(counts) <= SLICED_AXES
                and min(counts) > 0
                and (x.stop_gradient or math.prod(counts) <= LONG_SUM)
            ):
                return _C_ops.tile(x, counts)
        except REFUSALS:
            pass
    return NotImplemented


def are_axes(axes: Any, ndim: int) -> bool:
    """Whether `axes` is a sequence of distinct axes, and not an empty one."""
    if not isinstance(axes, _SEQUENCES):
        return False
    valid = {axis % ndim for axis in axes if type(axis) is int and -ndim <= axis < ndim}
    return len(valid) == len(axes) > 0


@overrides(shapes.flip)
def flip(x: Any, axis: Any) -> Any:
    if shape := plain_shape(x):
        if type(axis) is int and -len(shape) <= axis < len(shape):
            return _C_ops.flip(x, [axis])
        if are_axes(axis, len(shape)):
            return _C_ops.flip(x, [*axis])
    return NotImplemented


@overrides(shapes.roll)
def roll(x: Any, shift: Any, axis: Any) -> Any:
    if (shape := plain_shape(x)) and (x.stop_gradient or not mode.on):
        if type(shift) is type(axis) is int and -len(shape) <= axis < len(shape):
            return _C_ops.roll(x, [shift % shape[axis]], [axis])
        if are_axes(axis, len(shape)) and isinstance(shift, _SEQUENCES):
            shifts = [n % shape[each] for n, each in zip(shift, axis) if type(n) is int]  # noqa: B905
            if len(shifts) == len(shift) == len(axis):
                return _C_ops.roll(x, shifts, [*axis])
    return NotImplemented


@overrides(slicing.diagonal)
def diagonal(x: Any, offset: Any, axis1: Any, axis2: Any) -> Any:
    if type(offset) is type(axis1) is type(axis2) is int and _slices(x):
        shape = x.shape
        ndim = len(shape)
        if not (-ndim <= axis1 < ndim and -ndim <= axis2 < ndim and (axis1 - axis2) % ndim):
            return NotImplemented
        axes = axis1 % ndim, axis2 % ndim
        if not -shape[axis1] < offset < shape[axis2]:
            if x.stop_gradient and not HAS_DEVICES:
                batch = [size for axis, size in enumerate(shape) if axis not in axes]
                return _C_ops.empty([*batch, 0], x.dtype, x.place)
        elif 0 not in shape and (x.stop_gradient or (x.dtype in WIDE and not mode.on)):
            return _C_ops.diagonal(x, offset, *axes)
    return NotImplemented


@overrides(shapes.meshgrid)
def meshgrid(arrays: Any, indexing: Any) -> Any:
    if indexing not in ("ij", "xy") or not 1 < len(arrays) <= SLICED_AXES or HAS_DEVICES:
        return NotImplemented
    for x in arrays:
        shape = plain_shape(x, WIDE)
        if not shape or len(shape) > 1 or not x.stop_gradient or x.dtype is not arrays[0].dtype:
            return NotImplemented
    if indexing == "ij":
        return tuple(_C_ops.meshgrid([*arrays]))
    second, first, *rest = _C_ops.meshgrid([arrays[1], arrays[0], *arrays[2:]])
    return (first, second, *rest)


def _triangle(kernel: Any) -> Any:
    def triangle(x: Any, k: Any) -> Any:
        if type(k) is int and (shape := plain_shape(x)) and len(shape) >= 2 and abs(k) < 2**31:
            return kernel(x, k) if x.stop_gradient or not mode.on else NotImplemented
        return NotImplemented

    return triangle


overrides(shapes.tril)(_triangle(_C_ops.tril))
overrides(shapes.triu)(_triangle(_C_ops.triu))


def _slices(x: Any) -> bool:
    return isinstance(x, Tensor) and not is_tracing() and len(x.shape) <= SLICED_AXES


@overrides(shapes.narrow)
def narrow(x: Any, axis: int, start: int, length: int) -> Any:
    if _slices(x):
        return _C_ops.slice(x, [axis], [start], [start + length], [1], [])
    return NotImplemented


@overrides(shapes.select)
def select(x: Any, axis: int, position: int) -> Any:
    if _slices(x) and 0 not in x.shape:
        return _C_ops.slice(x, [axis], [position], [position + 1], [1], [axis])
    return NotImplemented


@overrides(shapes.strided_slice)
def strided_slice(x: Any, axis: int, start: int, count: int, step: int) -> Any:
    if count > 1 and _slices(x) and 0 not in x.shape and (x.stop_gradient or not mode.on):
        return _C_ops.strided_slice(x, [axis], [start], [start + (count - 1) * step + 1], [step])
    return NotImplemented


@overrides(shapes.unfold)
def unfold(x: Any, axis: int, size: int, step: int) -> Any:
    # The backward pass keeps only one of the windows that overlap.
    if size and _slices(x) and x.stop_gradient and 0 not in x.shape:
        return _C_ops.tensor_unfold(x, axis, size, step)
    return NotImplemented


def _joining(kernel: Any, new_axes: int) -> Any:
    def join(arrays: Any, axis: Any) -> Any:
        if type(axis) is not int or not isinstance(arrays, _SEQUENCES) or is_tracing() or mode.on:
            return NotImplemented
        for x in arrays:
            if not isinstance(x, Tensor):
                return NotImplemented
            shape = x.shape
            # Paddle skips an empty tensor instead of checking it.
            if 0 in shape or len(shape) + new_axes > MAX_AXES:
                return NotImplemented
            if not x.stop_gradient and x.dtype is _BFLOAT16:  # the CPU has no backward pass
                return NotImplemented
        if HAS_DEVICES:
            require_one_device(*arrays)
        try:
            return kernel(arrays, axis)  # which refuses mixed dtypes
        except REFUSALS:
            return NotImplemented

    return join


overrides(shapes.concat)(_joining(_C_ops.concat, 0))
overrides(shapes.stack)(_joining(_C_ops.stack, 1))


@overrides(cut)
def cut_into_views(x: Any, sizes: list[int], axis: int) -> Any:
    # Paddle's split copies. But it has one backward pass, where each slice would have its own.
    if not _slices(x) or 0 in x.shape:
        return NotImplemented
    if not x.stop_gradient and paddle.is_grad_enabled():
        return NotImplemented
    pieces, start = [], 0
    for size in sizes:
        pieces.append(_C_ops.slice(x, [axis], [start], [start := start + size], [1], []))
    return pieces


@overrides(shapes.unstack)
def unstack(x: Any, axis: Any) -> Any:
    if type(axis) is int and _slices(x):
        shape = x.shape
        if -len(shape) <= axis < len(shape) and 0 not in shape:
            return tuple(separate(_C_ops.unbind(x, axis % len(shape))))
    return NotImplemented
