"""Paddle's layer kernels."""

from __future__ import annotations

import math
from typing import Any

import paddle
from paddle.nn import functional

from compat._grad.higher_order import repaired
from compat._ops.checks import absent, count_of
from compat._ops.derivatives import as_linear
from compat._ops.nn import composed, rules as layers
from compat._typing import Shape, Tensor

from .creation import full_beside
from .dtypes import is_readable, is_surely_finite
from .elementwise import is_float32
from .reductions import mean
from .repairs import linear as multilinear
from .tracing import records
from .versions import IS_CURRENT

softmax = repaired(functional.softmax, layers.softmax)
log_softmax = composed.log_softmax  # Paddle's is floored at -64
attention = composed.attention  # Paddle's has other layouts, and no CPU kernel
group_norm = composed.group_norm
mse_loss = composed.mse_loss
l1_loss = composed.l1_loss
binary_cross_entropy = composed.binary_cross_entropy
batch_norm_with = composed.batch_norm_with  # Paddle's gradient is that of training


def _relu(x: Tensor, /) -> Tensor:
    return functional.hardtanh(x, 0.0, math.inf)  # Paddle's relu turns NaN into 0


def silu(x: Tensor, /) -> Tensor:
    # Paddle's gradient is NaN once exp(-x) overflows: below -88 in float32.
    return layers.silu(x) if records(x) else functional.silu(x)


def leaky_relu(x: Tensor, slope: float, /) -> Tensor:
    # Paddle's gradient at 0 is 1, and torch's is the slope.
    if records(x) or not (is_float32(x, slope) and 0 < slope <= 1):
        return composed.leaky_relu(x, slope)
    return functional.leaky_relu(x, slope)


def _elu(x: Tensor, alpha: float, /) -> Tensor:
    return functional.elu(x, alpha) if is_float32(x, alpha) else composed.elu(x, alpha)


def _softplus(x: Tensor, beta: float, threshold: float, /) -> Tensor:
    if is_float32(x, beta):
        return functional.softplus(x, beta, threshold)
    return composed.softplus(x, beta, threshold)


def _gelu(x: Tensor, approximate: str, /) -> Tensor:
    return functional.gelu(x, approximate == "tanh")


def linear(x: Tensor, weight: Tensor, bias: Tensor, /) -> Tensor:
    product = paddle.matmul(x, weight, False, True)
    return product if absent(bias) else product + bias


def _largest(vector: Any) -> Any:
    return vector.item(vector.argmax())  # several times quicker than NumPy's max on a few values


def _native_losses(logits: Tensor, target: Tensor, ignored: int) -> Tensor | None:
    """Return each row's loss from Paddle's kernels, or `None` where they could be wrong.

    Not from its fused cross entropy, whose backward pass overwrites what a second one needs.
    """
    if not (IS_CURRENT and is_readable(logits) and is_readable(target)):
        return None
    shape = logits.shape
    if len(shape) != 2 or not shape[0] or 0 <= ignored < shape[1]:
        return None
    if _largest(target.numpy().view("uint64")) >= shape[1]:  # a negative class is huge there
        return None
    losses, _ = paddle._C_ops.nll_loss(functional.log_softmax(logits, 1), target, None, -1, "none")
    return losses if _largest(losses.numpy()) < 60 else None  # log_softmax caps a loss at 64


def _cross_entropy(
    logits: Tensor, weight: Tensor, target: Tensor, ignored: int, reduction: str, smoothing: float
) -> Tensor:
    losses = _native_losses(logits, target, ignored) if absent(weight) and not smoothing else None
    if absent(losses):
        return composed.cross_entropy(logits, weight, target, ignored, reduction, smoothing)
    return mean(losses, 0, False) if reduction == "mean" else composed.reduced(losses, reduction)


def _dropout(x: Tensor, p: float, /) -> Tensor:
    return functional.dropout(x, p)


def _layer_norm(x: Tensor, shape: Shape, weight: Tensor, bias: Tensor, eps: float, /) -> Tensor:
    if not absent(weight) and records(x):
        # Paddle's gradient for x is wrong in a pass that does not also ask for the weight's.
        scaled = _layer_norm(x, shape, None, None, eps) * weight
        return scaled if absent(bias) else scaled + bias
    weight, bias = [
        t if absent(t) or t.ndim == 1 else paddle.reshape(t, [-1]) for t in (weight, bias)
    ]
    if x.ndim == len(shape):  # Paddle needs a batch axis
        return paddle.squeeze(_layer_norm(paddle.unsqueeze(x, 0), shape, weight, bias, eps), 0)
    return functional.layer_norm(x, list(shape), weight, bias, eps)


def _batch_norm(
    x: Tensor, weight: Tensor, bias: Tensor, eps: float, /
) -> tuple[Tensor, Tensor, Tensor]:
    mean, var, ones, zeros = [full_beside(x, (x.shape[1],), n, x.dtype) for n in (0, 0, 1, 0)]
    weight, bias = ones if absent(weight) else weight, zeros if absent(bias) else bias
    if records(weight) or records(bias):
        # Paddle computes the gradient of neither unless it is asked for both.
        weight, bias = paddle.unbind(paddle.stack([weight, bias]))
    result = functional.batch_norm(x, mean, var, weight, bias, True, 0.0, eps)
    count = count_of(x.shape) // x.shape[1]
    return result, mean.detach(), var.detach() * (count / (count - 1))  # Paddle's is biased


def _conv2d(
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


def _max_pool2d(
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
    lowest = paddle.full_like(pooled.detach(), -math.inf)
    # A constant NaN cannot be read back from jit.save.
    return paddle.where(rank > 1, lowest - lowest, paddle.where(rank < 1, lowest, pooled))


@multilinear
def avg_pool2d(x: Tensor, kernel: Shape, stride: Shape, /) -> Tensor:
    return functional.avg_pool2d(x, list(kernel), list(stride))


def _repeatable_max_pool2d(
    x: Tensor, kernel: Shape, stride: Shape, padding: Shape, dilation: Shape
) -> Tensor:
    if max(dilation) > 1 or not is_surely_finite(x):
        return composed.max_pool2d(x, kernel, stride, padding, dilation)
    _, best = functional.max_pool2d(x.detach(), list(kernel), list(stride), list(padding), True)
    flat = [*x.shape[:2], -1]
    picked = paddle.take_along_axis(x.reshape(flat), best.astype("int64").reshape(flat), 2, False)
    return picked.reshape(best.shape)


def _repeatable_conv2d(x: Tensor, weight: Tensor, bias: Tensor, *geometry: Any) -> Tensor:
    return composed.scaled_channels(as_linear(_conv2d, 2)(x, weight, None, *geometry), None, bias)


relu = repaired(_relu, layers.relu)
elu = repaired(_elu, composed.elu)
softplus = repaired(_softplus, composed.softplus)
gelu = repaired(_gelu, layers.gelu)
cross_entropy = repaired(_cross_entropy, composed.cross_entropy)
dropout = repaired(_dropout, lambda x, p: x * _dropout(paddle.ones_like(x), p))
layer_norm = repaired(_layer_norm, layers.layer_norm)
batch_norm = repaired(_batch_norm, layers.batch_norm)
conv2d = repaired(_conv2d, _repeatable_conv2d)  # Paddle's third derivative is silently wrong
max_pool2d = repaired(_max_pool2d, _repeatable_max_pool2d)
