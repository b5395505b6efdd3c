"""torch's own layer functions."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_compiling
from torch.nn import functional

from compat._grad.higher_order import mode
from compat._ops import nn
from compat._ops.checks import REFUSALS
from compat._ops.nn import correlation
from compat._ops.nn.grids import aligned

from . import overrides
from ._elementwise import REAL
from ._trying import Kernel, is_mixed, tried

_kernels: Any = torch._C._nn  # past the wrappers of torch.nn.functional


_function: Kernel
for _function in (
    *(nn.threshold, nn.hardtanh, nn.relu6, nn.hardswish, nn.leaky_relu, nn.prelu, nn.rrelu),
    *(nn.elu, nn.celu, nn.selu, nn.softplus, nn.hardshrink, nn.softshrink, nn.bilinear),
    *(nn.dropout1d, nn.dropout3d, nn.alpha_dropout, nn.feature_alpha_dropout),
    *(nn.max_pool1d, nn.max_pool3d, nn.max_unpool1d, nn.max_unpool2d, nn.max_unpool3d),
    *(nn.lp_pool1d, nn.lp_pool2d, nn.lp_pool3d, nn.fractional_max_pool2d, nn.fractional_max_pool3d),
    *(nn.adaptive_avg_pool1d, nn.adaptive_avg_pool2d, nn.adaptive_avg_pool3d),
    *(nn.adaptive_max_pool1d, nn.adaptive_max_pool2d, nn.adaptive_max_pool3d),
    *(nn.fold, nn.unfold, nn.channel_shuffle),
    *(nn.local_response_norm, nn.cosine_similarity, nn.pairwise_distance),
    nn.dropout2d,
):
    tried(_function)(getattr(functional, _function.__name__))
for _function in (
    *(nn.conv_transpose1d, nn.conv_transpose2d, nn.conv_transpose3d),
    nn.hardsigmoid,
    nn.logsigmoid,
    nn.mish,
    nn.glu,
    nn.conv_tbc,
    nn.multi_head_attention_forward,
):
    tried(_function, repeatable=False)(getattr(functional, _function.__name__))
tried(nn.pad, dtypes=REAL)(functional.pad)
tried(nn.pixel_shuffle, dtypes=REAL)(functional.pixel_shuffle)
tried(nn.pixel_unshuffle, dtypes=REAL)(functional.pixel_unshuffle)
tried(nn.rms_norm, repeatable=False, promotes=True)(functional.rms_norm)


@overrides(nn.relu)
def relu(x: Any, inplace: bool) -> Any:
    if isinstance(x, Tensor) and x.is_floating_point():
        return torch.relu_(x) if inplace else torch.relu(x)
    return NotImplemented


@overrides(nn.silu)
def silu(x: Any, inplace: bool) -> Any:
    if isinstance(x, Tensor) and x.is_floating_point():
        return _kernels.silu_(x) if inplace else _kernels.silu(x)
    return NotImplemented


@overrides(nn.gelu)
def gelu(x: Any, approximate: str) -> Any:
    if isinstance(x, Tensor) and x.is_floating_point() and approximate in ("none", "tanh"):
        return _kernels.gelu(x, approximate=approximate)
    return NotImplemented


@overrides(nn.softmax)
def softmax(x: Any, dim: Any, dtype: Any) -> Any:
    if dtype is None and dim is not None and isinstance(x, Tensor):
        try:
            return x.softmax(dim)
        except REFUSALS:
            pass
    return NotImplemented


@overrides(nn.log_softmax)
def log_softmax(x: Any, dim: Any, dtype: Any) -> Any:
    if dtype is None and dim is not None and isinstance(x, Tensor):
        try:
            return x.log_softmax(dim)
        except REFUSALS:
            pass
    return NotImplemented


@overrides(nn.linear)
def linear(x: Any, weight: Any, bias: Any) -> Any:
    try:
        # torch would broadcast any bias. Slicing a shape is slow.
        fits = bias is None or (len(shape := weight.shape) == 2 and bias.shape == (shape[0],))
        if fits and not (is_compiling() and is_mixed(x, (weight, bias))):
            return _kernels.linear(x, weight, bias)
    except REFUSALS:
        pass
    return NotImplemented


@tried(nn.dropout)
def dropout(x: Any, p: float, training: bool, inplace: bool) -> Any:
    return torch.dropout_(x, p, training) if inplace else torch.dropout(x, p, training)


@tried(nn.gumbel_softmax)
def gumbel_softmax(x: Any, tau: float, hard: bool, eps: float, dim: int) -> Any:
    return functional.gumbel_softmax(x, tau, hard, dim=dim)


def _convolution(kernel: Kernel) -> Kernel:
    def call(x: Any, weight: Any, bias: Any, stride: Any, padding: Any, *rest: Any) -> Any:
        if isinstance(padding, str):  # torch warns of "same" with an even kernel
            return NotImplemented
        return kernel(x, weight, bias, stride, padding, *rest)

    return call


tried(nn.conv1d)(_convolution(torch.conv1d))
tried(nn.conv2d)(_convolution(torch.conv2d))
tried(nn.conv3d)(_convolution(torch.conv3d))


@tried(correlation.correlate)
def correlate(x: Any, weight: Any, stride: Any, padding: Any, dilation: Any, groups: int) -> Any:
    kernel = (torch.conv1d, torch.conv2d, torch.conv3d)[x.ndim - 3]
    return kernel(x, weight, None, stride, padding, dilation, groups)


@tried(nn.max_pool2d)
def max_pool2d(
    x: Any, kernel: Any, stride: Any, padding: Any, dilation: Any, ceil: bool, indices: bool
) -> Any:
    pool = _kernels.max_pool2d_with_indices if indices else torch.max_pool2d
    return pool(x, kernel, () if stride is None else stride, padding, dilation, ceil)


def _average_pool(kernel: Kernel) -> Kernel:
    return lambda x, size, stride, *rest: kernel(x, size, () if stride is None else stride, *rest)


tried(nn.avg_pool1d)(_average_pool(functional.avg_pool1d))
tried(nn.avg_pool2d)(_average_pool(functional.avg_pool2d))
tried(nn.avg_pool3d)(_average_pool(functional.avg_pool3d))


@tried(nn.interpolate)
def interpolate(x: Any, *options: Any) -> Any:
    result = functional.interpolate(x, *options)
    # With antialias, every row of a result that is one pixel wide repeats the first.
    return NotImplemented if options[-1] and result.shape[-1] == 1 else result


@tried(nn.pdist, repeatable=False)
def pdist(x: Any, p: float) -> Any:
    return torch.pdist(x, p) if x.numel() else NotImplemented  # the backward pass would crash


@tried(nn.grid_sample, repeatable=False)
def grid_sample(x: Any, grid: Any, how: str, padding_mode: str, align_corners: Any) -> Any:
    return functional.grid_sample(x, grid, how, padding_mode, aligned("grid_sample", align_corners))


@tried(nn.affine_grid)
def affine_grid(theta: Any, size: Any, align_corners: Any) -> Any:
    if align_corners and 1 in size[2:]:  # torch warns of this
        return NotImplemented
    return functional.affine_grid(theta, size, aligned("affine_grid", align_corners))


def _paired(weight: Any, bias: Any) -> Any:
    """Return ones for a bias without a weight, whose derivatives fail or are wrong in torch."""
    return torch.ones_like(bias) if weight is None and bias is not None else weight


@tried(nn.layer_norm, repeatable=False)
def layer_norm(x: Any, shape: Any, weight: Any, bias: Any, eps: float) -> Any:
    shape = (shape,) if isinstance(shape, int) else shape
    return torch.layer_norm(x, shape, _paired(weight, bias), bias, eps)


@tried(nn.group_norm)
def group_norm(x: Any, groups: int, weight: Any, bias: Any, eps: float) -> Any:
    if groups < 1:
        return NotImplemented
    return torch.group_norm(x, groups, _paired(weight, bias), bias, eps)


def _tracking(kernel: Kernel) -> Kernel:
    def call(x: Any, mean: Any, var: Any, weight: Any, bias: Any, *options: Any) -> Any:
        if (mean is None) != (var is None) or not (options[-1] > 0 and x.numel()):
            return NotImplemented
        if mode.recomputing and mean is not None:
            mean, var = mean.clone(), var.clone()
        return kernel(x, mean, var, _paired(weight, bias), bias, *options)

    return call


tried(nn.batch_norm, repeatable=False)(_tracking(functional.batch_norm))
tried(nn.instance_norm, repeatable=False)(_tracking(functional.instance_norm))


@overrides(nn.embedding)
def embedding(
    indices: Any, weight: Any, padding: Any, max_norm: Any, order: float, by_use: bool, sparse: bool
) -> Any:
    if sparse or not (isinstance(indices, Tensor) and isinstance(weight, Tensor)):
        return NotImplemented
    if indices.dtype not in (torch.int64, torch.int32):
        return NotImplemented
    try:
        if padding is None and max_norm is None:
            return torch.embedding(weight, indices, -1, by_use)
        return functional.embedding(indices, weight, padding, max_norm, order, by_use)
    except (*REFUSALS, AssertionError):
        return NotImplemented


@overrides(nn.embedding_bag)
def embedding_bag(
    indices: Any,
    weight: Any,
    offsets: Any,
    max_norm: Any,
    order: float,
    by_use: bool,
    how: str,
    sparse: bool,
    *rest: Any,
) -> Any:
    # torch's CPU kernel scales by the frequency of the wrong index.
    if (
        sparse
        or by_use
        or mode.on
        or not isinstance(indices, Tensor)
        or indices.is_floating_point()
    ):
        return NotImplemented
    try:
        return functional.embedding_bag(
            indices, weight, offsets, max_norm, order, False, how, False, *rest
        )
    except (*REFUSALS, AssertionError):
        return NotImplemented


@overrides(nn.one_hot)
def one_hot(indices: Any, classes: int) -> Any:
    if isinstance(indices, Tensor) and indices.dtype == torch.int64:
        try:
            return _kernels.one_hot(indices, classes)
        except REFUSALS:
            pass
    return NotImplemented


@tried(nn.scaled_dot_product_attention, repeatable=False)
def attention(
    query: Any, key: Any, value: Any, mask: Any, p: float, causal: bool, scale: Any, grouped: bool
) -> Any:
    # torch's fused kernel checks neither the lengths nor the mask.
    if key.shape[-2] != value.shape[-2] or not 0 <= p <= 1 or not query.numel():
        return NotImplemented
    if mask is not None:
        if causal or not (mask.is_floating_point() or mask.dtype == torch.bool):
            return NotImplemented
        mask = mask.to(query.dtype) if mask.is_floating_point() else mask
        mask = mask if mask.ndim > 1 else mask.reshape(1, -1)
    return functional.scaled_dot_product_attention(
        query, key, value, mask, p, causal, scale=scale, enable_gqa=grouped
    )
