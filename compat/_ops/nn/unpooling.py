"""Putting the results of max pooling back where they came from."""

from __future__ import annotations

from collections.abc import Sequence

from compat._ops.checks import as_ints, count_of
from compat._ops.indexing import as_indices, overwritten, require_in_range
from compat._ops.nn.checks import (
    batched,
    image_size,
    known_shape,
    per_axis,
    require_shape,
    unbatched,
)
from compat._ops.promotion import constant
from compat._ops.shapes import reshape
from compat._registry.dispatch import adapter_of
from compat._registry.overrides import overridable
from compat._typing import Shape, ShapeLike, Tensor


def _max_unpool(
    rank: int,
    input: Tensor,
    indices: Tensor,
    kernel_size: ShapeLike,
    stride: ShapeLike | None,
    padding: ShapeLike,
    output_size: Sequence[int] | None,
) -> Tensor:
    function = f"max_unpool{rank}d"
    indices = as_indices(adapter_of(input), function, indices)
    require_shape(input.shape, indices=indices)
    x = batched(function, input, rank)
    kernel, margins = (
        per_axis("kernel_size", kernel_size, rank, 1),
        per_axis("padding", padding, rank, 0),
    )
    steps = kernel if stride is None else per_axis("stride", stride, rank, 1)
    pooled = image_size(x, rank)
    usual = tuple([(pooled[i] - 1) * steps[i] + kernel[i] - 2 * margins[i] for i in range(rank)])
    given = usual if output_size is None else as_ints(output_size)
    size = given[-rank:]
    if len(given) not in (rank, rank + 2) or [
        i for i in range(rank) if size[i] < 0 or not -steps[i] < size[i] - usual[i] < steps[i]
    ]:
        raise ValueError(f"output_size must be within a stride of {usual}, not {given}")
    require_in_range(indices, 0, count_of(size))
    return unbatched(input, unpooled(x, batched(function, indices, rank), size))


@overridable
def unpooled(x: Tensor, indices: Tensor, size: Shape) -> Tensor:
    """The checked core: a batch of images of `size`, with `x` at the flat `indices`."""
    flat = (*x.shape[:2], count_of(x.shape[2:]))
    blank = constant(x, 0, (*known_shape(x)[:2], count_of(size)))
    result = overwritten(blank, reshape(indices, flat), reshape(x, flat))
    return reshape(result, (*x.shape[:2], *size))


@overridable
def max_unpool1d(
    input: Tensor,
    indices: Tensor,
    kernel_size: ShapeLike,
    stride: ShapeLike | None = None,
    padding: ShapeLike = 0,
    output_size: Sequence[int] | None = None,
) -> Tensor:
    """Return zeros with `input` at the `indices` that `max_pool1d` gave."""
    return _max_unpool(1, input, indices, kernel_size, stride, padding, output_size)


@overridable
def max_unpool2d(
    input: Tensor,
    indices: Tensor,
    kernel_size: ShapeLike,
    stride: ShapeLike | None = None,
    padding: ShapeLike = 0,
    output_size: Sequence[int] | None = None,
) -> Tensor:
    """Return zeros with `input` at the `indices` that `max_pool2d` gave."""
    return _max_unpool(2, input, indices, kernel_size, stride, padding, output_size)


@overridable
def max_unpool3d(
    input: Tensor,
    indices: Tensor,
    kernel_size: ShapeLike,
    stride: ShapeLike | None = None,
    padding: ShapeLike = 0,
    output_size: Sequence[int] | None = None,
) -> Tensor:
    """Return zeros with `input` at the `indices` that `max_pool3d` gave."""
    return _max_unpool(3, input, indices, kernel_size, stride, padding, output_size)
