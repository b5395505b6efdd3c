"""Paddle's kernels for pooling."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import paddle
from paddle import Tensor, _C_ops, float16, float64, int32, int64
from paddle.nn import functional

from compat._grad.higher_order import HigherOrder, mode
from compat._ops import nn
from compat._ops.nn import pools, unpooling

from ..dtypes import FLOATS
from ..grad import detach
from ..tracing import is_tracing
from . import overrides
from ._fusing import (
    SHORT_SUM,
    is_fusable,
    is_on_cpu,
    least,
    per_axis,
    values_of,
)

_LOWEST = -3.4e38  # a maximum starts from the lowest float32, whatever the dtype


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


def _has_plain_maxima(x: Any) -> bool:
    """Paddle drops NaN, and gives the lowest float32 for a window that is below it."""
    return is_on_cpu(x) and bool(least(values_of(x)) > _LOWEST)


@overrides(pools.max_pool)
def max_pool(x: Any, pool: pools.Geometry) -> Any:
    if not _can_pool(x, pool):
        return NotImplemented
    if not is_tracing() and is_on_cpu(x):
        return _pooled(x, pool, "max") if _has_plain_maxima(x) else NotImplemented
    if x.dtype in (float64,):
        return NotImplemented
    if x.dtype in (float16,):  # in which the start is infinite already
        maxima = _pooled(x, pool, "max")
    else:  # only the start overflows when it is doubled
        maxima = paddle.scale(_pooled(paddle.scale(x, 0.5), pool, "max"), 2.0)
    zeros_or_nan = paddle.clip(detach(x), 0.0, 0.0)
    return paddle.add(maxima, _pooled(zeros_or_nan, pool, "avg"))


def _on_images(kernel: Callable[..., Any], x: Any, rank: int, *options: Any) -> Any:
    """Call a kernel that needs a batch and at least two axes. It may return several tensors."""
    shape = x.shape
    if rank > 1 and len(shape) == rank + 2:
        return kernel(x, *options)
    found = kernel(
        _C_ops.reshape(x, [-1, shape[-rank - 1], *[1] * (rank == 1), *shape[-rank:]]), *options
    )
    if isinstance(found, Tensor):
        return _C_ops.reshape(found, [*shape[:-rank], *found.shape[-rank:]])
    return tuple([_C_ops.reshape(y, [*shape[:-rank], *y.shape[-rank:]]) for y in found])


def _maxima(x: Any, sizes: Any, stride: Any, padding: Any, adaptive: bool, indexed: bool) -> Any:
    kernel = _C_ops.max_pool2d_with_index if len(sizes) == 2 else _C_ops.max_pool3d_with_index
    values, indices = kernel(x, sizes, stride, padding, False, adaptive, False)
    return (values, _C_ops.cast(indices.detach(), int64)) if indexed else values


@overrides(pools.sliding_maxima)
def sliding_maxima(x: Any, pool: pools.Geometry) -> Any:
    if mode.on and isinstance(x, Tensor):  # the kernel only finds them, and a lookup reads them
        with HigherOrder(False):
            found = sliding_maxima(x.detach(), pool)
        if found is NotImplemented:
            return found
        flat, places = [_C_ops.reshape(y, [*x.shape[:2], -1]) for y in (x, found[1])]
        return _C_ops.reshape(_C_ops.take_along_axis(flat, places, 2), found[1].shape), found[1]
    if not (is_fusable(x) and _can_pool(x, pool)) or _overhangs(pool) or not _has_plain_maxima(x):
        return NotImplemented
    rank = len(pool.size)
    kernel, stride, padding = pool.kernel, pool.stride, pool.padding
    if rank == 1:
        kernel, stride, padding = (1, *kernel), (1, *stride), (0, *padding)
    return _on_images(_maxima, x, rank, kernel, stride, padding, False, True)


@overrides(pools.average_pool)
def average_pool(x: Any, pool: pools.Geometry, with_padding: bool, divisor: Any) -> Any:
    counts_padding = with_padding and max(pool.padding) > 0
    if divisor is not None or not _can_pool(x, pool) or (counts_padding and _overhangs(pool)):
        return NotImplemented
    if x.dtype in (float64,):  # the gradient would be scaled in float32
        return NotImplemented
    if [i for i in range(len(pool.size)) if pool.kernel[i] > pool.size[i]]:
        return NotImplemented
    return _pooled(x, pool, "avg", not counts_padding)


def _adaptive_counts(rank: int, x: Any, output_size: Any) -> list[int] | None:
    """Return how many windows each axis has, for at least two axes, if a kernel can find them."""
    counts = per_axis(output_size, rank, 1)
    if not (counts and is_fusable(x)):
        return None
    shape = x.shape
    if not 1 <= len(shape) - rank <= 2 or max(shape[-rank:]) * max(counts) > 2**20:
        return None  # Paddle finds the windows in float32
    return counts if rank > 1 else [1, *counts]


def adaptive_means(rank: int, x: Any, output_size: Any) -> Any:
    counts = _adaptive_counts(rank, x, output_size)
    if not counts or x.dtype is float64:
        return NotImplemented
    # The CPU adds each window up term by term.
    if is_on_cpu(x) and math.prod(x.shape[-rank:]) > SHORT_SUM * math.prod(counts):
        return NotImplemented
    kernel, layout = (_C_ops.pool2d, "NCHW") if rank < 3 else (_C_ops.pool3d, "NCDHW")
    unused = [1] * len(counts), [0] * len(counts), False, True
    return _on_images(kernel, x, rank, counts, *unused, layout, "avg", False, True, "EXPLICIT")


def adaptive_maxima(rank: int, x: Any, output_size: Any, return_indices: bool) -> Any:
    counts = _adaptive_counts(rank, x, output_size)
    if not counts:
        return NotImplemented
    if _has_plain_maxima(x):
        unused = [1] * len(counts), [0] * len(counts)
        return _on_images(_maxima, x, rank, counts, *unused, True, return_indices)
    pairs = list(zip(x.shape[-rank:], counts[-rank:], strict=True))
    if return_indices or any([size % count for size, count in pairs]):
        return NotImplemented
    plain = (nn.max_pool1d, nn.max_pool2d, nn.max_pool3d)[rank - 1]
    return plain(x, [size // count for size, count in pairs])


for _rank in (1, 2, 3):
    overrides(getattr(nn, f"adaptive_avg_pool{_rank}d"))(partial(adaptive_means, _rank))
    overrides(getattr(nn, f"adaptive_max_pool{_rank}d"))(partial(adaptive_maxima, _rank))
overrides(pools.adaptive_means)(lambda x, counts: adaptive_means(len(counts), x, counts))


@overrides(unpooling.unpooled)
def unpooled(x: Any, indices: Any, size: Any) -> Any:
    if not (is_fusable(x) and is_on_cpu(x) and is_on_cpu(indices) and 0 < math.prod(size) < 2**31):
        return NotImplemented
    places = _C_ops.cast(indices, int32)
    if len(size) == 3:
        return _C_ops.unpool3d(x, places, [1] * 3, [1] * 3, [0] * 3, size, "NCDHW")
    if len(size) == 2:
        return _C_ops.unpool(x, places, [1, 1], [1, 1], [0, 0], size, "NCHW")
    rows = _C_ops.unsqueeze(x, [2]), _C_ops.unsqueeze(places, [2])
    return _C_ops.squeeze(_C_ops.unpool(*rows, [1, 1], [1, 1], [0, 0], [1, *size], "NCHW"), [2])
