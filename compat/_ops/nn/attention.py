"""Attention."""

from __future__ import annotations

import math

from compat._dtypes import BOOL
from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.checks import broadcast_shapes, known
from compat._ops.creation import positions
from compat._ops.elementwise import add, multiply, not_equal
from compat._ops.indexing import repeat
from compat._ops.nn.checks import (
    alike,
    dtype_name,
    misfit,
    require_probability,
    rounded,
    widened,
)
from compat._ops.nn.dropouts import dropout
from compat._ops.nn.probabilities import softmax
from compat._ops.products import matmul
from compat._ops.promotion import category_of, constant
from compat._ops.selection import where
from compat._ops.shapes import (
    expand_dims,
    matrix_transpose,
)
from compat._registry.dispatch import adapter_of, require_same_framework
from compat._registry.overrides import overridable
from compat._typing import Tensor


def additive_mask(mask: Tensor, like: Tensor, allowed: bool) -> Tensor:
    """Return what a mask adds to the scores. A bool one lets attend where it is `allowed`."""
    if category_of(mask) != BOOL:
        return rounded(alike("a mask of attention", mask)[0], dtype_name(like))
    visible, hidden = constant(like, 0), constant(like, -math.inf)
    return where(mask, visible, hidden) if allowed else where(mask, hidden, visible)


def _attended(scores: Tensor, value: Tensor, mask: Tensor | None, causal: bool, p: float) -> Tensor:
    live = None
    if causal:
        rows, columns = [positions(scores, known(size)) for size in scores.shape[-2:]]
        scores = add(scores, additive_mask(expand_dims(rows, 1) >= columns, scores, True))
    elif mask is not None:
        mask = additive_mask(mask if mask.ndim else expand_dims(mask, 0), scores, True)
        # A row with nothing to attend to would be NaN.
        live = reductions.any(not_equal(detach(mask), -math.inf), axis=-1, keepdims=True)
        scores = add(scores, where(live, mask, 0))
    result = matmul(dropout(softmax(scores, -1), p), value)
    return result if live is None else where(live, result, 0)


@overridable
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
    With `enable_gqa`, each head of `key` and `value` (axis -3) serves several heads of `query`.

    >>> x, values = compat.zeros((2, 1)), compat.asarray([[2.0], [4.0]])
    >>> compat.nn.functional.scaled_dot_product_attention(x, x, values, is_causal=True).tolist()
    [[2.0], [3.0]]
    """
    dtype, (query, key, value) = widened("scaled_dot_product_attention", query, key, value)
    require_probability("dropout_p", dropout_p)
    shapes = [tuple(x.shape) for x in (query, key, value)]
    if (
        min(query.ndim, key.ndim, value.ndim) < 2 + enable_gqa
        or shapes[0][-1] != shapes[1][-1]
        or shapes[1][-2] != shapes[2][-2]
        or (enable_gqa and [s for s in shapes[1:] if not s[-3] or shapes[0][-3] % s[-3]])
    ):
        raise misfit(f"query, key and value do not fit together: {shapes}", query, key, value)
    if enable_gqa:
        heads = known(shapes[0][-3])
        key, value = [repeat(x, heads // known(x.shape[-3]), axis=-3) for x in (key, value)]
    batch = broadcast_shapes(query.shape[:-2], key.shape[:-2], value.shape[:-2])
    if attn_mask is not None:
        if is_causal:
            raise ValueError("give attn_mask or is_causal, not both")
        require_same_framework(adapter_of(query), [attn_mask])
        full = (*batch, shapes[0][-2], shapes[1][-2])
        if broadcast_shapes(attn_mask.shape, full) != full:
            message = f"attn_mask of shape {tuple(attn_mask.shape)} does not broadcast to {full}"
            raise misfit(message, query, key, attn_mask)
    factor = 1 / math.sqrt(known(shapes[0][-1]) or 1) if scale is None else float(scale)
    scores = matmul(multiply(query, factor), matrix_transpose(key))
    result = _attended(scores, value, attn_mask, bool(is_causal), float(dropout_p))
    # Under autocast the products are narrower than their operands.
    return rounded(result, dtype) if dtype_name(result) == dtype_name(value) else result
