"""Attention with learned projections."""

from __future__ import annotations

from compat._models import initializers as init
from compat._models.layers.linear import NonDynamicallyQuantizableLinear
from compat._models.layers.weights import new_parameter
from compat._models.module import Module
from compat._ops import nn as F
from compat._ops.shapes import permute_dims
from compat._typing import DeviceLike, DType, Tensor

_SEPARATE = ("q_proj_weight", "k_proj_weight", "v_proj_weight")


def swap_batch_and_time(x: Tensor) -> Tensor:
    return permute_dims(x, (1, 0, 2))


class MultiheadAttention(Module):
    """Attention in `num_heads` heads, over (time, batch, width) unless `batch_first`.

    A call returns the output and the attention weights. It is quicker with `need_weights=False`.
    A true element of a boolean mask forbids attention, and a floating mask is added to the scores.
    """

    in_proj_weight: Tensor
    in_proj_bias: Tensor

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        add_bias_kv: bool = False,
        add_zero_attn: bool = False,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        device: DeviceLike = None,
        dtype: DType = None,
    ) -> None:
        super().__init__()
        if embed_dim < 1 or num_heads < 1 or embed_dim % num_heads:
            raise ValueError(f"cannot cut embed_dim={embed_dim} into {num_heads} equal heads")
        self.embed_dim, self.num_heads, self.head_dim = embed_dim, num_heads, embed_dim // num_heads
        self.kdim = embed_dim if kdim is None else kdim
        self.vdim = embed_dim if vdim is None else vdim
        self.dropout, self.batch_first, self.add_zero_attn = dropout, batch_first, add_zero_attn
        self._qkv_same_embed_dim = joint = self.kdim == self.vdim == embed_dim
        shapes = {
            "q_proj_weight": ((embed_dim, embed_dim), not joint),
            "k_proj_weight": ((embed_dim, self.kdim), not joint),
            "v_proj_weight": ((embed_dim, self.vdim), not joint),
            "in_proj_weight": ((3 * embed_dim, embed_dim), joint),
            "in_proj_bias": ((3 * embed_dim,), bias),
        }
        for name, (shape, wanted) in shapes.items():
            self.register_parameter(name, new_parameter(shape, device, dtype, wanted))
        self.out_proj = NonDynamicallyQuantizableLinear(embed_dim, embed_dim, bias, device, dtype)
        self.bias_k = new_parameter((1, 1, embed_dim), device, dtype, add_bias_kv)
        self.bias_v = new_parameter((1, 1, embed_dim), device, dtype, add_bias_kv)
        self._reset_parameters()

    def _reset_parameters(self) -> None:
        for name in ("in_proj_weight",) if self._qkv_same_embed_dim else _SEPARATE:
            init.xavier_uniform_(getattr(self, name))
        if self.in_proj_bias is not None:
            init.zeros_(self.in_proj_bias)
            init.zeros_(self.out_proj.bias)
        if self.bias_k is not None:
            init.xavier_normal_(self.bias_k)
            init.xavier_normal_(self.bias_v)

    def forward(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Tensor | None = None,
        need_weights: bool = True,
        attn_mask: Tensor | None = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        is_swapped = self.batch_first and query.ndim == 3
        q, k, v = query, key, value
        if is_swapped:  # one tensor stays one, since it then takes one projection
            q = swap_batch_and_time(query)
            k = q if key is query else swap_batch_and_time(key)
            v = k if value is key else swap_batch_and_time(value)
        output, weights = F.multi_head_attention_forward(
            q,
            k,
            v,
            self.embed_dim,
            self.num_heads,
            self.in_proj_weight,
            self.in_proj_bias,
            self.bias_k,
            self.bias_v,
            self.add_zero_attn,
            self.dropout,
            self.out_proj.weight,
            self.out_proj.bias,
            training=self.training,
            key_padding_mask=key_padding_mask,
            need_weights=need_weights,
            attn_mask=attn_mask,
            use_separate_proj_weight=not self._qkv_same_embed_dim,
            q_proj_weight=self.q_proj_weight,
            k_proj_weight=self.k_proj_weight,
            v_proj_weight=self.v_proj_weight,
            average_attn_weights=average_attn_weights,
            is_causal=is_causal,
        )
        return swap_batch_and_time(output) if is_swapped else output, weights
