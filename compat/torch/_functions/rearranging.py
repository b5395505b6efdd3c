"""Copies of a tensor with its elements reordered or repeated, and grids."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from operator import index
from typing import Any

from compat._devices.placement import device_of, to_device
from compat._ops import checks, indexing, padding, shapes
from compat._ops.checks import as_axes, as_ints, as_shape, known, one_of
from compat._ops.conversion import from_array_in
from compat._ops.creation import positions
from compat._ops.datatypes import astype
from compat._ops.promotion import constant
from compat._ops.reductions import sum
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import Tensor
from compat.torch._functions.broadcasting import expand
from compat.torch._functions.views import view
from compat.torch._sizes import dims_of, shape_of, sizes_from, with_axis
from compat.torch._table import export, method
from compat.torch._types import Size


@export()
def flip(input: Tensor, dims: Sequence[int]) -> Tensor:
    """Return `input` reversed along the axes `dims`."""
    axes = dims_of(input, dims)
    return shapes.flip(input, axis=axes[0] if len(axes) == 1 and input.ndim else axes[: input.ndim])


@method(name="flip")
def flip_method(self: Tensor, *axes: Any, dims: Any = None) -> Tensor:
    """Return this tensor reversed along the given axes."""
    return flip(self, sizes_from(axes, dims))


@export()
def flipud(input: Tensor) -> Tensor:
    """Return `input` with its rows in reverse order."""
    return shapes.flip(input, axis=0)


@export()
def fliplr(input: Tensor) -> Tensor:
    """Return `input` with its columns in reverse order."""
    return shapes.flip(input, axis=1)


@export()
def roll(input: Tensor, shifts: Any, dims: Any = None) -> Tensor:
    """Return `input` shifted in a circle along the axes `dims`, or as if flattened."""
    steps, axes = as_ints(shifts), () if dims is None else as_ints(dims)
    if len(steps) != (len(axes) or 1):
        raise ValueError(f"roll got {len(steps)} shifts for {len(axes)} axes")
    if not axes or 0 in shape_of(input):
        return shapes.roll(input, steps[0])
    for step, axis in zip(steps, axes, strict=True):  # one by one, since an axis may come twice
        input = shapes.roll(input, step, axis=axis)
    return input


@export()
def rot90(input: Tensor, k: int = 1, dims: Sequence[int] = (0, 1)) -> Tensor:
    """Return `input` turned `k` quarters from the first of the axes `dims` towards the second."""
    axes = as_axes(dims, len(shape_of(input)))
    if len(axes) != 2:
        raise ValueError(f"rot90 turns in the plane of 2 axes, not of {tuple(dims)}")
    turns = index(k) % 4
    flipped = shapes.flip(input, axis=((), axes[1], axes, axes[0])[turns])
    return shapes.moveaxis(flipped, axes, axes[::-1]) if turns % 2 else flipped


@export()
def tile(input: Tensor, dims: Sequence[int]) -> Tensor:
    """Return `input` repeated whole along each axis. The counts line up with the last axes."""
    return shapes.tile(input, dims)


@method(name="tile")
def tile_method(self: Tensor, *counts: Any, dims: Any = None) -> Tensor:
    """Return this tensor repeated whole along each axis. The counts line up with the last axes."""
    return shapes.tile(self, sizes_from(counts, dims))


@method()
def repeat(self: Tensor, *counts: Any, repeats: Any = None) -> Tensor:
    """As `tile`, with a count for every axis."""
    sizes = sizes_from(counts, repeats)
    if len(sizes) < len(self.shape):
        raise ValueError(f"{tuple(sizes)} needs a count for each axis of {tuple(self.shape)}")
    return shapes.tile(self, sizes)


@export()
def repeat_interleave(
    input: Tensor = None,
    repeats: Any = None,
    dim: int | None = None,
    *,
    output_size: int | None = None,
) -> Tensor:
    """Return `input` with each entry along `dim` repeated. Alone, it gives each index so often."""
    if input is None:
        input, repeats = repeats, None
    if repeats is None:
        if len(shape_of(input)) != 1:
            raise ValueError(f"repeats must have one axis, not the shape {tuple(input.shape)}")
        input, repeats = astype(positions(input, input.shape[0]), input.dtype), input
    if is_tensor(repeats) and repeats.ndim > 1:
        raise ValueError(
            f"repeats must have at most one axis, not the shape {tuple(repeats.shape)}"
        )
    result = indexing.repeat(input, repeats, axis=dim)
    if output_size is not None and result.shape[dim or 0] != output_size:
        raise ValueError(f"output_size is {output_size}, but there are {result.shape[dim or 0]}")
    return result


@export()
def tril(input: Tensor, diagonal: int = 0) -> Tensor:
    """Return `input` with zeros above a diagonal of its last two axes."""
    return shapes.tril(input, k=diagonal)


@export()
def triu(input: Tensor, diagonal: int = 0) -> Tensor:
    """Return `input` with zeros below a diagonal of its last two axes."""
    return shapes.triu(input, k=diagonal)


@export()
def diag_embed(input: Tensor, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    """Return square matrices, in the axes `dim1` and `dim2`, with `input` on a diagonal."""
    return shapes.moveaxis(
        padding.on_diagonal(with_axis(input), index(offset)), (-2, -1), (dim1, dim2)
    )


@export()
def diagflat(input: Tensor, offset: int = 0) -> Tensor:
    """Return a square matrix with the elements of `input` on a diagonal."""
    return diag_embed(shapes.reshape(input, -1), offset)


@export()
def diag(input: Tensor, diagonal: int = 0) -> Tensor:
    """Return a diagonal of a matrix, or the matrix that has a vector on that diagonal."""
    if len(shape_of(input)) not in (1, 2):
        raise ValueError(f"diag takes a vector or a matrix, not the shape {tuple(input.shape)}")
    if input.ndim == 1:
        return diag_embed(input, diagonal)
    return adapter_of(input).creation.clone(shapes.diagonal(input, diagonal))


@export()
def meshgrid(*tensors: Any, indexing: str | None = None) -> tuple[Tensor, ...]:
    """Return coordinate grids from vectors. With "xy" the first two axes are swapped."""
    lines = tensors[0] if len(tensors) == 1 and isinstance(tensors[0], (list, tuple)) else tensors
    one_of("indexing", indexing, ("ij", "xy", None))
    lines = [with_axis(x) for x in lines]
    if len({x.dtype for x in lines}) != 1:
        raise TypeError("meshgrid takes one or more tensors, all of one dtype")
    if any(len(shape_of(x)) != 1 for x in lines):
        raise ValueError("meshgrid takes tensors of at most one axis")
    axes = [*range(len(lines))]
    axes[:2] = axes[:2][::-1] if indexing == "xy" else axes[:2]
    shape = [known(lines[axis].shape[0]) for axis in axes]
    return tuple(
        expand(view(x, [size if i == axis else 1 for i, size in enumerate(shape)]), shape)
        for axis, x in zip(axes, lines, strict=True)
    )


@export()
def cartesian_prod(*tensors: Tensor) -> Tensor:
    """Return as rows all the ways to take one element from each vector."""
    if any(len(shape_of(x)) != 1 for x in tensors):
        raise ValueError("cartesian_prod takes tensors of one axis")
    if len(tensors) == 1:
        return tensors[0]
    return shapes.stack([shapes.reshape(grid, -1) for grid in meshgrid(*tensors)], axis=1)


@export()
def combinations(input: Tensor, r: int = 2, with_replacement: bool = False) -> Tensor:
    """Return as rows all the ways to choose `r` elements of a vector, in their order."""
    import numpy as np

    if len(shape_of(input)) != 1 or index(r) < 0:
        raise ValueError("combinations takes a tensor of one axis, and an r that is not negative")
    if r == 0:
        return constant(input, 0, (0,))
    choose = itertools.combinations_with_replacement if with_replacement else itertools.combinations
    chosen = itertools.chain.from_iterable(choose(range(known(input.shape[0])), r))
    rows = from_array_in(adapter_of(input), np.fromiter(chosen, "int64").reshape(-1, r))
    return indexing.take(input, to_device(rows, device_of(input)))


@export()
def broadcast_shapes(*shapes: Any) -> Size:
    """Return the shape that `shapes` broadcast to."""
    return Size(checks.broadcast_shapes(*map(as_shape, shapes)))


@method()
def sum_to_size(self: Tensor, *sizes: Any, size: Any = None) -> Tensor:
    """Return this tensor summed over the axes along which the given shape would broadcast."""
    own, wanted = tuple(self.shape), as_shape(sizes_from(sizes, size))
    if len(wanted) > len(own) or checks.broadcast_shapes(own, wanted) != own:
        raise ValueError(f"{wanted} does not broadcast to {own}")
    extra = len(own) - len(wanted)
    axes = [axis for axis in range(len(own)) if axis < extra or wanted[axis - extra] != own[axis]]
    return shapes.reshape(sum(self, axis=axes), wanted) if axes or not wanted else self
