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

from . import overrides
from ._fusing import (
    HALVES,
    are_in_range,
    is_fusable,
    matches,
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
    if padding is not None or max_norm is not None or by_use or sparse or not is_fusable(weight):
        return NotImplemented
    shape = getattr(indices, "shape", [])
    if not (matches(indices, weight, shape, int64) and shape and 0 not in shape):
        return NotImplemented
    if weight.ndim == 2 and are_in_range(indices, weight.shape[0]):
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


# Paddle's bytecode tracer takes a marked function as one step, in place of splitting its graph
# inside. Those that read values, or take a function, are left out.
_UNMARKED = ("ctc_loss", "embedding_bag", "one_hot", "pdist", "triplet_margin_with_distance_loss")
for _name in nn.__all__:
    if _name not in _UNMARKED:
        paddle.jit.marker.unified(getattr(nn, _name))
