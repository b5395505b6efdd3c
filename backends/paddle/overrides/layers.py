"""Paddle's kernels for dense layers, lookups, norms, attention and cross entropy."""

from __future__ import annotations

import math
from typing import Any

from paddle import Tensor, _C_ops, float32, float64, int64
from paddle.nn import functional

from compat._ops import nn, reductions
from compat._ops.elementwise import add, multiply
from compat._ops.nn.layers import with_bias
from compat._ops.nn.normalization import move_towards
from compat._ops.random import is_native

from . import overrides
from ._fusing import HALVES, extremes_of, is_fusable, is_on_cpu, matches, needs_gradient
from .activations import FEW_CLASSES, SOFTMAX_SPREAD, is_narrow

_LARGEST_EPS = 1e-3  # Paddle's norms refuse more
_SHORT_SUM = 4096  # a sum that Paddle takes term by term drifts in float32 when it is much longer


@overrides(nn.linear)
def linear(x: Any, weight: Any, bias: Any) -> Any:
    if not (is_fusable(x) and isinstance(weight, Tensor)):
        return NotImplemented
    dtype, shape = x.dtype, weight.shape
    if len(shape) != 2 or weight.dtype is not dtype or x.shape[-1:] != shape[1:] or not shape[0]:
        return NotImplemented
    if not matches(bias, dtype, shape[:1]):
        return NotImplemented
    product = _C_ops.matmul(x, weight, False, True)
    if bias is None:
        return product
    return add(product, bias) if product.dtype is dtype else with_bias(product, bias)


def _are_classes(indices: Any, count: int) -> bool:
    """Whether these are int64 indices, and on the CPU also whether they are in range."""
    if not (isinstance(indices, Tensor) and indices.dtype is int64) or 0 in indices.shape:
        return False
    if not is_on_cpu(indices):
        return True
    least, largest = extremes_of(indices)
    return least >= 0 and largest < count


@overrides(nn.embedding)
def embedding(
    indices: Any, weight: Any, padding: Any, max_norm: Any, order: float, by_use: bool, sparse: bool
) -> Any:
    if padding is not None or max_norm is not None or by_use or sparse or not is_fusable(weight):
        return NotImplemented
    if weight.ndim == 2 and _are_classes(indices, weight.shape[0]) and indices.ndim:
        return _C_ops.embedding(indices, weight, -1, False)
    return NotImplemented


@overrides(nn.layer_norm)
def layer_norm(x: Any, shape: Any, weight: Any, bias: Any, eps: Any) -> Any:
    if not (is_fusable(x) and x.ndim > 1 and 0 < eps <= _LARGEST_EPS):
        return NotImplemented
    dtype, width = x.dtype, x.shape[-1:]
    if shape not in (width[0], (*width,), width):
        return NotImplemented
    if not (matches(weight, dtype, width) and matches(bias, dtype, width)):
        return NotImplemented
    if weight is None or not (needs_gradient(x) and is_on_cpu(x)):
        return _first(_C_ops.layer_norm(x, weight, bias, eps, x.ndim - 1))
    # On the CPU the gradient of x is wrong in a pass that does not also ask for the weight's.
    scaled = multiply(_first(_C_ops.layer_norm(x, None, None, eps, x.ndim - 1)), weight)
    return scaled if bias is None else add(scaled, bias)


def _first(results: Any) -> Any:
    return results if isinstance(results, Tensor) else results[0]


