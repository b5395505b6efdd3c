"""The kernels below torch's layers, which custom autograd functions and exporters call directly."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from compat._dtypes import HALVES, dtype_name
from compat._grad.flags import detach
from compat._ops import algebra, nn, reductions, shapes
from compat._ops.checks import as_shape, count_of
from compat._ops.datatypes import astype
from compat._ops.promotion import constant
from compat._typing import DType, ShapeLike, Tensor
from compat.torch._promotion import computed
from compat.torch._table import export

Normalized = tuple[Tensor, Tensor, Tensor]
"""The result, the mean, and one over the standard deviation."""

_INTERPOLATIONS = ("bilinear", "nearest", "bicubic")
_PADDINGS = ("zeros", "border", "reflection")


def _statistics(
    x: Tensor, axes: Sequence[int], eps: float, weight: Tensor | None, keepdims: bool = False
) -> tuple[Tensor, Tensor]:
    dtype, axes = (x if weight is None else weight).dtype, tuple(axes)
    x = astype(x, "float32") if dtype_name(x.dtype) in HALVES else x
    if 0 in x.shape:
        mean = reductions.sum(x, axis=axes, keepdims=keepdims)
        variance = mean + math.nan
    else:
        mean = reductions.mean(x, axis=axes, keepdims=keepdims)
        variance = reductions.var(x, axis=axes, keepdims=keepdims)
    return astype(mean, dtype), astype(algebra.rsqrt(variance + eps), dtype)


@export()
def native_layer_norm(
    input: Tensor,
    normalized_shape: ShapeLike,
    weight: Tensor | None,
    bias: Tensor | None,
    eps: float,
) -> Normalized:
    """As `layer_norm`, with the statistics."""
    result = nn.layer_norm(input, normalized_shape, weight, bias, eps)
    axes = range(-len(as_shape(normalized_shape)), 0)
    return result, *_statistics(detach(input), axes, eps, weight, keepdims=True)


@export()
def native_group_norm(
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    N: int,
    C: int,
    HxW: int,
    group: int,
    eps: float,
) -> Normalized:
    """As `group_norm` of `N` samples with `C` channels of `HxW` elements, with the statistics."""
    if count_of(input.shape) != N * C * HxW:
        raise ValueError(f"the shape {tuple(input.shape)} does not hold {N} x {C} x {HxW} elements")
    result = nn.group_norm(shapes.reshape(input, (N, C, HxW)), group, weight, bias, eps)
    groups = shapes.reshape(input, (N, group, C // group * HxW))
    return shapes.reshape(result, input.shape), *_statistics(groups, [2], eps, weight)


@export()
def native_batch_norm(
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
) -> Normalized:
    """As `batch_norm`, with the statistics of the batch. They are empty unless `training`."""
    result = nn.batch_norm(input, running_mean, running_var, weight, bias, training, momentum, eps)
    if not training:
        like = input if weight is None else weight
        return result, constant(like, 0, (0,)), constant(like, 0, (0,))
    return result, *_statistics(detach(input), [0, *range(2, input.ndim)], eps, weight)


@export("grid_sampler_2d", "grid_sampler_3d")
def grid_sampler(
    input: Tensor, grid: Tensor, interpolation_mode: int, padding_mode: int, align_corners: bool
) -> Tensor:
    """As `grid_sample`, with the modes by their numbers."""
    if interpolation_mode not in range(3) or padding_mode not in range(3):
        raise ValueError(f"each mode is 0, 1 or 2, not {interpolation_mode} and {padding_mode}")
    modes: Any = _INTERPOLATIONS[interpolation_mode], _PADDINGS[padding_mode]
    return nn.grid_sample(input, grid, modes[0], modes[1], bool(align_corners))


@export()
def _softmax_backward_data(
    grad_output: Tensor, output: Tensor, dim: int, input_dtype: DType
) -> Tensor:
    """Return the gradient for the input of a `softmax`, from its output."""

    def gradient(g: Tensor, y: Tensor) -> Tensor:
        return y * (g - reductions.sum(g * y, axis=dim, keepdims=True))

    return astype(computed(gradient, grad_output, output), input_dtype, copy=False)
