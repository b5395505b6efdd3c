"""Keeps the gradient of a broadcast operand accurate.

Paddle's CPU sums it term by term in float32, which drifts by a percent over a million terms.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import isnan, prod

import paddle

from compat._grad.higher_order import mode
from compat._typing import Tensor

from .dtypes import FLOATS, HAS_DEVICES, is_readable, require_one_device
from .shapes import broadcast_to
from .tracing import is_tracing

_MOST_TERMS = 4096  # which drift by 1e-4 at worst


def spread(x: Tensor, other: Sequence[int]) -> Tensor:
    """Broadcast `x` towards the shape `other`, in float64, until few terms are left to sum."""
    if x.stop_gradient or prod(other) <= _MOST_TERMS or x.dtype is not paddle.float32:
        return x
    own = x.shape
    ndim = max(len(own), len(other))
    shape, goal = [1] * (ndim - len(own)) + list(own), [1] * (ndim - len(other)) + list(other)
    terms, needed = 1, False
    for axis in range(ndim):
        if shape[axis] == 1 and goal[axis] > 1:
            if terms * goal[axis] <= _MOST_TERMS:
                terms *= goal[axis]
            else:
                shape[axis], needed = goal[axis], True
    if not needed or not is_readable(x) or not paddle.is_grad_enabled():
        return x
    return paddle.cast(paddle.expand(paddle.cast(x, paddle.float64), shape), paddle.float32)


def same_shape(x1: Tensor, x2: Tensor) -> tuple[Tensor, Tensor]:
    """Broadcast two tensors. Paddle's `broadcast_tensors` crashes if only one takes gradients."""
    if x1.shape == x2.shape and not is_tracing():
        return x1, x2
    return x1 * paddle.ones_like(x2), x2 * paddle.ones_like(x1)


def broadcasting(kernel: Callable[[Tensor, Tensor], Tensor]) -> Callable[[Tensor, Tensor], Tensor]:
    """Return a differentiable kernel of two tensors, with that repair and a check of devices."""

    def call(x1: Tensor, x2: Tensor, /) -> Tensor:
        if HAS_DEVICES:
            require_one_device(x1, x2)
        if x1.stop_gradient and x2.stop_gradient:
            return kernel(x1, x2)
        first, second = x1.shape, x2.shape
        if first == second:
            return kernel(x1, x2)
        if (0 in first or 0 in second) and mode.on:  # its higher rules sum over the wrong axes
            shape = tuple(paddle.broadcast_shape(first, second))
            return kernel(broadcast_to(x1, shape), broadcast_to(x2, shape))
        return kernel(spread(x1, second), spread(x2, first))

    return call


def adding(kernel: Callable[[Tensor, Tensor], Tensor]) -> Callable[[Tensor, Tensor], Tensor]:
    """Return addition that is right at every order.

    The third derivative of Paddle's hands both terms one buffer, and a pass that creates no graph
    adds further gradients into it. Each term gets a node of its own here, which takes a copy.
    """
    add = broadcasting(kernel)

    def call(x1: Tensor, x2: Tensor, /) -> Tensor:
        if x1.stop_gradient or x2.stop_gradient or not mode.on:
            return add(x1, x2)
        return add(paddle.assign(x1), paddle.assign(x2))

    return call


def choosing(kernel: Callable[[Tensor, Tensor], Tensor]) -> Callable[[Tensor, Tensor], Tensor]:
    """Return a maximum or minimum that, as torch's, gives both operands the gradient of a NaN."""
    choose = broadcasting(kernel)

    def call(x1: Tensor, x2: Tensor, /) -> Tensor:
        if x1.stop_gradient and x2.stop_gradient and not HAS_DEVICES:
            return kernel(x1, x2)
        result = choose(x1, x2)
        if result.stop_gradient or result.dtype not in FLOATS or not is_readable(result):
            return result
        if not isnan(paddle.sum(result.detach()).numpy()):
            return result
        return paddle.where(paddle.isnan(result), x1 + x2, result)

    return call


def on_one_device(kernel: Callable[[Tensor, Tensor], Tensor]) -> Callable[[Tensor, Tensor], Tensor]:
    """Return a kernel of two tensors that has no gradient, with the check of devices."""

    def call(x1: Tensor, x2: Tensor, /) -> Tensor:
        require_one_device(x1, x2)
        return kernel(x1, x2)

    return call if HAS_DEVICES else kernel
