"""Paddle's layer kernels."""

from __future__ import annotations

import math

import paddle
from paddle.nn import functional

from compat._functional import composed
from compat._typing import Shape, Tensor

from .creation import full_beside
from .dtypes import is_surely_finite
from .elementwise import is_float32
from .tracing import records

silu = functional.silu
softmax = functional.softmax
log_softmax = composed.log_softmax  # Paddle's is floored at -64
cross_entropy = composed.cross_entropy  # so is this, and its mean counts ignored rows
attention = composed.attention  # Paddle's has other layouts, and no CPU kernel
group_norm = composed.group_norm


def relu(x: Tensor, /) -> Tensor:
    return functional.hardtanh(x, 0.0, math.inf)  # Paddle's relu turns NaN into 0


def leaky_relu(x: Tensor, slope: float, /) -> Tensor:
    # Paddle's gradient at 0 is 1, and torch's is the slope.
    if records(x) or not (is_float32(x, slope) and 0 < slope <= 1):
        return composed.leaky_relu(x, slope)
    return functional.leaky_relu(x, slope)


def elu(x: Tensor, alpha: float, /) -> Tensor:
    return functional.elu(x, alpha) if is_float32(x, alpha) else composed.elu(x, alpha)


def softplus(x: Tensor, beta: float, threshold: float, /) -> Tensor:
    if is_float32(x, beta):
        return functional.softplus(x, beta, threshold)
    return composed.softplus(x, beta, threshold)


def gelu(x: Tensor, approximate: str, /) -> Tensor:
    return functional.gelu(x, approximate == "tanh")


def linear(x: Tensor, weight: Tensor, bias: Tensor, /) -> Tensor:
    product = paddle.matmul(x, weight, False, True)
    return product if bias is None else product + bias


def dropout(x: Tensor, p: float, /) -> Tensor:
    return functional.dropout(x, p)


def layer_norm(x: Tensor, shape: Shape, weight: Tensor, bias: Tensor, eps: float, /) -> Tensor:
    weight, bias = [
        t if t is None or t.ndim == 1 else paddle.reshape(t, [-1]) for t in (weight, bias)
    ]
    return functional.layer_norm(x, list(shape), weight, bias, eps)


def _batch_norm(
    x: Tensor, weight: Tensor, bias: Tensor, mean: Tensor, var: Tensor, training: bool, eps: float
) -> Tensor:
    channels = (x.shape[1],)
    weight = full_beside(x, channels, 1, x.dtype) if weight is None else weight
    bias = full_beside(x, channels, 0, x.dtype) if bias is None else bias
    return functional.batch_norm(x, mean, var, weight, bias, training, 0.0, eps)


def batch_norm(
    x: Tensor, weight: Tensor, bias: Tensor, eps: float, /
) -> tuple[Tensor, Tensor, Tensor]:
    mean, var = [full_beside(x, (x.shape[1],), 0, x.dtype) for _ in range(2)]
    result = _batch_norm(x, weight, bias, mean, var, True, eps)
    count = math.prod(x.shape) // x.shape[1]
    return result, mean.detach(), var.detach() * (count / (count - 1))  # Paddle's is biased


def batch_norm_with(
    x: Tensor, weight: Tensor, bias: Tensor, mean: Tensor, var: Tensor, eps: float, /
) -> Tensor:
    return _batch_norm(x, weight, bias, mean, var, False, eps)


def conv2d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor,
    stride: Shape,
    padding: Shape,
    dilation: Shape,
    groups: int,
    /,
) -> Tensor:
    return functional.conv2d(x, weight, bias, list(stride), list(padding), list(dilation), groups)


def max_pool2d(
    x: Tensor, kernel: Shape, stride: Shape, padding: Shape, dilation: Shape, /
) -> Tensor:
    if max(dilation) > 1:
        return composed.max_pool2d(x, kernel, stride, padding, dilation)
    geometry = (list(kernel), list(stride), list(padding))
    pooled = functional.max_pool2d(x, *geometry)
    if is_surely_finite(x):
        return pooled
    # Paddle drops NaN, and gives the lowest finite number for a window of -inf.
    ranks = paddle.cast(paddle.isnan(x), x.dtype) * 2 + paddle.cast(x > -math.inf, x.dtype)
    rank = functional.max_pool2d(ranks.detach(), *geometry)
    pooled = paddle.where(rank < 1, paddle.full_like(pooled, -math.inf), pooled)
    return paddle.where(rank > 1, paddle.full_like(pooled, math.nan), pooled)


def avg_pool2d(x: Tensor, kernel: Shape, stride: Shape, /) -> Tensor:
    return functional.avg_pool2d(x, list(kernel), list(stride))
