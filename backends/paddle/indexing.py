"""Paddle's kernels that index and sort."""

from __future__ import annotations

import math

import paddle
from paddle import _C_ops

from compat._typing import Tensor

from .dtypes import by_parts, is_on_host, require_one_device, widening
from .versions import IS_CURRENT

nonzero = paddle.nonzero

_REDUCTIONS = {"sum": "add", "prod": "mul", "max": "amax", "min": "amin"}


@widening
def take(x: Tensor, indices: Tensor, axis: int, /) -> Tensor:
    require_one_device(x, indices)
    if not x.stop_gradient and not (IS_CURRENT and is_on_host(x)):
        # CUDA's kernel takes a negative index, and then writes its gradient outside the tensor.
        size = x.shape[axis] if x.shape[axis] >= 0 else paddle.shape(x)[axis]
        indices = paddle.where((indices < 0) & (indices >= -size), indices + size, indices)
    # Not index_select, which is slower, and on CUDA checks no bounds.
    return paddle.gather(x, indices, axis)


@widening
@by_parts
def gather(x: Tensor, indices: Tensor, axis: int, /) -> Tensor:
    require_one_device(x, indices)
    return paddle.take_along_axis(x, indices, axis, False)


def _put(x: Tensor, values: Tensor, indices: Tensor, axis: int, reduce: str) -> Tensor:
    require_one_device(x, values, indices)
    if IS_CURRENT:  # the Python wrapper broadcasts, or else reads the indices and makes a GPU wait
        return _C_ops.put_along_axis(x, indices, values, axis, reduce, True)
    return paddle.put_along_axis(x, indices, values, axis, reduce)


@by_parts
def scatter(x: Tensor, values: Tensor, indices: Tensor, axis: int, /) -> Tensor:
    return _put(x, values, indices, axis, "assign")


@by_parts
def scatter_reduce(x: Tensor, values: Tensor, indices: Tensor, axis: int, reduce: str, /) -> Tensor:
    result = _put(x, values, indices, axis, _REDUCTIONS[reduce])
    if reduce in ("max", "min") and paddle.is_floating_point(x):  # the kernel may pass over NaN
        nans = [paddle.where(paddle.isnan(t), t, paddle.zeros_like(t)) for t in (x, values)]
        found = _put(nans[0], nans[1], indices, axis, "add")
        return paddle.where(paddle.isnan(found), found, result)
    return result


@by_parts
def index_add(x: Tensor, values: Tensor, indices: Tensor, axis: int, /) -> Tensor:
    require_one_device(x, values, indices)
    return paddle.index_add(x, indices, axis, values)


def argsort(x: Tensor, axis: int, descending: bool, /) -> Tensor:
    return paddle.argsort(x, axis, descending, True)


def searchsorted(line: Tensor, values: Tensor, right: bool, /) -> Tensor:
    found = paddle.searchsorted(line, values, right=right)
    if not paddle.is_floating_point(line):
        return found
    for edge in (-math.inf, math.inf):  # Paddle puts every infinity at the end
        before = paddle.sum(line <= edge if right else line < edge)
        found = paddle.where((values >= edge) & (values <= edge), before, found)
    return found
