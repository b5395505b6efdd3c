"""Integrals and derivatives of sampled values."""

from __future__ import annotations

from typing import Any, Literal

from compat._ops import reductions
from compat._ops.checks import as_axes, as_axis, known, one_of
from compat._ops.elementwise import add, divide, multiply, subtract
from compat._ops.promotion import FLOATING, NUMERIC, promoted
from compat._ops.shapes import concat, reshape
from compat._ops.slicing import narrow
from compat._registry.dispatch import is_tensor
from compat._typing import Axes, Scalar, Tensor
from compat.torch._table import export


def _along(line: Tensor, axis: int, like: Tensor) -> Tensor:
    """Return 1-d coordinates shaped to broadcast along `axis` of `like`."""
    if line.ndim != 1 or line.shape[0] != like.shape[axis]:
        raise ValueError(
            f"axis {axis} of {tuple(like.shape)} needs one coordinate for each value, not the "
            f"shape {tuple(line.shape)}"
        )
    return reshape(line, [size if i == axis else 1 for i, size in enumerate(like.shape)])


def _areas(y: Tensor, x: Tensor, dx: Scalar | None, dim: int) -> tuple[Tensor, int]:
    """Return the area of each trapezoid, and their axis counted from the back."""
    if x is not None and dx is not None:
        raise TypeError("give either x or dx, not both")
    promoted("trapezoid", NUMERIC, y)
    axis = as_axis(dim, y.ndim)
    count = max(known(y.shape[axis]) - 1, 0)
    heights = add(narrow(y, axis, 0, count), narrow(y, axis, min(count, 1), count))
    if x is None:
        widths = 1 if dx is None else dx
    elif x.ndim == 1:
        widths = reductions.diff(_along(x, axis, y), axis=axis)
    else:
        x = reshape(x, (*[1] * (y.ndim - x.ndim), *x.shape))
        widths = reductions.diff(x, axis=axis - y.ndim)
    return divide(multiply(heights, widths), 2), axis - y.ndim


@export("trapz")
def trapezoid(y: Tensor, x: Tensor = None, *, dx: Scalar | None = None, dim: int = -1) -> Tensor:
    """Return the integral by the trapezoidal rule, over the points `x` or steps of `dx`."""
    areas, axis = _areas(y, x, dx, dim)
    return reductions.sum(areas, axis=axis)


@export()
def cumulative_trapezoid(
    y: Tensor, x: Tensor = None, *, dx: Scalar | None = None, dim: int = -1
) -> Tensor:
    """Return `trapezoid` up to each point after the first."""
    areas, axis = _areas(y, x, dx, dim)
    return reductions.cumulative_sum(areas, axis=axis)


def _slopes(y: Tensor, spacing: Any, axis: int, edge_order: int) -> Tensor:
    """Return the slope of the parabola through each point and its neighbours."""
    length = known(y.shape[axis])
    if length <= edge_order:
        raise ValueError(f"edge_order={edge_order} needs more than {length} values on axis {axis}")
    uneven = is_tensor(spacing) and spacing.ndim > 0
    steps = reductions.diff(_along(spacing, axis, y), axis=axis) if uneven else spacing
    chords = divide(reductions.diff(y, axis=axis), steps)

    def part(x: Any, start: int, count: int = 1) -> Any:
        return narrow(x, axis, start, count) if is_tensor(x) and x.ndim else x

    inner = length - 2
    before, after = part(steps, 0, inner), part(steps, 1, inner)
    bends = divide(reductions.diff(chords, axis=axis), add(before, after) if uneven else 2 * steps)
    first, last = part(chords, 0), part(chords, inner)
    middle = add(part(chords, 0, inner), multiply(bends, before))
    if edge_order == 2:
        first = subtract(first, multiply(part(bends, 0), part(steps, 0)))
        last = add(last, multiply(part(bends, inner - 1), part(steps, inner)))
    return concat([first, middle, last], axis=axis)


@export()
def gradient(
    input: Tensor, *, spacing: Any = None, dim: Axes = None, edge_order: Literal[1, 2] = 1
) -> tuple[Tensor, ...]:
    """Return the slopes along each axis `dim`, given steps or coordinates as `spacing`."""
    one_of("edge_order", edge_order, (1, 2))
    _, (y,) = promoted("gradient", FLOATING, input)
    axes = as_axes(dim, y.ndim)
    if not isinstance(spacing, (list, tuple)):
        spacing = [1 if spacing is None else spacing] * len(axes)
    if len(spacing) != len(axes):
        raise ValueError(
            f"spacing needs one entry for each of {len(axes)} axes, not {len(spacing)}"
        )
    return tuple([_slopes(y, *pair, edge_order) for pair in zip(spacing, axes, strict=True)])
