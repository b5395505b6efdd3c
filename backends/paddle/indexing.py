"""Paddle's kernels that index and sort."""

from __future__ import annotations

import paddle

from compat._typing import Tensor

from .dtypes import by_parts, widening

take = widening(paddle.index_select)
nonzero = paddle.nonzero


@widening
@by_parts
def gather(x: Tensor, indices: Tensor, axis: int, /) -> Tensor:
    return paddle.take_along_axis(x, indices, axis, False)


@by_parts
def scatter(x: Tensor, values: Tensor, indices: Tensor, axis: int, /) -> Tensor:
    # With broadcast=False Paddle reads the indices, which makes an accelerator wait.
    return paddle.put_along_axis(x, indices, values, axis)


@by_parts
def index_add(x: Tensor, values: Tensor, indices: Tensor, axis: int, /) -> Tensor:
    return paddle.index_add(x, indices, axis, values)


def argsort(x: Tensor, axis: int, descending: bool, /) -> Tensor:
    return paddle.argsort(x, axis, descending, True)


def searchsorted(line: Tensor, values: Tensor, right: bool, /) -> Tensor:
    return paddle.searchsorted(line, values, right=right)
