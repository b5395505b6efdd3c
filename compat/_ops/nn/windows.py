"""Sliding windows as tables of indices, on which pooling, resizing and folding are built.

The *taps* of an axis are an int64 tensor of shape (windows, taps): the positions that each window
reads along that axis.
"""

from __future__ import annotations

from collections.abc import Sequence

from compat._ops import reductions
from compat._ops.checks import count_of
from compat._ops.creation import positions
from compat._ops.elementwise import multiply
from compat._ops.indexing import take
from compat._ops.padding import pad
from compat._ops.selection import where
from compat._ops.shapes import expand_dims, reshape
from compat._typing import Shape, Tensor


def window_count(
    size: int, kernel: int, stride: int, padding: int, dilation: int, ceil_mode: bool = False
) -> int:
    """Return how many windows an axis holds. `ceil_mode` adds one that only begins inside it."""
    room = size + 2 * padding - dilation * (kernel - 1) - 1
    count = room // stride + 1
    return count + int(ceil_mode and room % stride != 0 and count * stride < size + padding)


def window_counts(
    size: Shape,
    kernel: Shape,
    stride: Shape,
    padding: Shape,
    dilation: Shape,
    ceil_mode: bool = False,
) -> Shape:
    counts = [
        window_count(size[i], kernel[i], stride[i], padding[i], dilation[i], ceil_mode)
        for i in range(len(size))
    ]
    if min(counts) < 1:
        raise ValueError(f"a kernel of {kernel} does not fit into {size}, padded by {padding}")
    return tuple(counts)


def sliding_taps(x: Tensor, count: int, kernel: int, stride: int, dilation: int) -> Tensor:
    return expand_dims(positions(x, count) * stride, 1) + positions(x, kernel) * dilation


def flat_taps(taps: Sequence[Tensor], size: Shape) -> Tensor:
    """Join the taps of several axes into those of the flattened image. Leading axes are kept."""
    flat = taps[0]
    for axis in range(1, len(size)):
        grid = expand_dims(flat * size[axis], (-3, -1)) + expand_dims(taps[axis], (-4, -2))
        flat = reshape(
            grid, (*grid.shape[:-4], count_of(grid.shape[-4:-2]), count_of(grid.shape[-2:]))
        )
    return flat


def window_sums(
    x: Tensor,
    axis: int,
    taps: Tensor,
    inside: Tensor | None = None,
    weights: Tensor | None = None,
) -> Tensor:
    """Return the weighted sum of each window along `axis`, over the taps that are `inside`."""
    if inside is not None:
        # They read an added zero, since a weight of zero would not silence an infinity.
        taps = where(inside, taps, x.shape[axis])
        x = pad(x, [(0, int(i == axis)) for i in range(x.ndim)])
    values = take(x, taps, axis=axis)
    if weights is not None:
        values = multiply(values, along(weights, axis + 1, values.ndim))
    return reductions.sum(values, axis=axis + 1)


def along(values: Tensor, axis: int, ndim: int) -> Tensor:
    """Return `values`, shaped so that its last axis broadcasts along `axis` of `ndim` axes."""
    return reshape(values, (*values.shape, *[1] * (ndim - axis - 1)))
