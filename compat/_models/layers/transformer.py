"""Stacks of transformer blocks."""

from __future__ import annotations

import math
from copy import deepcopy
from typing import Any

from compat._grad.flags import requires_grad
from compat._models import initializers as init
from compat._models.layers.activation import GELU, ReLU
from compat._models.layers.container import ModuleList
from compat._models.layers.normalization import LayerNorm
from compat._models.layers.transformer_layers import (
    Activation,
    TransformerDecoderLayer,
    TransformerEncoderLayer,
)
from compat._models.module import Module
from compat._ops import nn as F, reductions
from compat._ops.creation import full
from compat._ops.datatypes import astype
from compat._ops.logic import logical_and
from compat._ops.selection import where
from compat._ops.shapes import expand_dims, triu
from compat._registry.dispatch import adapter_of
from compat._typing import DeviceLike, DType, Tensor


def _get_clones(module: Any, N: int) -> ModuleList:
    return ModuleList([deepcopy(module) for _ in range(N)])


def _generate_square_subsequent_mask(
    sz: int, device: DeviceLike = None, dtype: DType = None
) -> Tensor:
    """Return the additive mask that keeps each of `sz` positions from attending to later ones."""
    return triu(full((sz, sz), -math.inf, dtype=dtype, device=device), k=1)


def _is_standard(layer: Any) -> bool:
    """Whether torch's inference path takes `layer`. That path gives zeros at padded positions."""
    if not isinstance(layer, TransformerEncoderLayer) or layer.norm_first:
        return False
    attention, activation = layer.self_attn, layer.activation
    return bool(
        attention.batch_first
        and attention.in_proj_bias is not None
        and attention.num_heads % 2 == 0
        and (activation in (F.relu, F.gelu) or isinstance(activation, (ReLU, GELU)))
    )


def _zero_trailing_padding(x: Tensor, padding: Tensor) -> Tensor:
    is_padding = astype(padding, "bool")
    steps = reductions.diff(astype(is_padding, "int32"), axis=1)
    is_trailing = reductions.all(steps >= 0)
    return where(expand_dims(logical_and(is_padding, is_trailing), axis=-1), 0.0, x)


class TransformerEncoder(Module):
    """`num_layers` copies of `encoder_layer`, and then `norm`."""

    def __init__(
        self,
        encoder_layer: Any,
        num_layers: int,
        norm: Any = None,
        enable_nested_tensor: bool = True,
        mask_check: bool = True,
    ) -> None:
        super().__init__()
        self.layers = _get_clones(encoder_layer, num_layers)
        self.num_layers, self.norm = num_layers, norm
        self.enable_nested_tensor, self.mask_check = enable_nested_tensor, mask_check
        self.use_nested_tensor = enable_nested_tensor and _is_standard(encoder_layer)

    def forward(
        self,
        src: Tensor,
        mask: Tensor | None = None,
        src_key_padding_mask: Tensor | None = None,
        is_causal: bool | None = None,
    ) -> Tensor:
        x, padding = src, src_key_padding_mask
        for layer in self.layers:
            x = layer(x, src_mask=mask, src_key_padding_mask=padding, is_causal=bool(is_causal))
        if padding is not None and mask is None and self._compat_is_inferring(src):
            x = _zero_trailing_padding(x, padding)
        return x if self.norm is None else self.norm(x)

    def _compat_is_inferring(self, src: Tensor) -> bool:
        if not self.use_nested_tensor or self.layers[0].training or src.ndim != 3:
            return False
        tensors = [src, *self.layers[0].parameters()]
        return not (adapter_of(src).grad.is_enabled() and any(map(requires_grad, tensors)))


class TransformerDecoder(Module):
    """`num_layers` copies of `decoder_layer`, and then `norm`."""

    def __init__(self, decoder_layer: Any, num_layers: int, norm: Any = None) -> None:
        super().__init__()
        self.layers = _get_clones(decoder_layer, num_layers)
        self.num_layers, self.norm = num_layers, norm

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        tgt_key_padding_mask: Tensor | None = None,
        memory_key_padding_mask: Tensor | None = None,
        tgt_is_causal: bool | None = None,
        memory_is_causal: bool = False,
    ) -> Tensor:
        for layer in self.layers:
            tgt = layer(
                tgt,
                memory,
                tgt_mask=tgt_mask,
                memory_mask=memory_mask,
                tgt_key_padding_mask=tgt_key_padding_mask,
                memory_key_padding_mask=memory_key_padding_mask,
                tgt_is_causal=bool(tgt_is_causal),
                memory_is_causal=memory_is_causal,
            )
        return tgt if self.norm is None else self.norm(tgt)


class Transformer(Module):
    """An encoder, and a decoder that attends to its output."""

    generate_square_subsequent_mask = staticmethod(_generate_square_subsequent_mask)

    def __init__(
        self,
        d_model: int = 512,
        nhead: int = 8,
        num_encoder_layers: int = 6,
        num_decoder_layers: int = 6,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: str | Activation = F.relu,
        custom_encoder: Any = None,
        custom_decoder: Any = None,
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: DType = None,
    ) -> None:
        super().__init__()
        block = d_model, nhead, dim_feedforward, dropout, activation, layer_norm_eps
        common: dict[str, Any] = {"bias": bias, "device": device, "dtype": dtype}

        def stack(kind: Any, layer: Any, count: int) -> Any:
            first = layer(*block, batch_first, norm_first, **common)
            return kind(first, count, LayerNorm(d_model, layer_norm_eps, **common))

        if custom_encoder is None:
            custom_encoder = stack(TransformerEncoder, TransformerEncoderLayer, num_encoder_layers)
        if custom_decoder is None:
            custom_decoder = stack(TransformerDecoder, TransformerDecoderLayer, num_decoder_layers)
        self.encoder, self.decoder = custom_encoder, custom_decoder
        self.d_model, self.nhead, self.batch_first = d_model, nhead, batch_first
        self._reset_parameters()

    def _reset_parameters(self) -> None:
        for parameter in self.parameters():
            if parameter.ndim > 1:
                init.xavier_uniform_(parameter)

    def forward(
        self,
        src: Tensor,
        tgt: Tensor,
        src_mask: Tensor | None = None,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        src_key_padding_mask: Tensor | None = None,
        tgt_key_padding_mask: Tensor | None = None,
        memory_key_padding_mask: Tensor | None = None,
        src_is_causal: bool | None = None,
        tgt_is_causal: bool | None = None,
        memory_is_causal: bool = False,
    ) -> Tensor:
        batch = 0 if self.batch_first else 1
        if src.ndim == 3 and src.shape[batch] != tgt.shape[batch]:
            raise RuntimeError(
                f"src and tgt have batches of {src.shape[batch]} and {tgt.shape[batch]}"
            )
        if not src.shape[-1] == tgt.shape[-1] == self.d_model:
            raise RuntimeError(f"the last axis of src and of tgt must be d_model, {self.d_model}")
        memory = self.encoder(
            src, mask=src_mask, src_key_padding_mask=src_key_padding_mask, is_causal=src_is_causal
        )
        return self.decoder(
            tgt,
            memory,
            tgt_mask=tgt_mask,
            memory_mask=memory_mask,
            tgt_key_padding_mask=tgt_key_padding_mask,
            memory_key_padding_mask=memory_key_padding_mask,
            tgt_is_causal=tgt_is_causal,
            memory_is_causal=memory_is_causal,
        )
