"""Dense layers, lookups and attention."""

from __future__ import annotations

import math
from operator import index

from compat._dtypes import BOOL
from compat._errors import UnsupportedError
from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.checks import REFUSALS, absent, broadcast_shapes
from compat._ops.creation import positions
from compat._ops.datatypes import astype
from compat._ops.elementwise import equal
from compat._ops.indexing import as_indices, repeat, require_in_range, take
from compat._ops.nn.checks import floating, require_probability, require_shape
from compat._ops.products import require_multipliable
from compat._ops.promotion import cast, category_of, require_compatible
from compat._ops.selection import where
from compat._ops.shapes import broadcast_to, expand_dims, matrix_transpose
from compat._registry import dispatch
from compat._registry.dispatch import adapter_of, require_same_framework
from compat._typing import Tensor


def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Return `input @ weight.T + bias`, with `weight` of shape (out, in) as in torch."""
    adapter = dispatch.first
    try:
        if (
            adapter.STRICT
            and not adapter.is_compiling()
            and weight.ndim == 2
            and (bias is None or bias.shape == weight.shape[:1])
            and input.dtype in adapter.FLOATS
        ):
            return adapter.nn.linear(input, weight, bias)
    except REFUSALS:
        pass
    adapter, (input, weight, bias) = floating("linear", input, weight, bias)
    shape = weight.shape
    if len(shape) != 2:
        raise ValueError(f"weight must have the shape (out, in), not {tuple(shape)}")
    if not absent(bias) and (*bias.shape,) != (shape[0],):
        require_shape(shape[:1], bias=bias)
    try:
        return adapter.dtypes.widened(adapter.nn.linear, input, weight, bias)
    except Exception:
        require_compatible(input, weight)
        require_multipliable(input, matrix_transpose(weight))
        raise


def embedding(
    input: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Tensor:
    """Return the rows of `weight` at the indices `input`. Row `padding_idx` gets no gradient."""
    if max_norm is not None or scale_grad_by_freq or sparse:
        raise UnsupportedError(
            "max_norm, scale_grad_by_freq and sparse are not portable. Leave them out."
        )
    indices = as_indices(adapter_of(weight), "embedding", input)
    if weight.ndim != 2:
        raise ValueError(f"weight must have the shape (count, width), not {tuple(weight.shape)}")
    count = weight.shape[0]
    require_in_range(indices, 0, count)
    rows = take(weight, indices, axis=0)
    if padding_idx is None:
        return rows
    if not -count <= index(padding_idx) < count:
        raise IndexError(f"padding_idx {padding_idx} is out of range for a size of {count}")
    return where(expand_dims(equal(indices, padding_idx % count), -1), detach(rows), rows)


def one_hot(tensor: Tensor, num_classes: int = -1) -> Tensor:
    """Return int64 rows with a 1 at each index. By default the largest index sets the width."""
    adapter = adapter_of(tensor)
    indices = as_indices(adapter, "one_hot", tensor)
    width = int(reductions.max(indices)) + 1 if num_classes == -1 else index(num_classes)
    if width < 1:
        raise ValueError(f"one_hot needs at least one class, not {width}")
    require_in_range(indices, 0, width)
    return cast(adapter, equal(expand_dims(indices, -1), positions(indices, width)), "int64")


def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    """Return `softmax(query @ key.T * scale + mask) @ value`, over (..., length, width).

    A bool mask is true where attention is allowed. A query that may attend to nothing gives zeros.
    """
    adapter, (query, key, value) = floating("scaled_dot_product_attention", query, key, value)
    require_probability("dropout_p", dropout_p)
    shapes = [tuple(x.shape) for x in (query, key, value)]
    if (
        min(query.ndim, key.ndim, value.ndim) < 2 + enable_gqa
        or shapes[0][-1] != shapes[1][-1]
        or shapes[1][-2] != shapes[2][-2]
    ):
        raise ValueError(f"query, key and value do not fit together: {shapes}")
    if enable_gqa:
        key, value = [repeat(x, query.shape[-3] // x.shape[-3], axis=-3) for x in (key, value)]
    batch = broadcast_shapes(query.shape[:-2], key.shape[:-2], value.shape[:-2])
    if not absent(attn_mask):
        if is_causal:
            raise ValueError("give attn_mask or is_causal, not both")
        require_same_framework(adapter, [attn_mask])
        scores = (*batch, shapes[0][-2], shapes[1][-2])
        if broadcast_shapes(attn_mask.shape, scores) != scores:
            require_shape(scores, attn_mask=attn_mask)
        if category_of(attn_mask) != BOOL:
            attn_mask = astype(floating("attn_mask", attn_mask)[1][0], query.dtype, copy=False)
        if attn_mask.ndim < 2:
            attn_mask = broadcast_to(attn_mask, scores[-2:])
    query, key, value = [
        x if tuple(x.shape[:-2]) == batch else broadcast_to(x, (*batch, *x.shape[-2:]))
        for x in (query, key, value)
    ]
    factor = 1 / math.sqrt(shapes[0][-1] or 1) if scale is None else float(scale)
    options = (attn_mask, float(dropout_p), bool(is_causal), factor)
    return adapter.dtypes.widened(adapter.nn.attention, query, key, value, *options)
