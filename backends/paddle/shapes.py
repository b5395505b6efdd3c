"""Paddle's kernels that rearrange."""

from __future__ import annotations

import paddle

from compat._ops.checks import broadcast_shapes
from compat._typing import Shape, Tensor

from .devices import move
from .dtypes import widening
from .repairs import joining, linear
from .tracing import is_tracing

reshape = paddle.reshape
permute = paddle.transpose
tile = widening(paddle.tile)
flip = widening(paddle.flip)
roll = widening(linear(paddle.roll))
squeeze = paddle.squeeze
expand_dims = paddle.unsqueeze
concat = joining(paddle.concat)
stack = joining(paddle.stack)
split = paddle.split
unstack = paddle.unbind
tril = widening(linear(paddle.tril))
triu = widening(linear(paddle.triu))


@widening
def broadcast_to(x: Tensor, shape: Shape, /) -> Tensor:
    own = x.shape
    # Paddle lets any size shrink to 0, and any tensor to no axes.
    if (0 in shape or len(shape) < len(own)) and broadcast_shapes(own, shape) != tuple(shape):
        raise ValueError("the shapes do not fit")
    return paddle.expand(x, shape)


def narrow(x: Tensor, axis: int, start: int, length: int, /) -> Tensor:
    return paddle.slice(x, [axis], [start], [start + length])


@linear
def diagonal(x: Tensor, offset: int, /) -> Tensor:
    line = paddle.diagonal(x, offset, -2, -1)
    if 0 in line.shape and not is_tracing() and not line.place._equals(x.place):
        return move(line, x.place, False)  # a plugin leaves an empty result on the CPU
    return line
