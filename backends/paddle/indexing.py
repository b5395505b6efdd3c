"""Paddle's kernels that index and sort."""

from __future__ import annotations

import math

import paddle

from compat._ops.indexing_rules import scatter_rule
from compat._typing import Tensor

from .dtypes import by_parts, is_readable, widening
from .repairs import ruled

nonzero = paddle.nonzero


@widening
def take(x: Tensor, indices: Tensor, axis: int, /) -> Tensor:
    # Paddle takes a negative index, and then writes its gradient outside the tensor.
    if not x.stop_gradient and not (is_readable(indices) and indices.min().item() >= 0):
        size = paddle.full_like(indices, x.shape[axis])
        wrapped = paddle.where(indices < 0, indices + size, indices)
        indices = paddle.where(wrapped < 0, size, wrapped)  # what was out of range stays so
    return paddle.index_select(x, indices, axis)


@widening
@by_parts
def gather(x: Tensor, indices: Tensor, axis: int, /) -> Tensor:
    return paddle.take_along_axis(x, indices, axis, False)


@by_parts
def _scatter(x: Tensor, values: Tensor, indices: Tensor, axis: int, /) -> Tensor:
    # With broadcast=False Paddle reads the indices, which makes an accelerator wait.
    return paddle.put_along_axis(x, indices, values, axis)


scatter = ruled(_scatter, scatter_rule)


@by_parts
def index_add(x: Tensor, values: Tensor, indices: Tensor, axis: int, /) -> Tensor:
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
