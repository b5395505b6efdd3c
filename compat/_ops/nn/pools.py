"""Pooling of any rank: which windows there are, and their maxima and means."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from compat._dtypes import FLOAT
from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.arithmetic import floor_divide
from compat._ops.checks import as_ints, count_of
from compat._ops.copying import positive
from compat._ops.creation import positions
from compat._ops.elementwise import add, divide, isnan, maximum, minimum, multiply
from compat._ops.indexing import take, take_along_axis
from compat._ops.logic import logical_and
from compat._ops.nn.checks import dtype_name, image_size, per_axis, rounded, widened
from compat._ops.nn.windows import along, flat_taps, sliding_taps, window_counts, window_sums
from compat._ops.promotion import category_of, constant
from compat._ops.selection import clip, where
from compat._ops.shapes import expand_dims, reshape
from compat._registry.overrides import overridable
from compat._typing import Shape, ShapeLike, Tensor


class Geometry(NamedTuple):
    """The checked windows of a pooling call, with an entry for each axis of the image."""

    size: Shape
    counts: Shape
    kernel: Shape
    stride: Shape
    padding: Shape
    dilation: Shape


def geometry_of(
    size: Shape,
    kernel_size: ShapeLike,
    stride: ShapeLike | None,
    padding: ShapeLike,
    dilation: ShapeLike,
    ceil_mode: bool,
) -> Geometry:
    rank = len(size)
    kernel = per_axis("kernel_size", kernel_size, rank, 1)
    steps = kernel if stride is None or not as_ints(stride) else per_axis("stride", stride, rank, 1)
    margins, spacing = (
        per_axis("padding", padding, rank, 0),
        per_axis("dilation", dilation, rank, 1),
    )
    if [i for i in range(rank) if 2 * margins[i] > kernel[i]]:
        raise ValueError(f"padding {margins} must be at most half the kernel {kernel}")
    counts = window_counts(size, kernel, steps, margins, spacing, ceil_mode)
    return Geometry(size, counts, kernel, steps, margins, spacing)


def _taps(x: Tensor, pool: Geometry, i: int) -> tuple[Tensor, Tensor]:
    """Return the taps of axis `i`, and which of them are inside the image."""
    padded = sliding_taps(x, pool.counts[i], pool.kernel[i], pool.stride[i], pool.dilation[i])
    taps = padded - pool.padding[i]
    return taps, logical_and(taps >= 0, taps < pool.size[i])


def maxima(x: Tensor, taps: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """Return each window's largest value and its flat position: the first, or the last NaN.

    The taps lie inside the image. They may differ by sample and channel, as two leading axes.
    """
    size = image_size(x, len(taps))
    shape = (*x.shape[:2], *[axis.shape[-2] for axis in taps])
    flat, sources = reshape(x, (*x.shape[:2], count_of(size))), flat_taps(taps, size)
    windows, width = sources.shape[-2:]
    if sources.ndim == 2:
        values = take(detach(flat), sources, axis=2)
    else:
        listed = take_along_axis(detach(flat), reshape(sources, (*x.shape[:2], windows * width)))
        values = reshape(listed, sources.shape)
    best = reductions.argmax(values, axis=3)
    if category_of(x) == FLOAT:
        last_nan = reductions.max(where(isnan(values), positions(x, width), 0), axis=3)
        best = maximum(best, last_nan)
    best = best + positions(x, windows) * width
    sources = reshape(sources, (*sources.shape[:-2], windows * width))
    indices = take(sources, best) if sources.ndim == 1 else take_along_axis(sources, best)
    return reshape(take_along_axis(flat, indices), shape), reshape(indices, shape)


@overridable
def sliding_maxima(x: Tensor, pool: Geometry) -> tuple[Tensor, Tensor]:
    taps, occupied = [], []
    for i, size in enumerate(pool.size):
        places, inside = _taps(x, pool, i)
        # A tap in the padding repeats the nearest that is inside, which changes no maximum.
        first = reductions.min(where(places >= 0, places, size), axis=1, keepdims=True)
        last = reductions.max(where(places < size, places, 0), axis=1, keepdims=True)
        taps.append(clip(minimum(maximum(places, first), last), 0, size - 1))
        if size < pool.dilation[i]:  # a window may step over the whole axis
            occupied.append(along(reductions.any(inside, axis=1), i + 2, x.ndim))
    values, indices = maxima(x, taps)
    for mask in occupied:
        values = where(mask, values, -math.inf)
    return values, indices


@overridable
def max_pool(x: Tensor, pool: Geometry) -> Tensor:
    return sliding_maxima(x, pool)[0]


@overridable
def average_pool(x: Tensor, pool: Geometry, with_padding: bool, divisor: int | None) -> Tensor:
    dtype, (x,) = widened("average pooling", x)
    for i, size in enumerate(pool.size):
        taps, inside = _taps(x, pool, i)
        reach = (pool.counts[i] - 1) * pool.stride[i] + pool.kernel[i]
        x = window_sums(x, i + 2, taps, inside if pool.padding[i] or reach > size else None)
        if divisor is None:
            counted = taps < size + pool.padding[i] if with_padding else inside
            x = _per_member(x, counted, i + 2)
    return rounded(x if divisor is None else divide(x, divisor), dtype)


def _per_member(sums: Tensor, counted: Tensor, axis: int) -> Tensor:
    members = reductions.sum(rounded(counted, dtype_name(sums)), axis=1)
    return divide(sums, along(members, axis, sums.ndim))


def adaptive_sizes(x: Tensor, output_size: int | Sequence[int | None] | None) -> Shape:
    """Return the checked size of the result. A `None` keeps the size of its axis."""
    size = image_size(x, x.ndim - 2)
    if output_size is None:
        return size
    if isinstance(output_size, (tuple, list)) and len(output_size) == len(size):
        output_size = [old if new is None else new for old, new in zip(size, output_size)]
    return per_axis("output_size", output_size, len(size), 0)  # type: ignore[arg-type]


def _adaptive_taps(x: Tensor, size: int, count: int) -> tuple[Tensor, Tensor]:
    """Return the taps of `count` windows that cover an axis evenly, and where each window ends."""
    scaled = expand_dims(positions(x, count) * size, 1)
    starts = floor_divide(scaled, count or 1)
    ends = floor_divide(scaled + (size + count - 1), count or 1)
    return starts + positions(x, min(size // (count or 1) + 2, size)), ends


def adaptive_maxima(x: Tensor, counts: Shape) -> tuple[Tensor, Tensor]:
    windows = [_adaptive_taps(x, *pair) for pair in zip(image_size(x, len(counts)), counts)]
    return maxima(x, [minimum(taps, ends - 1) for taps, ends in windows])


@overridable
def adaptive_means(x: Tensor, counts: Shape) -> Tensor:
    dtype, (result,) = widened("average pooling", x)
    size = image_size(x, len(counts))
    if counts == (1,) * len(counts):
        return rounded(reductions.mean(result, axis=tuple(range(2, x.ndim)), keepdims=True), dtype)
    for axis, (old, new) in enumerate(zip(size, counts), 2):
        if new and old % new:
            taps, ends = _adaptive_taps(x, old, new)
            result = _per_member(window_sums(result, axis, taps, taps < ends), taps < ends, axis)
        elif not new:
            result = take(result, positions(x, 0), axis=axis)
        elif new != old:
            shape = (*result.shape[:axis], new, old // new, *result.shape[axis + 1 :])
            result = reductions.mean(reshape(result, shape), axis=axis + 1)
    return positive(x) if result is x else rounded(result, dtype)


def fractional_taps(offsets: Tensor, size: int, count: int, kernel: int) -> Tensor:
    """Return windows at pseudo-random steps, given a number in [0, 1) for each channel."""
    last, offsets = size - kernel, expand_dims(offsets, 2)
    numbers = positions(offsets, count)
    step = divide(constant(offsets, last), constant(offsets, max(count - 1, 1)))
    places = multiply(add(offsets, rounded(numbers, dtype_name(offsets))), step)
    starts = rounded(places, "int64") - rounded(multiply(offsets, step), "int64")
    starts = where(numbers < count - 1, clip(starts, 0, last), last)
    return expand_dims(starts, 3) + positions(offsets, kernel)
