"""Sampling images at given coordinates, which run from -1 to 1 and list the last axis first."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import Literal

from compat._errors import warn_once
from compat._grad.flags import detach
from compat._ops import rounding
from compat._ops.checks import as_ints, count_of, one_of
from compat._ops.creation import positions
from compat._ops.elementwise import abs, add, divide, multiply
from compat._ops.indexing import take_along_axis
from compat._ops.logic import logical_and
from compat._ops.nn.activations import hardtanh
from compat._ops.nn.checks import dtype_name, image_size, misfit, rounded, widened
from compat._ops.nn.resizing import cubic
from compat._ops.products import matmul
from compat._ops.promotion import constant
from compat._ops.selection import where
from compat._ops.shapes import matrix_transpose, meshgrid, reshape, stack, unstack
from compat._registry.overrides import overridable
from compat._typing import Tensor


def aligned(function: str, align_corners: bool | None) -> bool:
    if align_corners is None:
        warn_once(f"{function} without align_corners= takes False, and Paddle's True. Give one.")
    return bool(align_corners)


def _confined(places: Tensor, size: int, padding_mode: str, align_corners: bool) -> Tensor:
    """Bring pixel coordinates inside the image, unless what lies outside is zeros."""
    if padding_mode == "zeros":
        return places
    low, span = (0, size - 1) if align_corners else (-0.5, size)
    if padding_mode == "reflection" and span:
        distance = abs(places - low)
        turns = rounding.floor(divide(detach(distance), 2 * span))
        distance = distance - turns * (2 * span)
        places = where(distance < span, distance, 2 * span - distance) + low
    return hardtanh(places, 0, size - 1)


def _taps(
    coordinates: Tensor, size: int, mode: str, padding_mode: str, align_corners: bool
) -> list[tuple[Tensor, Tensor, Tensor]]:
    """Return, for each pixel read along one axis: its index, if it is inside, and its weight."""
    places = (coordinates + 1) * ((size - align_corners) / 2) - 0.5 * (not align_corners)
    if mode == "bicubic":
        below = rounding.floor(detach(places))
        share = places - below
        pixels = [_confined(below + i, size, padding_mode, align_corners) for i in (-1, 0, 1, 2)]
        weights = [cubic(distance) for distance in (share + 1, share, 1 - share, 2 - share)]
    else:
        places = _confined(places, size, padding_mode, align_corners)
        below = (rounding.round if mode == "nearest" else rounding.floor)(detach(places))
        if mode == "nearest":
            # The weight is 1, and made so that the grid gets its gradient of zeros.
            pixels, weights = [below], [where(constant(places, False, (), "bool"), places, 1)]
        else:
            pixels, weights = [below, below + 1], [below + 1 - places, places - below]
    inside = [logical_and(pixel >= 0, pixel < size) for pixel in pixels]
    indices = [rounded(where(mask, pixel, 0), "int64") for mask, pixel in zip(inside, pixels)]
    return list(zip(indices, inside, weights))


@overridable
def grid_sample(
    input: Tensor,
    grid: Tensor,
    mode: Literal["bilinear", "nearest", "bicubic"] = "bilinear",
    padding_mode: Literal["zeros", "border", "reflection"] = "zeros",
    align_corners: bool | None = None,
) -> Tensor:
    """Read images or volumes at the points of `grid`, of shape (batch, ..., coordinate)."""
    one_of("mode", mode, ("bilinear", "nearest", "bicubic"))
    one_of("padding_mode", padding_mode, ("zeros", "border", "reflection"))
    at_corners = aligned("grid_sample", align_corners)
    dtype, (x, grid) = widened("grid_sample", input, grid)
    rank = x.ndim - 2
    if (
        rank not in ((2,) if mode == "bicubic" else (2, 3))
        or 0 in x.shape[2:]
        or grid.ndim != x.ndim
        or (grid.shape[0], grid.shape[-1]) != (x.shape[0], rank)
    ):
        raise misfit(
            f"mode {mode!r} cannot sample the shape {tuple(x.shape)} with a grid of shape "
            f"{tuple(grid.shape)}: images need (batch, height, width, 2), and volumes (batch, "
            "depth, height, width, 3) and a mode other than 'bicubic'",
            x,
            grid,
        )
    size, points = image_size(x, rank), tuple(grid.shape[1:-1])
    flat = reshape(x, (*x.shape[:2], count_of(size)))
    columns = unstack(reshape(grid, (grid.shape[0], 1, count_of(points), rank)), axis=3)[::-1]
    axes = [_taps(columns[i], size[i], mode, padding_mode, at_corners) for i in range(rank)]
    result = None
    for corner in product(*axes):
        index, inside, weight = corner[0]
        for length, (next_index, also_inside, factor) in zip(size[1:], corner[1:]):
            index, weight = index * length + next_index, weight * factor
            inside = logical_and(inside, also_inside)
        term = multiply(where(inside, take_along_axis(flat, index), 0), weight)
        result = term if result is None else add(result, term)
    return rounded(reshape(result, (*x.shape[:2], *points)), dtype)


@overridable
def affine_grid(theta: Tensor, size: Sequence[int], align_corners: bool | None = None) -> Tensor:
    """Return the grid for `grid_sample` that applies the affine maps `theta`, at this `size`."""
    at_corners = aligned("affine_grid", align_corners)
    dtype, (theta,) = widened("affine_grid", theta)
    shape = as_ints(size)
    rank = len(shape) - 2
    if (
        rank not in (2, 3)
        or tuple(theta.shape) != (shape[0], rank, rank + 1)
        or 0 in shape
        or min(shape[1:]) < 0
    ):
        raise misfit(
            f"theta must be (batch, 2, 3) for images or (batch, 3, 4) for volumes of positive "
            f"sizes, not {tuple(theta.shape)} for {shape}",
            theta,
        )
    lines = [
        divide(
            rounded(positions(theta, n), dtype_name(theta)) * 2 - (n - 1), max(n - at_corners, 1)
        )
        for n in shape[2:]
    ]
    points = stack([*meshgrid(*lines, indexing="ij")[::-1], constant(theta, 1, shape[2:])], axis=-1)
    grid = matmul(reshape(points, (-1, rank + 1)), matrix_transpose(theta))
    return rounded(reshape(grid, (shape[0], *shape[2:], rank)), dtype)
