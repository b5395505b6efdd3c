"""Layer kernels composed of compat's own functions, for an adapter whose native one falls short."""

from __future__ import annotations

import math

from compat._dtypes import BOOL
from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.checks import absent
from compat._ops.creation import positions
from compat._ops.datatypes import astype
from compat._ops.elementwise import (
    abs,
    divide,
    exp,
    expm1,
    log,
    log1p,
    logaddexp,
    multiply,
    rsqrt,
    square,
)
from compat._ops.indexing import pad, take, take_along_axis
from compat._ops.nn import activations
from compat._ops.products import matmul
from compat._ops.promotion import category_of, constant
from compat._ops.selection import clip, where
from compat._ops.shapes import expand_dims, matrix_transpose, reshape, squeeze, tril
from compat._typing import Shape, Tensor


def leaky_relu(x: Tensor, slope: float, /) -> Tensor:
    return where(x > 0, x, multiply(x, slope))


def elu(x: Tensor, alpha: float, /) -> Tensor:
    above = x > 0
    return where(above, x, multiply(expm1(where(above, 0, x)), alpha))


def softplus(x: Tensor, beta: float, threshold: float, /) -> Tensor:
    scaled = multiply(x, beta)
    above = scaled > threshold
    return where(above, x, divide(log1p(exp(where(above, 0, scaled))), beta))


def log_softmax(x: Tensor, axis: int, /) -> Tensor:
    shifted = x - reductions.max(detach(x), axis=axis, keepdims=True)
    return shifted - log(reductions.sum(exp(shifted), axis=axis, keepdims=True))


def scaled_channels(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """Return `x * weight + bias`, with each of those along axis 1, or `None`."""
    shape = (x.shape[1], *[1] * (x.ndim - 2))
    x = x if absent(weight) else multiply(x, reshape(weight, shape))
    return x if absent(bias) else x + reshape(bias, shape)


def standardized(x: Tensor, axes: Shape, eps: float) -> Tensor:
    centred = x - reductions.mean(x, axis=axes, keepdims=True)
    return centred * rsqrt(reductions.mean(centred * centred, axis=axes, keepdims=True) + eps)


def group_norm(x: Tensor, groups: int, weight: Tensor, bias: Tensor, eps: float, /) -> Tensor:
    grouped = standardized(reshape(x, (x.shape[0], groups, -1)), (2,), eps)
    return scaled_channels(reshape(grouped, x.shape), weight, bias)


def batch_norm_with(
    x: Tensor, weight: Tensor, bias: Tensor, mean: Tensor, var: Tensor, eps: float, /
) -> Tensor:
    scale = rsqrt(var + eps)
    return scaled_channels(
        scaled_channels(x, None, -mean), scale if absent(weight) else scale * weight, bias
    )


def windows(
    x: Tensor, kernel: Shape, stride: Shape, padding: Shape, dilation: Shape, fill: float
) -> tuple[Tensor, Tensor]:
    """Return the windows of images as (batch, channels, row, column, element), and their sources.

    A source is a flat position in the padded image.
    """
    if max(padding):
        x = pad(x, [(0, 0), (0, 0), *[(n, n) for n in padding]], constant_values=fill)
    height, width = x.shape[2:]
    starts, offsets = [], []
    for size, k, step, gap in zip((height, width), kernel, stride, dilation):
        starts.append(positions(x, (size - gap * (k - 1) - 1) // step + 1) * step)
        offsets.append(positions(x, k) * gap)
    corners = expand_dims(starts[0] * width, 1) + starts[1]
    sources = expand_dims(corners, 2) + reshape(expand_dims(offsets[0] * width, 1) + offsets[1], -1)
    return take(reshape(x, (*x.shape[:2], height * width)), sources, axis=2), sources


def max_pool_with_indices(
    x: Tensor, kernel: Shape, stride: Shape, padding: Shape, dilation: Shape, width: int
) -> tuple[Tensor, Tensor]:
    """The indices are flat positions in an unpadded image of this `width`."""
    values, sources = windows(x, kernel, stride, padding, dilation, -math.inf)
    best = reductions.argmax(detach(values), axis=4, keepdims=True)
    source = squeeze(take_along_axis(expand_dims(sources, (0, 1)), best), 4)
    padded = x.shape[3] + 2 * padding[1]
    row, column = clip(source // padded - padding[0], 0), clip(source % padded - padding[1], 0)
    return squeeze(take_along_axis(values, best), 4), row * width + column


def max_pool2d(
    x: Tensor, kernel: Shape, stride: Shape, padding: Shape, dilation: Shape, /
) -> Tensor:
    return max_pool_with_indices(x, kernel, stride, padding, dilation, x.shape[3])[0]


def attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor,
    dropout: float,
    causal: bool,
    scale: float,
    /,
) -> Tensor:
    scores = matmul(multiply(query, scale), matrix_transpose(key))
    if causal:
        mask = tril(constant(scores, True, scores.shape[-2:], "bool"))
    if absent(mask) or 0 in scores.shape:
        return matmul(activations.dropout(activations.softmax(scores, -1), dropout), value)
    if category_of(mask) == BOOL:
        mask = where(mask, constant(scores, 0), -math.inf)
    # A row with nothing to attend to would be NaN.
    live = reductions.max(detach(mask), axis=-1, keepdims=True) > -math.inf
    weights = activations.softmax(scores + where(live, mask, 0), -1)
    return where(live, matmul(activations.dropout(weights, dropout), value), 0)


def cross_entropy(
    logits: Tensor,
    weight: Tensor,
    target: Tensor,
    ignore_index: int,
    reduction: str,
    smoothing: float,
    /,
) -> Tensor:
    kept = target != ignore_index
    # A negative class must be out of range, not counted from the end.
    classes = where(kept, where(target < 0, logits.shape[1], target), 0)
    surprises = -scaled_channels(activations.log_softmax(logits, 1), weight, None)
    losses = squeeze(take_along_axis(surprises, expand_dims(classes, 1), axis=1), 1)
    if smoothing:
        losses = multiply(losses, 1 - smoothing) + multiply(
            reductions.mean(surprises, axis=1), smoothing
        )
    losses = where(kept, losses, 0)
    if reduction != "mean":
        return losses if reduction == "none" else reductions.sum(losses)
    shares = astype(kept, logits.dtype) if absent(weight) else where(kept, take(weight, classes), 0)
    return divide(reductions.sum(losses), reductions.sum(shares))


def reduced(losses: Tensor, reduction: str) -> Tensor:
    if reduction == "none":
        return losses
    return reductions.mean(losses) if reduction == "mean" else reductions.sum(losses)


def mse_loss(x: Tensor, target: Tensor, reduction: str, /) -> Tensor:
    return reduced(square(x - target), reduction)


def l1_loss(x: Tensor, target: Tensor, reduction: str, /) -> Tensor:
    return reduced(abs(x - target), reduction)


def binary_cross_entropy(
    x: Tensor, target: Tensor, reduction: str, weight: Tensor, pos_weight: Tensor, /
) -> Tensor:
    miss = logaddexp(-x, 0)
    if not absent(pos_weight):
        miss = miss * ((pos_weight - 1) * target + 1)
    losses = (1 - target) * x + miss
    return reduced(losses if absent(weight) else losses * weight, reduction)
