"""Paddle's layer primitives."""

from __future__ import annotations

from paddle.nn import functional

from compat._typing import Shape, Tensor


def dropout(x: Tensor, p: float, /) -> Tensor:
    return functional.dropout(x, p)


def conv2d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Shape,
    padding: Shape,
    dilation: Shape,
    groups: int,
    /,
) -> Tensor:
    return functional.conv2d(x, weight, bias, list(stride), list(padding), list(dilation), groups)
