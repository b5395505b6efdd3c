"""Paddle's kernels for dense layers, lookups, attention and cross entropy."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops, float32, int64
from paddle.nn import functional

from compat._ops import nn, reductions
from compat._ops.elementwise import add
from compat._ops.nn.layers import with_bias
from compat._ops.random import is_native

from . import overrides
from ._fusing import (
    HALVES,
    SHORT_SUM,
    is_fusable,
    is_on_cpu,
    largest,
    least,
    matches,
    parameter_dtype,
    values_of,
)
from .activations import FEW_CLASSES, SOFTMAX_SPREAD, is_narrow


@overrides(nn.linear)
def linear(x: Any, weight: Any, bias: Any) -> Any:
    if not (is_fusable(x) and isinstance(weight, Tensor)):
        return NotImplemented
    shape, dtype = weight.shape, parameter_dtype(x)
    if len(shape) != 2 or not shape[0] or not matches(weight, x, shape[:1] + x.shape[-1:], dtype):
        return NotImplemented
    if bias is None:
        return _C_ops.matmul(x, weight, False, True)
    if not matches(bias, x, shape[:1], dtype):
        return NotImplemented
    product = _C_ops.matmul(x, weight, False, True)
    return add(product, bias) if product.dtype is bias.dtype else with_bias(product, bias)


def _are_in_range(indices: Any, count: int) -> bool:
    """A device's kernel checks for itself."""
    # As an unsigned number, a negative one is huge.
    return not is_on_cpu(indices) or bool(largest(values_of(indices).view("uint64")) < count)


@overrides(nn.embedding)
def embedding(
    indices: Any, weight: Any, padding: Any, max_norm: Any, order: float, by_use: bool, sparse: bool
) -> Any:
    if padding is not None or max_norm is not None or by_use or sparse or not is_fusable(weight):
        return NotImplemented
    shape = getattr(indices, "shape", [])
    if not (matches(indices, weight, shape, int64) and shape and 0 not in shape):
        return NotImplemented
    if weight.ndim == 2 and _are_in_range(indices, weight.shape[0]):
        return _C_ops.embedding(indices, weight, -1, False)
    return NotImplemented


@overrides(nn.scaled_dot_product_attention)
def attention(
    query: Any, key: Any, value: Any, mask: Any, p: float, causal: bool, scale: Any, grouped: bool
) -> Any:
    """Attention among sequences of one length, with no mask but the causal one."""
    if mask is not None or not (is_fusable(query) and query.ndim > 1 + grouped and 0 <= p < 1):
        return NotImplemented
    shape = query.shape
    if not (matches(key, query, shape) and matches(value, query, shape)):
        return NotImplemented
    if query.dtype in HALVES:
        if len(shape) != 4 or not (query.place.is_gpu_place() and is_native(query)):
            return NotImplemented
        # This reaches flash attention, whose memory is linear in the length.
        operands = [_C_ops.transpose(x, [0, 2, 1, 3]) for x in (query, key, value)]
        result = functional.scaled_dot_product_attention(*operands, None, p, causal, scale=scale)
        return _C_ops.transpose(result, [0, 2, 1, 3])
    factor = shape[-1] ** -0.5 if scale is None else float(scale)
    scores = _C_ops.matmul(_C_ops.scale(query, factor, 0.0, True), key, False, True)
    if causal:
        hidden = _C_ops.full([shape[-2]] * 2, -math.inf, scores.dtype, scores.place)
        scores = _C_ops.add(scores, _C_ops.triu(hidden, 1))
    weights = nn.softmax(scores, -1)
    return _C_ops.matmul(nn.dropout(weights, p) if p else weights, value, False, False)


def _picked(x: Any, target: Any, ignored: int, reduction: str = "none") -> Any:
    """Return the negative of each row's entry for its class, or 0 for an ignored row."""
    return _C_ops.nll_loss(x, target, None, ignored, reduction)[0]


def _losses_by_softmax(x: Any, target: Any, ignored: int, kept: Any) -> Any:
    """Return each row's loss, in linear time on the CPU, unless the kernel's faults reach one."""
    if not np.isfinite(values_of(x).max(1)).all():
        return None
    shares = -_picked(_C_ops.softmax(x, 1), target, ignored)
    shares = shares if kept is None else shares + (~kept).astype(shares.dtype)
    return 0 - _C_ops.log(shares) if least(values_of(shares)) > math.exp(-SOFTMAX_SPREAD) else None


@overrides(nn.cross_entropy)
def cross_entropy(
    x: Any,
    target: Any,
    weight: Any,
    average: Any,
    ignored: int,
    reduce: Any,
    reduction: str,
    smoothing: float,
) -> Any:
    """Not Paddle's fused cross entropy, whose backward pass overwrites what a second one needs."""
    if weight is not None or smoothing or average is not None or reduce is not None:
        return NotImplemented
    if not (is_fusable(x) and x.ndim == 2 and reduction in ("mean", "sum", "none")):
        return NotImplemented
    rows, classes = x.shape
    if not matches(target, x, [rows], int64):
        return NotImplemented
    on_cpu, kept = is_on_cpu(x), None
    if not on_cpu or 0 <= ignored < classes or not _are_in_range(target, classes):
        kept = target != ignored
        if on_cpu and not _are_in_range(target * kept.astype(int64), classes):
            return NotImplemented
    if not on_cpu or (classes <= FEW_CLASSES and is_narrow(x)):
        logs = _C_ops.log_softmax(x.astype(float32) if x.dtype in HALVES else x, 1)
        if kept is None and rows <= SHORT_SUM:
            return _picked(logs, target, ignored, reduction)
        losses = _picked(logs, target, ignored)
    elif (losses := _losses_by_softmax(x, target, ignored, kept)) is None:
        return NotImplemented
    if reduction != "none":
        losses = reductions.sum(losses)
    if reduction == "mean":
        losses = losses / (rows if kept is None else kept.sum().astype(losses.dtype))
    return losses.astype(x.dtype) if x.dtype in HALVES else losses


@overrides(nn.mse_loss)
def mse_loss(x: Any, target: Any, average: Any, reduce: Any, reduction: str, weight: Any) -> Any:
    if weight is not None or average is not None or reduce is not None or reduction != "mean":
        return NotImplemented
    if not (is_fusable(x) and x.dtype not in HALVES and matches(target, x, x.shape)):
        return NotImplemented
    return reductions.mean(_C_ops.square(_C_ops.subtract(x, target)))


# Paddle's bytecode tracer takes a marked function as one step, in place of splitting its graph
# inside. Those that read values, or take a function, are left out.
_UNMARKED = ("ctc_loss", "embedding_bag", "one_hot", "pdist", "triplet_margin_with_distance_loss")
for _name in nn.__all__:
    if _name not in _UNMARKED:
        paddle.jit.marker.unified(getattr(nn, _name))
