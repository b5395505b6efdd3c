"""torch's layer kernels."""

from __future__ import annotations

import torch
from torch.nn import functional

from compat._contract.kernels import AlongAxis, Unary
from compat._grad.higher_order import repaired
from compat._ops.nn import composed, rules as layers
from compat._typing import Tensor

relu: Unary = torch.relu
silu: Unary = functional.silu
leaky_relu = functional.leaky_relu
elu = functional.elu
softplus = functional.softplus
softmax: AlongAxis = torch.Tensor.softmax
log_softmax: AlongAxis = torch.log_softmax
linear = functional.linear
dropout = functional.dropout
conv2d = torch.conv2d
max_pool2d = torch.max_pool2d
avg_pool2d = functional.avg_pool2d


def gelu(x: Tensor, approximate: str, /) -> Tensor:
    return functional.gelu(x, approximate=approximate)


def group_norm(x: Tensor, groups: int, weight: Tensor, bias: Tensor, eps: float, /) -> Tensor:
    if weight is None and bias is not None:
        weight = torch.ones_like(bias)  # torch's backward pass fails on a bias alone
    return torch.group_norm(x, groups, weight, bias, eps)


def _batch_norm(
    x: Tensor, weight: Tensor, bias: Tensor, eps: float, /
) -> tuple[Tensor, Tensor, Tensor]:
    mean, var = x.new_zeros(x.shape[1]), x.new_zeros(x.shape[1])
    return functional.batch_norm(x, mean, var, weight, bias, True, 1.0, eps), mean, var


def _batch_norm_with(
    x: Tensor, weight: Tensor, bias: Tensor, mean: Tensor, var: Tensor, eps: float, /
) -> Tensor:
    return functional.batch_norm(x, mean, var, weight, bias, False, 0.0, eps)


def _attention(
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


def mse_loss(x: Tensor, target: Tensor, reduction: str, /) -> Tensor:
    return functional.mse_loss(x, target, reduction=reduction)


def l1_loss(x: Tensor, target: Tensor, reduction: str, /) -> Tensor:
    return functional.l1_loss(x, target, reduction=reduction)


def binary_cross_entropy(
    x: Tensor, target: Tensor, reduction: str, weight: Tensor, pos_weight: Tensor, /
) -> Tensor:
    if any([w is not None and w.requires_grad for w in (weight, pos_weight)]):
        return composed.binary_cross_entropy(
            x, target, reduction, weight, pos_weight
        )  # torch gives them none
    return functional.binary_cross_entropy_with_logits(
        x, target, weight, None, None, reduction, pos_weight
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


# torch's third derivatives of the norms are silently wrong, and fused attention has no second.
layer_norm = repaired(torch.layer_norm, layers.layer_norm)
batch_norm = repaired(_batch_norm, layers.batch_norm)
attention = repaired(_attention, composed.attention)
batch_norm_with = repaired(_batch_norm_with, composed.batch_norm_with)
