"""Paddle's kernels for convolving, pooling, padding and resizing images."""

from __future__ import annotations

import math
from typing import Any

import paddle
from paddle import Tensor, _C_ops, float32
from paddle.nn import functional

from compat._grad.higher_order import mode
from compat._ops import nn
from compat._ops.nn import correlation, pools, resizing
from compat._ops.nn.layers import with_bias

from ..dtypes import FLOATS
from ..tracing import is_tracing
from . import overrides
from ._fusing import (
    SHORT_SUM,
    is_fusable,
    is_on_cpu,
    largest,
    least,
    matches,
    needs_gradient,
    parameter_dtype,
    values_of,
)

_LOWEST = -3.4e38  # a maximum starts from the lowest float32, whatever the dtype


def _pair(value: Any, lowest: int) -> list[int] | None:
    if type(value) is int:
        return [value, value] if value >= lowest else None
    if type(value) is tuple and len(value) == 2 and type(value[0]) is type(value[1]) is int:
        return [*value] if min(value) >= lowest else None
    return None


@overrides(nn.conv2d)
def conv2d(
    x: Any, weight: Any, bias: Any, stride: Any, padding: Any, dilation: Any, groups: int
) -> Any:
    """The usual case. The rest reaches the same kernel, or a depthwise one, after the checks."""
    if groups != 1 or not (is_fusable(x) and isinstance(weight, Tensor)):
        return NotImplemented
    shape, kernel, dtype = x.shape, weight.shape, parameter_dtype(x)
    steps, margins, spacing = _pair(stride, 1), _pair(padding, 0), _pair(dilation, 1)
    if not (steps and margins and spacing and len(shape) == len(kernel) == 4 and min(kernel)):
        return NotImplemented
    if shape[1] != kernel[1] or not matches(weight, x, kernel, dtype):
        return NotImplemented
    if bias is not None and not matches(bias, x, kernel[:1], dtype):
        return NotImplemented
    for i in (0, 1):
        if shape[i + 2] + 2 * margins[i] <= spacing[i] * (kernel[i + 2] - 1):
            return NotImplemented
    result = _C_ops.conv2d(x, weight, steps, margins, "EXPLICIT", spacing, 1, "NCHW")
    return result if bias is None else with_bias(result, _C_ops.reshape(bias, [-1, 1, 1]))


@overrides(correlation.correlate)
def correlate(x: Any, weight: Any, stride: Any, padding: Any, dilation: Any, groups: int) -> Any:
    if not is_fusable(x) or x.ndim != 5:
        return NotImplemented
    return functional.conv3d(x, weight, None, list(stride), list(padding), list(dilation), groups)


@overrides(correlation.correlate_transposed)
def correlate_transposed(
    x: Any, weight: Any, stride: Any, padding: Any, extra: Any, dilation: Any, groups: int
) -> Any:
    if not is_fusable(x) or [i for i in range(len(extra)) if extra[i] >= stride[i]]:
        return NotImplemented
    if x.ndim == 3:
        geometry = (1, *stride), (0, *padding), (0, *extra), (1, *dilation)
        return correlate_transposed(x.unsqueeze(2), weight.unsqueeze(2), *geometry, groups).squeeze(
            2
        )
    kernel = _C_ops.conv2d_transpose if x.ndim == 4 else _C_ops.conv3d_transpose
    return kernel(x, weight, stride, padding, extra, [], "EXPLICIT", groups, dilation, "NCHW")


def _pooled(x: Any, pool: pools.Geometry, kind: str, exclusive: bool = True) -> Any:
    rank = len(pool.size)
    if rank == 1:
        flat = pools.Geometry(
            (1, *pool.size),
            (1, *pool.counts),
            (1, *pool.kernel),
            (1, *pool.stride),
            (0, *pool.padding),
            (1, 1),
        )
        return paddle.squeeze(_pooled(paddle.unsqueeze(x, 2), flat, kind, exclusive), 2)
    geometry = list(pool.kernel), list(pool.stride), list(pool.padding)
    ceil = _overhangs(pool)
    if not is_tracing():
        kernel, layout = (_C_ops.pool2d, "NCHW") if rank == 2 else (_C_ops.pool3d, "NCDHW")
        return kernel(x, *geometry, ceil, exclusive, layout, kind, False, False, "EXPLICIT")
    if kind == "max":
        wrapper = functional.max_pool2d if rank == 2 else functional.max_pool3d
        return wrapper(x, *geometry, ceil_mode=ceil)
    average = functional.avg_pool2d if rank == 2 else functional.avg_pool3d
    return average(x, *geometry, ceil_mode=ceil, exclusive=exclusive)


def _overhangs(pool: pools.Geometry) -> bool:
    """Whether some last window reaches past the padding."""
    return list(pool.counts) != _counts(pool, 0)


def _counts(pool: pools.Geometry, ceil: int) -> list[int]:
    """Return how many windows Paddle finds. Rounding up, it keeps one that is all padding."""
    return [
        (pool.size[i] + 2 * pool.padding[i] - pool.kernel[i] + ceil * (pool.stride[i] - 1))
        // pool.stride[i]
        + 1
        for i in range(len(pool.size))
    ]


