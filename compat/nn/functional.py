"""Layers and losses as functions, with torch's signatures, weight layouts and meanings."""

from compat._ops.nn.activations import (
    dropout,
    elu,
    gelu,
    leaky_relu,
    log_softmax,
    relu,
    silu,
    softmax,
    softplus,
)
from compat._ops.nn.conv import conv1d, conv2d
from compat._ops.nn.layers import embedding, linear, one_hot, scaled_dot_product_attention
from compat._ops.nn.losses import (
    binary_cross_entropy_with_logits,
    cross_entropy,
    l1_loss,
    mse_loss,
)
from compat._ops.nn.normalization import batch_norm, group_norm, layer_norm, normalize
from compat._ops.nn.pooling import avg_pool2d, max_pool2d

__all__ = [
    "avg_pool2d",
    "batch_norm",
    "binary_cross_entropy_with_logits",
    "conv1d",
    "conv2d",
    "cross_entropy",
    "dropout",
    "elu",
    "embedding",
    "gelu",
    "group_norm",
    "l1_loss",
    "layer_norm",
    "leaky_relu",
    "linear",
    "log_softmax",
    "max_pool2d",
    "mse_loss",
    "normalize",
    "one_hot",
    "relu",
    "scaled_dot_product_attention",
    "silu",
    "softmax",
    "softplus",
]
