"""What reductions share. A *line* is the set of values that go into one result."""

from __future__ import annotations

from collections.abc import Sequence

from compat._dtypes import COMPLEX, FLOAT, INTEGER, name_of
from compat._ops.checks import as_axes, as_axis, count_of
from compat._ops.complex_parts import real
from compat._ops.derivatives import Kernel
from compat._ops.promotion import Domain, cast, category_of, constant
from compat._ops.shapes import concat, narrow, permute_dims, reshape
from compat._registry.dispatch import adapter_of
from compat._typing import Axes, Scalar, Shape, Tensor

SUMMABLE = Domain("any", (FLOAT, COMPLEX), lifts=INTEGER)


def reduced_axes(x: Tensor, axis: Axes) -> Shape:
    """As in NumPy and torch, a 0-d tensor may be reduced along axis 0."""
    axes = as_axes(axis, x.ndim or 1)
    return axes if x.ndim else ()


def only_axis(x: Tensor, axis: int | None) -> int:
    if axis is None and x.ndim != 1:
        raise ValueError(f"give an axis for a tensor of shape {tuple(x.shape)}")
    return as_axis(axis or 0, x.ndim)


def reduced_shape(x: Tensor, axes: Shape, keepdims: bool) -> list[int]:
    return [1 if i in axes else size for i, size in enumerate(x.shape) if keepdims or i not in axes]


def count_along(x: Tensor, axis: Axes) -> int:
    return count_of([x.shape[position] for position in reduced_axes(x, axis)])


def flattened_last(x: Tensor, axis: Axes, keepdims: bool) -> tuple[Tensor, list[int]]:
    """Return `x` with the axes `axis` merged into one last axis, and the shape of a reduction."""
    axes = reduced_axes(x, axis)
    kept = [i for i in range(x.ndim) if i not in axes]
    sizes = [*[x.shape[i] for i in kept], count_along(x, axes)]
    moved = permute_dims(x, (*kept, *axes)) if x.ndim > 1 else x
    return reshape(moved, sizes), reduced_shape(x, axes, keepdims)


def reduce(
    function: str, kernel: Kernel, nothing: Scalar | None, x: Tensor, axis: Axes, keepdims: bool
) -> Tensor:
    """Call a reduction kernel. `nothing` is its result over no elements, if it has one."""
    axes = reduced_axes(x, axis)
    if 0 in x.shape:
        if nothing is None and 0 in [x.shape[position] for position in axes]:
            raise ValueError(
                f"{function} of no elements has no value: the shape is {tuple(x.shape)}"
            )
        return tied_to(constant(x, nothing or 0, reduced_shape(x, axes, keepdims)), [x])
    widened = adapter_of(x).dtypes.widened
    if not axes:
        return reshape(widened(kernel, reshape(x, (-1, 1)), 1, False), x.shape)
    along = axes[0] if len(axes) == 1 else None if len(axes) == x.ndim else axes
    return widened(kernel, x, along, bool(keepdims))


def tied_to(result: Tensor, inputs: Sequence[Tensor]) -> Tensor:
    """Return `result` in the graph of `inputs` too, which get gradients of zero from it."""
    adapter = adapter_of(result)
    if category_of(result) < FLOAT:
        return result
    parts = [reshape(result, (count_of(result.shape),))]
    for x in inputs:
        none = narrow(reshape(x, (count_of(x.shape),)), 0, 0, 0)
        none = none if category_of(result) == COMPLEX else real(none)
        parts.append(cast(adapter, none, name_of(adapter, result)))
    return reshape(concat(parts), result.shape)
