"""torch's layer kernels."""

from __future__ import annotations

import torch
from torch.nn import functional

from compat._typing import Tensor

relu = torch.relu
silu = functional.silu
leaky_relu = functional.leaky_relu
elu = functional.elu
softplus = functional.softplus
softmax = torch.softmax
log_softmax = torch.log_softmax
linear = functional.linear
dropout = functional.dropout
layer_norm = torch.layer_norm
group_norm = torch.group_norm
conv2d = torch.conv2d
max_pool2d = torch.max_pool2d
avg_pool2d = functional.avg_pool2d


def gelu(x: Tensor, approximate: str, /) -> Tensor:
    return functional.gelu(x, approximate=approximate)


def batch_norm(
    x: Tensor, weight: Tensor, bias: Tensor, eps: float, /
) -> tuple[Tensor, Tensor, Tensor]:
    mean, var = x.new_zeros(x.shape[1]), x.new_zeros(x.shape[1])
    return functional.batch_norm(x, mean, var, weight, bias, True, 1.0, eps), mean, var


def batch_norm_with(
    x: Tensor, weight: Tensor, bias: Tensor, mean: Tensor, var: Tensor, eps: float, /
) -> Tensor:
    return functional.batch_norm(x, mean, var, weight, bias, False, 0.0, eps)


def attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor,
    dropout: float,
    causal: bool,
    scale: float,
    /,
) -> Tensor:
    return functional.scaled_dot_product_attention(
        query, key, value, mask, dropout, causal, scale=scale
    )


def cross_entropy(
    logits: Tensor,
    weight: Tensor,
    target: Tensor,
    ignore_index: int,
    reduction: str,
    smoothing: float,
    /,
) -> Tensor:
    return functional.cross_entropy(
        logits, target, weight, None, ignore_index, None, reduction, smoothing
    )
