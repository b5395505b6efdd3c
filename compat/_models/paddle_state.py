"""Reading the weights of a model that was written with Paddle's own layers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from compat._models.layers.activation import PReLU
from compat._models.layers.attention import MultiheadAttention
from compat._models.layers.batchnorm import _NormBase
from compat._models.layers.linear import Bilinear, Linear
from compat._models.layers.normalization import LayerNorm
from compat._models.layers.rnn import RNNBase
from compat._models.layers.transformer_layers import TransformerDecoderLayer
from compat._models.module import Module
from compat._models.parameter import module_backend
from compat._models.state import IncompatibleKeys, adopted
from compat._ops.checks import count_of
from compat._ops.shapes import concat, matrix_transpose, reshape

_RENAMED = {
    _NormBase: {"_mean": "running_mean", "_variance": "running_var", "scale": "weight"},
    PReLU: {"_weight": "weight"},
}


def load_paddle_state(
    module: Module, state: Mapping[str, Any], strict: bool = True
) -> IncompatibleKeys:
    """Load a native Paddle model's state dict into the like model of compat's layers.

    By the type of each layer, it transposes the weight of a `Linear`, renames the statistics of a
    batch norm, and joins the projections of an attention. It works under either backend.

    Raises:
        RuntimeError: as `load_state_dict` does. `state` is never changed.
    """
    backend = module_backend(module)
    values = {key: adopted(backend, x) for key, x in state.items() if not key.endswith("@@")}
    for path, layer in module.named_modules(remove_duplicate=False):
        _translate(layer, values, f"{path}." if path else "")
    return module.load_state_dict(values, strict)


def _translate(layer: Any, values: dict[str, Any], prefix: str) -> None:
    for kind, names in _RENAMED.items():
        for old, new in names.items() if isinstance(layer, kind) else ():
            if prefix + old in values:
                values[prefix + new] = values.pop(prefix + old)
    if isinstance(layer, Linear):
        if getattr(values.get(prefix + "weight"), "ndim", 0) == 2:
            values[prefix + "weight"] = matrix_transpose(values[prefix + "weight"])
    elif isinstance(layer, (LayerNorm, Bilinear)):  # the same elements, in other shapes
        for name, own in layer.named_parameters(recurse=False):
            if count_of(getattr(values.get(prefix + name), "shape", (0,))) == count_of(own.shape):
                values[prefix + name] = reshape(values[prefix + name], tuple(own.shape))
    elif isinstance(layer, MultiheadAttention):
        _join_projections(layer, values, prefix)
    elif isinstance(layer, RNNBase):  # Paddle holds each weight again, under its cell
        for key in [key for key in values if key.startswith(prefix)]:
            if ".cell" in key[len(prefix) :]:
                del values[key]
    elif isinstance(layer, TransformerDecoderLayer):
        old = prefix + "cross_attn."
        for key in [key for key in values if key.startswith(old)]:
            values[f"{prefix}multihead_attn.{key[len(old) :]}"] = values.pop(key)


def _join_projections(layer: MultiheadAttention, values: dict[str, Any], prefix: str) -> None:
    for kind in ("weight", "bias"):
        keys = [f"{prefix}{letter}_proj.{kind}" for letter in "qkv"]
        if not all(key in values for key in keys):
            continue
        parts = [values.pop(key) for key in keys]
        parts = [matrix_transpose(x) for x in parts] if kind == "weight" else parts
        if kind == "bias" or layer._qkv_same_embed_dim:
            values[f"{prefix}in_proj_{kind}"] = concat(parts)
        else:
            values.update(
                zip([f"{prefix}{letter}_proj_weight" for letter in "qkv"], parts, strict=True)
            )
