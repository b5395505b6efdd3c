"""The whole of multi-head attention: projections, masks and heads."""

from __future__ import annotations

from compat._ops import reductions
from compat._ops.checks import known, merged
from compat._ops.elementwise import add, multiply
from compat._ops.nn.attention import additive_mask, scaled_dot_product_attention
from compat._ops.nn.checks import misfit, require_axes, require_shape
from compat._ops.nn.dropouts import dropout
from compat._ops.nn.layers import linear
from compat._ops.nn.padding import pad
from compat._ops.nn.probabilities import softmax
from compat._ops.products import matmul
from compat._ops.shapes import (
    broadcast_to,
    concat,
    expand_dims,
    matrix_transpose,
    permute_dims,
    reshape,
    split,
    squeeze,
)
from compat._registry.dispatch import require_tensor
from compat._registry.overrides import overridable
from compat._typing import Tensor


def _projected(
    inputs: tuple[Tensor, Tensor, Tensor],
    packed: Tensor | None,
    separate: tuple[Tensor | None, ...] | None,
    bias: Tensor | None,
) -> list[Tensor]:
    if (packed is None) if separate is None else [w for w in separate if w is None]:
        raise ValueError("give in_proj_weight, or use_separate_proj_weight with all three weights")
    query, key, value = inputs
    if separate is None and query is key and key is value:
        return list(split(linear(query, packed, bias), sections=3, axis=-1))
    weights = split(packed, sections=3) if separate is None else separate
    biases = (None,) * 3 if bias is None else split(bias, sections=3)
    return [linear(inputs[i], weights[i], biases[i]) for i in range(3)]


def _by_head(x: Tensor, heads: int) -> Tensor:
    """(length, batch, width) becomes (batch, head, length, width of a head)."""
    return permute_dims(reshape(x, (*x.shape[:2], heads, x.shape[2] // heads)), (1, 2, 0, 3))


def _joint_mask(
    q: Tensor, sources: int, attn_mask: Tensor | None, padding_mask: Tensor | None
) -> Tensor | None:
    """Return what both masks add to scores of shape (batch, head, target, source)."""
    batch, heads, targets, _ = q.shape
    mask = None
    if attn_mask is not None:
        leading = (merged((batch, heads)),) if attn_mask.ndim > 2 else ()
        require_shape((*leading, targets, sources), attn_mask=attn_mask)
        mask = additive_mask(attn_mask, q, allowed=False)
        mask = reshape(mask, (batch, heads, targets, sources)) if leading else mask
    if padding_mask is None:
        return mask
    require_shape((batch, sources), key_padding_mask=padding_mask)
    padding = expand_dims(additive_mask(padding_mask, q, allowed=False), (1, 2))
    return padding if mask is None else add(mask, padding)


@overridable
def multi_head_attention_forward(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    embed_dim_to_check: int,
    num_heads: int,
    in_proj_weight: Tensor | None,
    in_proj_bias: Tensor | None,
    bias_k: Tensor | None,
    bias_v: Tensor | None,
    add_zero_attn: bool,
    dropout_p: float,
    out_proj_weight: Tensor,
    out_proj_bias: Tensor | None,
    training: bool = True,
    key_padding_mask: Tensor | None = None,
    need_weights: bool = True,
    attn_mask: Tensor | None = None,
    use_separate_proj_weight: bool = False,
    q_proj_weight: Tensor | None = None,
    k_proj_weight: Tensor | None = None,
    v_proj_weight: Tensor | None = None,
    static_k: Tensor | None = None,
    static_v: Tensor | None = None,
    average_attn_weights: bool = True,
    is_causal: bool = False,
) -> tuple[Tensor, Tensor | None]:
    """Attend over (length, [batch,] width), and return the result and, if needed, the weights.

    A bool mask is true where attention is *not* allowed. `is_causal` only promises that
    `attn_mask` is the causal one.
    """
    require_tensor(query)
    require_axes("multi-head attention", query, "(length, [batch,] width)", 2, 3)
    width, single = known(query.shape[-1]), query.ndim == 2
    shapes = [tuple(x.shape) for x in (query, key, value)]
    if (
        shapes[1][:-1] != shapes[2][:-1]
        or key.ndim != query.ndim
        or shapes[1][1:-1] != shapes[0][1:-1]
    ):
        raise misfit(f"query, key and value do not fit together: {shapes}", query, key, value)
    if width != embed_dim_to_check or num_heads < 1 or width % num_heads:
        raise ValueError(
            f"the width must be {embed_dim_to_check}, in {num_heads} equal heads, not {width}"
        )
    if is_causal and attn_mask is None:
        raise ValueError("is_causal is only a hint: give the causal mask too, as attn_mask")
    is_static = static_k is not None or static_v is not None
    if (bias_k is None) != (bias_v is None) or (bias_k is not None and is_static):
        raise ValueError(
            "give both bias_k and bias_v or neither, and none with a static key or value"
        )

    separate = (q_proj_weight, k_proj_weight, v_proj_weight) if use_separate_proj_weight else None
    projections = _projected((query, key, value), in_proj_weight, separate, in_proj_bias)
    q, k, v = [_by_head(expand_dims(x, 1) if single else x, num_heads) for x in projections]
    batch, head_width = q.shape[0], width // num_heads
    k, v = [
        x if static is None else reshape(static, (batch, num_heads, static.shape[1], head_width))
        for x, static in ((k, static_k), (v, static_v))
    ]
    if single and key_padding_mask is not None:
        key_padding_mask = expand_dims(key_padding_mask, 0)
    causal = is_causal and key_padding_mask is None and not need_weights
    mask = None if causal else _joint_mask(q, k.shape[2], attn_mask, key_padding_mask)

    if bias_k is not None:
        row = (batch, num_heads, 1, head_width)
        k, v = [
            concat([x, broadcast_to(reshape(bias, row[1:]), row)], axis=2)
            for x, bias in ((k, bias_k), (v, bias_v))
        ]
    if add_zero_attn:
        k, v = pad(k, (0, 0, 0, 1)), pad(v, (0, 0, 0, 1))
    added = int(bias_k is not None) + int(add_zero_attn)
    if added and mask is not None:
        mask = pad(mask, (0, added))

    p, weights = dropout_p if training else 0.0, None
    if need_weights:
        scores = matmul(multiply(q, head_width**-0.5), matrix_transpose(k))
        weights = dropout(softmax(scores if mask is None else add(scores, mask), -1), p)
        heads = matmul(weights, v)
        weights = reductions.mean(weights, axis=1) if average_attn_weights else weights
        weights = squeeze(weights, 0) if single else weights
    else:
        heads = scaled_dot_product_attention(q, k, v, mask, p, causal)
    joined = reshape(permute_dims(heads, (2, 0, 1, 3)), query.shape)
    return linear(joined, out_proj_weight, out_proj_bias), weights
