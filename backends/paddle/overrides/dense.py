"""Paddle's kernels for dense layers, lookups and attention."""

from __future__ import annotations

import math
from typing import Any

import paddle
from paddle import Tensor, _C_ops, int64
from paddle.nn import functional

from compat._ops import nn
from compat._ops.elementwise import add
from compat._ops.nn.layers import with_bias
from compat._ops.random import is_native

from ..tracing import is_tracing
from . import overrides
from ._dtype_sets import HALVES
from ._fusing import (
    are_in_range,
    is_fusable,
    matches,
    needs_gradient,
    parameter_dtype,
)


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


@overrides(nn.embedding)
def embedding(
    indices: Any, weight: Any, padding: Any, max_norm: Any, order: float, by_use: bool, sparse: bool
) -> Any:
    if padding is not None or max_norm is not None or by_use or sparse or not _is_table(weight):
        return NotImplemented
    shape = getattr(indices, "shape", [])
    if not (matches(indices, weight, shape, int64) and shape and 0 not in shape):
        return NotImplemented
    if are_in_range(indices, weight.shape[0]):
        return _C_ops.embedding(indices, weight, -1, False)
    return NotImplemented


def _is_table(weight: Any) -> bool:
    """The CPU can look up 16-bit rows too, but would add up their gradients in 16 bits."""
    if is_fusable(weight):
        return len(weight.shape) == 2
    if not isinstance(weight, Tensor) or is_tracing() or needs_gradient(weight):
        return False
    return weight.dtype in HALVES and weight.ndim == 2 and 0 not in weight.shape


def _heads_per_key(query: Any, key: Any, value: Any, grouped: bool) -> int:
    """Return how many heads of `query` share one of `key`, or 0 unless all else is alike."""
    if not (is_fusable(query) and isinstance(key, Tensor) and query.ndim == key.ndim > 1 + grouped):
        return 0
    shape, own = query.shape, key.shape
    if 0 in own or not (matches(key, query, own) and matches(value, query, own)):
        return 0
    share = shape[-3] // own[-3] if grouped else 1
    batch = [*own[:-3], own[-3] * share] if grouped else own[:-2]
    return share if shape[:-2] == batch and shape[-1] == own[-1] else 0


@overrides(nn.scaled_dot_product_attention)
def attention(
    query: Any, key: Any, value: Any, mask: Any, p: float, causal: bool, scale: Any, grouped: bool
) -> Any:
    """Attention with no mask, or with the causal one among sequences of one length."""
    share = _heads_per_key(query, key, value, grouped) if mask is None and 0 <= p < 1 else 0
    if not share or (causal and query.shape[-2] != key.shape[-2]):
        return NotImplemented
    shape = query.shape
    if query.dtype in HALVES:
        if len(shape) != 4 or not (query.place.is_gpu_place() and is_native(query)) or scale == 0:
            return NotImplemented
        # This reaches flash attention, whose memory is linear in the length.
        # It takes no scale, so the usual one is left unsaid.
        scale = None if scale is None or math.isclose(scale, shape[-1] ** -0.5) else scale
        operands = [_C_ops.transpose(x, [0, 2, 1, 3]) for x in (query, key, value)]
        result = functional.scaled_dot_product_attention(*operands, None, p, causal, scale=scale)
        return _C_ops.transpose(result, [0, 2, 1, 3])
    query = _C_ops.scale(query, shape[-1] ** -0.5 if scale is None else float(scale), 0.0, True)
    if share > 1:  # the heads of a group become one long sequence, so that no key is copied
        query = _C_ops.reshape(query, [*key.shape[:-2], -1, shape[-1]])
    scores = _C_ops.matmul(query, key, False, True)
    if causal:
        hidden = _C_ops.triu(_C_ops.full([shape[-2]] * 2, -math.inf, scores.dtype, scores.place), 1)
        scores = _C_ops.add(scores, _C_ops.tile(hidden, [share, 1]) if share > 1 else hidden)
    weights = nn.softmax(scores, -1)
    result = _C_ops.matmul(nn.dropout(weights, p) if p else weights, value, False, False)
    return _C_ops.reshape(result, shape) if share > 1 else result


# Paddle's bytecode tracer takes a marked function as one step, in place of splitting its graph
# inside. Those that read values, or take a function, are left out.
_UNMARKED = ("ctc_loss", "embedding_bag", "one_hot", "pdist", "triplet_margin_with_distance_loss")
for _name in nn.__all__:
    if _name not in _UNMARKED:
        paddle.jit.marker.unified(getattr(nn, _name))