@overrides(nn.batch_norm)
def batch_norm(
    x: Any, mean: Any, var: Any, weight: Any, bias: Any, training: bool, momentum: float, eps: Any
) -> Any:
    if not (is_fusable(x) and 2 <= x.ndim <= 5 and 0 < eps <= _LARGEST_EPS):
        return NotImplemented
    dtype, channels = float64 if x.dtype is float64 else float32, x.shape[1:2]
    if (mean is None) != (var is None) or not all(
        [matches(t, dtype, channels) for t in (mean, var, weight, bias)]
    ):
        return NotImplemented
    weight = _filled(x, 1, dtype) if weight is None else weight
    bias = _filled(x, 0, dtype) if bias is None else bias
    learns = needs_gradient(weight) or needs_gradient(bias)
    if not training:
        if mean is None or learns or needs_gradient(x):  # the gradient would be that of training
            return NotImplemented
        return _C_ops.batch_norm(x, mean, var, weight, bias, True, 1.0, eps, "NCHW", True, False)[0]
    count = x.size // channels[0]
    if count == 1:
        return NotImplemented
    if learns:  # Paddle computes the gradient of neither unless it is asked for both
        weight, bias = _C_ops.unbind(_C_ops.stack([weight, bias], 0), 0)
    spare = _filled(x, 0, dtype), _filled(x, 1, dtype)
    result, _, _, batch_mean, inverse_deviation, *_ = _C_ops.batch_norm(
        x, *spare, weight, bias, False, 0.0, eps, "NCHW", False, False
    )
    if mean is not None:
        # The running variance of the kernel is biased on some devices and not on others.
        biased = spare[1].detach() if is_on_cpu(x) else inverse_deviation.detach() ** -2 - eps
        move_towards(mean, batch_mean.detach(), momentum)
        move_towards(var, biased * (count / (count - 1)), momentum)
    return result


def _filled(x: Any, value: int, dtype: Any) -> Any:
    return _C_ops.full(x.shape[1:2], value, dtype, x.place)


@overrides(nn.scaled_dot_product_attention)
def attention(
    query: Any, key: Any, value: Any, mask: Any, p: float, causal: bool, scale: Any, grouped: bool
) -> Any:
    """Flash attention, which needs memory linear in the length, is for 16 bits on CUDA."""
    if not (is_fusable(query) and query.dtype in HALVES and query.place.is_gpu_place()):
        return NotImplemented
    # Given unequal lengths it would align a causal mask at the end, and torch does at the start.
    if mask is not None or query.ndim != 4 or not 0 <= p < 1 or not is_native(query):
        return NotImplemented
    if not all([x is not None and matches(x, query.dtype, query.shape) for x in (key, value)]):
        return NotImplemented
    operands = [_C_ops.transpose(x, [0, 2, 1, 3]) for x in (query, key, value)]
    result = functional.scaled_dot_product_attention(*operands, None, p, causal, scale=scale)
    return _C_ops.transpose(result, [0, 2, 1, 3])


def _picked(x: Any, target: Any, ignored: int, reduction: str = "none") -> Any:
    """Return the negative of each row's entry for its class, or 0 for an ignored row."""
    return _C_ops.nll_loss(x, target, None, ignored, reduction)[0]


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
    if target is None or not matches(target, int64, [rows]):
        return NotImplemented
    on_cpu = is_on_cpu(x)
    if on_cpu and not 0 <= ignored < classes and _are_classes(target, classes):
        kept = None
    else:
        kept = target != ignored
        if not _are_classes(target * kept.astype(int64) if on_cpu else target, classes):
            return NotImplemented
    if not on_cpu or (classes <= FEW_CLASSES and is_narrow(x)):
        logs = _C_ops.log_softmax(x.astype(float32) if x.dtype in HALVES else x, 1)
        if kept is None and rows <= _SHORT_SUM:
            return _picked(logs, target, ignored, reduction)
        losses = _picked(logs, target, ignored)
    else:
        shares = -_picked(nn.softmax(x, 1), target, ignored)
        shares = shares if kept is None else shares + (~kept).astype(shares.dtype)
        if not extremes_of(shares)[0] > math.exp(-SOFTMAX_SPREAD):
            return NotImplemented
        losses = 0 - _C_ops.log(shares)
    if reduction != "none":
        losses = reductions.sum(losses)
    if reduction == "mean":
        losses = losses / (rows if kept is None else kept.sum().astype(losses.dtype))
    return losses.astype(x.dtype) if x.dtype in HALVES else losses
