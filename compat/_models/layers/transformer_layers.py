"""The blocks of a transformer: attention and a feed-forward network, each with a residual."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

from compat._models.layers.attention import MultiheadAttention
from compat._models.layers.dropout import Dropout
from compat._models.layers.linear import Linear
from compat._models.layers.normalization import LayerNorm
from compat._models.module import Module
from compat._ops import nn as F
from compat._ops.checks import one_of
from compat._ops.elementwise import add
from compat._typing import DeviceLike, DType, Tensor

Activation = Callable[[Tensor], Tensor]


def _get_activation_fn(activation: str) -> Activation:
    one_of("activation", activation, ("relu", "gelu"))
    return F.relu if activation == "relu" else F.gelu


class _Block(Module):
    _compat_attentions: ClassVar[tuple[str, ...]]

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: str | Activation = F.relu,
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: DType = None,
    ) -> None:
        super().__init__()
        common: dict[str, Any] = {"bias": bias, "device": device, "dtype": dtype}
        for name in self._compat_attentions:
            attention = MultiheadAttention(
                d_model, nhead, dropout, batch_first=batch_first, **common
            )
            self.add_module(name, attention)
        self.linear1 = Linear(d_model, dim_feedforward, **common)
        self.dropout = Dropout(dropout)
        self.linear2 = Linear(dim_feedforward, d_model, **common)
        self.norm_first = norm_first
        residuals = range(1, len(self._compat_attentions) + 2)
        for number in residuals:
            self.add_module(f"norm{number}", LayerNorm(d_model, layer_norm_eps, **common))
        for number in residuals:
            self.add_module(f"dropout{number}", Dropout(dropout))
        self.activation = (
            _get_activation_fn(activation) if isinstance(activation, str) else activation
        )

    def _compat_residual(self, x: Tensor, norm: Module, block: Any, *args: Any) -> Tensor:
        if self.norm_first:
            return add(x, block(norm(x), *args))
        return norm(add(x, block(x, *args)))

    def _sa_block(
        self,
        x: Tensor,
        attn_mask: Tensor | None,
        key_padding_mask: Tensor | None,
        is_causal: bool = False,
    ) -> Tensor:
        return self.dropout1(_attend(self.self_attn, x, x, attn_mask, key_padding_mask, is_causal))


def _attend(
    attention: Module, x: Tensor, source: Tensor, mask: Tensor, padding: Tensor, is_causal: bool
) -> Tensor:
    return attention(
        x,
        source,
        source,
        attn_mask=mask,
        key_padding_mask=padding,
        need_weights=False,
        is_causal=is_causal,
    )[0]


class TransformerEncoderLayer(_Block):
    """Self-attention, then a feed-forward network. `norm_first` puts each norm before its block."""

    _compat_attentions = ("self_attn",)

    def forward(
        self,
        src: Tensor,
        src_mask: Tensor | None = None,
        src_key_padding_mask: Tensor | None = None,
        is_causal: bool = False,
    ) -> Tensor:
        masks = src_mask, src_key_padding_mask, is_causal
        x = self._compat_residual(src, self.norm1, self._sa_block, *masks)
        return self._compat_residual(x, self.norm2, self._ff_block)

    def _ff_block(self, x: Tensor) -> Tensor:
        return self.dropout2(self.linear2(self.dropout(self.activation(self.linear1(x)))))


class TransformerDecoderLayer(_Block):
    """Self-attention, attention to the encoder's `memory`, then a feed-forward network."""

    _compat_attentions = ("self_attn", "multihead_attn")

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        tgt_key_padding_mask: Tensor | None = None,
        memory_key_padding_mask: Tensor | None = None,
        tgt_is_causal: bool = False,
        memory_is_causal: bool = False,
    ) -> Tensor:
        own_masks = tgt_mask, tgt_key_padding_mask, tgt_is_causal
        memory_masks = memory_mask, memory_key_padding_mask, memory_is_causal
        x = self._compat_residual(tgt, self.norm1, self._sa_block, *own_masks)
        x = self._compat_residual(x, self.norm2, self._mha_block, memory, *memory_masks)
        return self._compat_residual(x, self.norm3, self._ff_block)

    def _mha_block(
        self,
        x: Tensor,
        mem: Tensor,
        attn_mask: Tensor | None,
        key_padding_mask: Tensor | None,
        is_causal: bool = False,
    ) -> Tensor:
        masks = attn_mask, key_padding_mask, is_causal
        return self.dropout2(_attend(self.multihead_attn, x, mem, *masks))

    def _ff_block(self, x: Tensor) -> Tensor:
        return self.dropout3(self.linear2(self.dropout(self.activation(self.linear1(x)))))