def _can_pool(x: Any, pool: pools.Geometry) -> bool:
    if not isinstance(x, (Tensor, paddle.pir.Value)) or mode.on or 0 in x.shape:
        return False
    if max(pool.dilation) > 1 or list(pool.counts) not in (_counts(pool, 0), _counts(pool, 1)):
        return False
    return x.dtype in FLOATS or is_fusable(x)


@overrides(pools.max_pool)
def max_pool(x: Any, pool: pools.Geometry) -> Any:
    if not _can_pool(x, pool):
        return NotImplemented
    # Paddle drops NaN, and gives the lowest float32 for a window that is below it.
    if not is_tracing() and is_on_cpu(x):
        return _pooled(x, pool, "max") if least(values_of(x)) > _LOWEST else NotImplemented
    if x.dtype in (paddle.float64,):
        return NotImplemented
    ranks = paddle.cast(paddle.isnan(x), x.dtype) * 2 + paddle.cast(x > -math.inf, x.dtype)
    rank, maxima = _pooled(ranks.detach(), pool, "max"), _pooled(x, pool, "max")
    lowest = paddle.full_like(rank, -math.inf)
    # A constant NaN cannot be read back from jit.save.
    return paddle.where(rank > 1, lowest - lowest, paddle.where(rank < 1, lowest, maxima))


@overrides(pools.average_pool)
def average_pool(x: Any, pool: pools.Geometry, with_padding: bool, divisor: Any) -> Any:
    counts_padding = with_padding and max(pool.padding) > 0
    if divisor is not None or not _can_pool(x, pool) or (counts_padding and _overhangs(pool)):
        return NotImplemented
    if x.dtype in (paddle.float64,):  # the gradient would be scaled in float32
        return NotImplemented
    if [i for i in range(len(pool.size)) if pool.kernel[i] > pool.size[i]]:
        return NotImplemented
    return _pooled(x, pool, "avg", not counts_padding)


@overrides(pools.adaptive_means)
def adaptive_means(x: Any, counts: Any) -> Any:
    if not is_fusable(x) or x.ndim != 4 or x.dtype is paddle.float64 or 0 in counts:
        return NotImplemented
    height, width = x.shape[2:]
    # Paddle finds the windows in float32, and on the CPU adds each up term by term.
    if max(height * counts[0], width * counts[1]) > 2**20:
        return NotImplemented
    if is_on_cpu(x) and height * width > SHORT_SUM * counts[0] * counts[1]:
        return NotImplemented
    return _C_ops.pool2d(
        x, counts, [1, 1], [0, 0], False, True, "NCHW", "avg", False, True, "EXPLICIT"
    )


@overrides(nn.pad)
def pad(x: Any, widths: Any, how: str, value: Any) -> Any:
    """Images and volumes. The rest is a join, or a lookup along one axis."""
    if how not in ("reflect", "replicate") or value or not is_fusable(x):
        return NotImplemented
    rank = x.ndim - 2
    if not 1 <= rank <= 3 or type(widths) not in (tuple, list) or len(widths) != 2 * rank:
        return NotImplemented
    for i, width in enumerate(widths):
        if type(width) is not int or not 0 <= width < x.shape[-1 - i // 2]:
            return NotImplemented
    volume = _C_ops.reshape(x, [*x.shape[:2], *[1] * (3 - rank), *x.shape[2:]])
    padded = _C_ops.pad3d(volume, [*widths, *[0, 0] * (3 - rank)], how, 0.0, "NCDHW")
    return _C_ops.reshape(padded, [*x.shape[:2], *padded.shape[-rank:]])


@overrides(resizing.resize)
def resize(x: Any, size: Any, factors: Any, how: str, align_corners: bool, antialias: bool) -> Any:
    if antialias or not is_fusable(x) or x.ndim != 4:
        return NotImplemented
    old = x.shape[2:]
    if list(size) == old or (factors and [old[i] * factors[i] for i in (0, 1)] != list(size)):
        return NotImplemented
    # Paddle rounds coordinates in its own way, which matters to "nearest" unless they are exact.
    is_exact = all([size[i] % old[i] == 0 and (size[i] // old[i]).bit_count() == 1 for i in (0, 1)])
    if how == "nearest" and is_exact:
        return functional.interpolate(x, list(size), mode="nearest")
    if how == "bilinear" and x.dtype is float32 and min(size) > 1:
        if is_on_cpu(x) and not math.isfinite(largest(values := values_of(x)) - least(values)):
            return NotImplemented
        return functional.interpolate(x, list(size), mode=how, align_corners=align_corners)
    return NotImplemented


@overrides(nn.grid_sample)
def grid_sample(x: Any, grid: Any, how: str, padding_mode: str, align_corners: Any) -> Any:
    """The usual case, for finite values on the CPU and a grid that takes no gradient."""
    if (how, padding_mode) != ("bilinear", "zeros") or align_corners is None:
        return NotImplemented
    if not (is_fusable(x) and is_fusable(grid) and is_on_cpu(x) and x.ndim == grid.ndim == 4):
        return NotImplemented
    if not matches(grid, x, [x.shape[0], *grid.shape[1:3], 2]) or min(x.shape[2:]) < 2:
        return NotImplemented
    if needs_gradient(grid) or not largest(abs(values_of(grid))) < 1e4:
        return NotImplemented
    if not math.isfinite(largest(values := values_of(x)) - least(values)):
        return NotImplemented
    return _C_ops.grid_sample(x, grid.detach(), how, padding_mode, bool(align_corners))
