"""Rearranging on Paddle. A kernel that refuses leaves it to the definition to say why."""

from __future__ import annotations

import math
from typing import Any

import paddle
from paddle import Tensor, _C_ops

from compat._grad.higher_order import mode
from compat._ops import shapes
from compat._ops.checks import MAX_AXES, REFUSALS

from ..dtypes import HAS_DEVICES, require_one_device
from ..shapes import LONG_SUM, SLICED_AXES, separate
from ..tracing import is_tracing
from . import overrides

_SEQUENCES = (tuple, list, paddle.Size)
EVERYWHERE = frozenset([paddle.float32, paddle.float64, paddle.int64, paddle.int32, paddle.bool])
"""The dtypes that every one of these kernels takes, forward and backward."""


def _is_plain(x: Any) -> bool:
    return isinstance(x, Tensor) and not is_tracing() and x.dtype in EVERYWHERE and 0 not in x.shape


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
    if isinstance(x, Tensor) and type(axis) is int and not is_tracing():
        shape = x.shape
        if -len(shape) <= axis < len(shape) and shape[axis] == 1:
            return _C_ops.squeeze(x, [axis])
    return NotImplemented


def _adds_up_well(x: Any, copies: float) -> bool:
    return bool(x.stop_gradient or copies <= LONG_SUM)


@overrides(shapes.broadcast_to)
def broadcast_to(x: Any, shape: Any) -> Any:
    if isinstance(shape, _SEQUENCES) and _is_plain(x):
        own = x.shape
        try:
            if (
                len(own) <= len(shape) <= SLICED_AXES
                and min(shape) > 0
                and (count := math.prod(shape)) < 2**40
                and _adds_up_well(x, count / math.prod(own))
            ):
                return _C_ops.expand(x, shape)
        except REFUSALS:
            pass
    return NotImplemented


@overrides(shapes.tile)
def tile(x: Any, counts: Any) -> Any:
    if isinstance(counts, _SEQUENCES) and _is_plain(x):
        try:
            if (
                0 < len(x.shape) == len(counts) <= SLICED_AXES
                and min(counts) > 0
                and _adds_up_well(x, math.prod(counts))
            ):
                return _C_ops.tile(x, counts)
        except REFUSALS:
            pass
    return NotImplemented


@overrides(shapes.flip)
def flip(x: Any, axis: Any) -> Any:
    if type(axis) is int and _is_plain(x) and -x.ndim <= axis < x.ndim:
        return _C_ops.flip(x, [axis])
    return NotImplemented


@overrides(shapes.roll)
def roll(x: Any, shift: Any, axis: Any) -> Any:
    if type(shift) is type(axis) is int and _is_plain(x) and not mode.on:
        shape = x.shape
        if -len(shape) <= axis < len(shape):
            return _C_ops.roll(x, [shift % shape[axis]], [axis])
    return NotImplemented


def _triangle(kernel: Any) -> Any:
    def triangle(x: Any, k: Any) -> Any:
        if type(k) is int and abs(k) < 2**31 and _is_plain(x) and x.ndim >= 2 and not mode.on:
            return kernel(x, k)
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


def _join_as_they_are(arrays: Any, axis: Any) -> bool:
    if type(axis) is not int or not isinstance(arrays, _SEQUENCES) or not arrays or is_tracing():
        return False
    first = arrays[0]
    if not isinstance(first, Tensor) or mode.on:
        return False
    dtype = first.dtype
    for x in arrays:
        # Paddle skips an empty tensor instead of checking it.
        if not isinstance(x, Tensor) or x.dtype is not dtype or 0 in x.shape:
            return False
    if HAS_DEVICES:
        require_one_device(*arrays)
    return dtype is not paddle.bfloat16


@overrides(shapes.concat)
def concat(arrays: Any, axis: Any) -> Any:
    if _join_as_they_are(arrays, axis):
        try:
            return _C_ops.concat(arrays, axis)
        except REFUSALS:
            pass
    return NotImplemented


@overrides(shapes.stack)
def stack(arrays: Any, axis: Any) -> Any:
    if _join_as_they_are(arrays, axis) and len(arrays[0].shape) < MAX_AXES:
        try:
            return _C_ops.stack(arrays, axis)
        except REFUSALS:
            pass
    return NotImplemented


@overrides(shapes.unstack)
def unstack(x: Any, axis: Any) -> Any:
    if type(axis) is int and _slices(x):
        shape = x.shape
        if -len(shape) <= axis < len(shape) and 0 not in shape:
            return tuple(separate(_C_ops.unbind(x, axis % len(shape))))
    return NotImplemented
