"""Pooling to a given size, over ([batch,] channels, ...)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from compat._ops.nn.checks import (
    alike,
    batched,
    image_size,
    known_shape,
    per_axis,
    require_shape,
    unbatched,
    widened,
)
from compat._ops.nn.pools import (
    adaptive_maxima,
    adaptive_means,
    adaptive_sizes,
    fractional_taps,
    maxima,
)
from compat._ops.promotion import constant
from compat._ops.random import uniform
from compat._ops.random.draws import is_on_cpu
from compat._ops.shapes import unstack
from compat._registry.overrides import overridable
from compat._typing import ShapeLike, Tensor

OutputSize: TypeAlias = int | Sequence[int | None] | None
"""One size for all axes, or one for each. `None` keeps the size of the input."""


def _chosen(input: Tensor, found: tuple[Tensor, Tensor], return_indices: bool) -> Tensor:
    values = unbatched(input, found[0])
    return (values, unbatched(input, found[1])) if return_indices else values


def _adaptive_avg_pool(rank: int, input: Tensor, output_size: OutputSize) -> Tensor:
    function = f"adaptive_avg_pool{rank}d"
    x = batched(function, alike(function, input)[0], rank)
    return unbatched(input, adaptive_means(x, adaptive_sizes(x, output_size)))


def _adaptive_max_pool(
    rank: int, input: Tensor, output_size: OutputSize, return_indices: bool
) -> Tensor:
    function = f"adaptive_max_pool{rank}d"
    x = batched(function, alike(function, input)[0], rank)
    return _chosen(input, adaptive_maxima(x, adaptive_sizes(x, output_size)), return_indices)


def _fractional_max_pool(
    rank: int,
    input: Tensor,
    kernel_size: ShapeLike,
    output_size: ShapeLike | None,
    output_ratio: float | Sequence[float] | None,
    return_indices: bool,
    samples: Tensor | None,
) -> Tensor:
    function = f"fractional_max_pool{rank}d"
    x = batched(function, alike(function, input)[0], rank)
    size, kernel = image_size(x, rank), per_axis("kernel_size", kernel_size, rank, 1)
    if output_size is None:
        if output_ratio is None:
            raise ValueError(f"{function} needs output_size or output_ratio")
        ratios = output_ratio if isinstance(output_ratio, Sequence) else [output_ratio] * rank
        output_size = [int(old * ratio) for old, ratio in zip(size, ratios, strict=True)]
    counts = per_axis("output_size", output_size, rank, 0)
    if [i for i in range(rank) if counts[i] + kernel[i] - 1 > size[i]]:
        raise ValueError(f"{counts} windows of {kernel} do not fit into {size}")
    shape = (*known_shape(x)[:2], rank)
    require_shape(shape, _random_samples=samples)
    samples = uniform(constant(x, 0, shape)) if samples is None else samples
    _, (wide,) = widened(function, samples)
    samples = samples if is_on_cpu(x) else wide  # torch's CPU places the windows in 16 bits
    # In two dimensions, and only there, torch lists the last axis first.
    offsets = unstack(samples, axis=2)[:: -1 if rank == 2 else 1]
    taps = [fractional_taps(offsets[i], size[i], counts[i], kernel[i]) for i in range(rank)]
    return _chosen(input, maxima(x, taps), return_indices)


@overridable
def adaptive_avg_pool1d(input: Tensor, output_size: OutputSize) -> Tensor:
    """Return the means of `output_size` windows that cover (length) evenly."""
    return _adaptive_avg_pool(1, input, output_size)


@overridable
def adaptive_avg_pool2d(input: Tensor, output_size: OutputSize) -> Tensor:
    """Return the means of `output_size` windows that cover (height, width) evenly."""
    return _adaptive_avg_pool(2, input, output_size)


@overridable
def adaptive_avg_pool3d(input: Tensor, output_size: OutputSize) -> Tensor:
    """Return the means of `output_size` windows that cover (depth, height, width) evenly."""
    return _adaptive_avg_pool(3, input, output_size)


@overridable
def adaptive_max_pool1d(
    input: Tensor, output_size: OutputSize, return_indices: bool = False
) -> Tensor:
    """Return the maxima of `output_size` windows that cover (length) evenly."""
    return _adaptive_max_pool(1, input, output_size, return_indices)


@overridable
def adaptive_max_pool2d(
    input: Tensor, output_size: OutputSize, return_indices: bool = False
) -> Tensor:
    """Return the maxima of `output_size` windows that cover (height, width) evenly."""
    return _adaptive_max_pool(2, input, output_size, return_indices)


@overridable
def adaptive_max_pool3d(
    input: Tensor, output_size: OutputSize, return_indices: bool = False
) -> Tensor:
    """Return the maxima of `output_size` windows that cover (depth, height, width) evenly."""
    return _adaptive_max_pool(3, input, output_size, return_indices)


@overridable
def fractional_max_pool2d(
    input: Tensor,
    kernel_size: ShapeLike,
    output_size: ShapeLike | None = None,
    output_ratio: float | Sequence[float] | None = None,
    return_indices: bool = False,
    _random_samples: Tensor | None = None,
) -> Tensor:
    """Return the maxima of windows at random steps: `output_size` of them, or that ratio."""
    options = (output_size, output_ratio, return_indices, _random_samples)
    return _fractional_max_pool(2, input, kernel_size, *options)


@overridable
def fractional_max_pool3d(
    input: Tensor,
    kernel_size: ShapeLike,
    output_size: ShapeLike | None = None,
    output_ratio: float | Sequence[float] | None = None,
    return_indices: bool = False,
    _random_samples: Tensor | None = None,
) -> Tensor:
    """Return the maxima of windows at random steps: `output_size` of them, or that ratio."""
    options = (output_size, output_ratio, return_indices, _random_samples)
    return _fractional_max_pool(3, input, kernel_size, *options)
