"""Functions that reorder or repeat elements. The others on shapes are imported from here too."""

from __future__ import annotations

from collections.abc import Sequence

from compat._ops.checks import UNKNOWN, as_axes, as_ints, as_shape, one_of
from compat._ops.joining import concat as concat, split as split, stack as stack, unstack as unstack
from compat._ops.reshaping import (
    broadcast_arrays as broadcast_arrays,
    broadcast_to as broadcast_to,
    expand_dims as expand_dims,
    matrix_transpose as matrix_transpose,
    moveaxis as moveaxis,
    permute_dims as permute_dims,
    require_matrices as require_matrices,
    reshape as reshape,
    squeeze as squeeze,
)
from compat._ops.slicing import (
    clamped_offset as clamped_offset,
    diagonal as diagonal,
    narrow as narrow,
    select as select,
    strided_slice as strided_slice,
    unfold as unfold,
)
from compat._registry.dispatch import adapter_of, require_tensor
from compat._registry.overrides import overridable
from compat._typing import Axes, ShapeLike, Tensor, TensorLike


@overridable
def meshgrid(*arrays: Tensor, indexing: str = "xy") -> tuple[Tensor, ...]:
    """Return coordinate grids from 1-d tensors. With "xy" the first two axes are swapped."""
    one_of("indexing", indexing, ("xy", "ij"))
    axes = list(range(len(arrays)))
    if indexing == "xy" and len(axes) > 1:
        axes = [1, 0, *axes[2:]]
    lines = []
    for axis, x in zip(axes, arrays):
        require_tensor(x)
        if x.ndim != 1:
            raise ValueError(f"meshgrid takes 1-d tensors, not the shape {tuple(x.shape)}")
        lines.append(reshape(x, [x.shape[0] if i == axis else 1 for i in range(len(arrays))]))
    return broadcast_arrays(*lines)


@overridable
def flip(x: Tensor, /, *, axis: Axes = None) -> Tensor:
    """Return `x` reversed along `axis`, by default along all."""
    adapter = adapter_of(x)
    axes = as_axes(axis, x.ndim)
    return adapter.shapes.flip(x, axes) if axes and 0 not in x.shape else adapter.creation.clone(x)


@overridable
def roll(x: Tensor, /, shift: int | Sequence[int], *, axis: Axes = None) -> Tensor:
    """Return `x` shifted in a circle along `axis`, or as if flattened.

    >>> compat.roll(compat.arange(4), 1).tolist()
    [3, 0, 1, 2]
    """
    adapter = adapter_of(x)
    shape = x.shape
    if axis is None:
        return reshape(roll(reshape(x, -1), shift, axis=0), shape)
    axes, shifts = as_axes(axis, len(shape)), as_ints(shift)
    if len(shifts) not in (1, len(axes)):
        raise ValueError(f"roll got {len(shifts)} shifts for {len(axes)} axes")
    if not axes or 0 in shape:
        return adapter.creation.clone(x)
    steps = []
    for i, position in enumerate(axes):
        step, size = shifts[i % len(shifts)], shape[position]
        steps.append(step if size == UNKNOWN else step % size)
    return adapter.shapes.roll(x, tuple(steps), axes)


@overridable
def tile(x: TensorLike, repetitions: ShapeLike, /) -> Tensor:
    """Return `x` repeated whole along each axis. The counts line up with the last axes."""
    adapter = adapter_of(x)
    counts = as_shape(repetitions)
    return adapter.shapes.tile(x, counts) if counts else adapter.creation.clone(x)


@overridable
def tril(x: TensorLike, /, *, k: int = 0) -> Tensor:
    """Return `x` with zeros above its `k`-th diagonal."""
    return adapter_of(x).shapes.tril(x, clamped_offset("tril", x, k))


@overridable
def triu(x: TensorLike, /, *, k: int = 0) -> Tensor:
    """Return `x` with zeros below its `k`-th diagonal."""
    return adapter_of(x).shapes.triu(x, clamped_offset("triu", x, k))
