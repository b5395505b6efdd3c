"""Parts of a tensor that share its memory, and the forms of every view that copy."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import index
from typing import Any

from compat._devices.placement import device_of, to_device
from compat._errors import UnsupportedError
from compat._ops import shapes
from compat._ops.checks import as_axis, as_ints, as_shape, known
from compat._ops.conversion import from_array_in, to_numpy
from compat._ops.indexing import take
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import Tensor
from compat.torch._functions import broadcasting, views
from compat.torch._functions.creation import number_from
from compat.torch._sizes import dim_of, shape_of, with_axis
from compat.torch._table import export, method


def axis_and_length(x: Tensor, dim: int) -> tuple[int, int]:
    shape = shape_of(x)
    axis = as_axis(dim, len(shape))
    return axis, known(shape[axis])


@export(view=True)
def narrow(input: Tensor, dim: int, start: Any, length: int) -> Tensor:
    """Return `length` entries of `input` from `start` along `dim`."""
    axis, size = axis_and_length(input, dim)
    first, count = index(number_from(start)), index(length)  # type: ignore[arg-type]
    if not -size <= first <= size:
        raise IndexError(f"the start {first} is out of range for a size of {size}")
    first += size * (first < 0)
    if count < 0 or first + count > size:
        raise ValueError(f"a size of {size} has no {count} entries from {first}")
    return shapes.narrow(input, axis, first, count)


@export(view=True)
def select(input: Tensor, dim: int, index: int) -> Tensor:
    """Return entry `index` of `input` along `dim`, without that axis."""
    axis, size = axis_and_length(input, dim)
    (position,) = as_ints(index)
    if not -size <= position < size:
        raise IndexError(f"index {position} is out of range for a size of {size}")
    return shapes.select(input, axis, position % size)


@export(view=True)
def diagonal(input: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    """Return a diagonal of the axes `dim1` and `dim2`, as the last axis."""
    return shapes.diagonal(input, offset, dim1, dim2)


@export(view=True)
def unfold(input: Tensor, dimension: int, size: int, step: int) -> Tensor:
    """Return the windows of `size` along an axis, `step` apart. A new last axis runs along each."""
    axis, line = dim_of(input, dimension), with_axis(input)
    if not 0 <= index(size) <= known(line.shape[axis]) or index(step) < 1:
        raise ValueError(
            f"a size of {line.shape[axis]} has no windows of size {size} with a step of {step}"
        )
    if line is not input:
        return shapes.narrow(line, 0, 0, size)
    return shapes.unfold(input, axis, index(size), index(step))


@export(view=True)
def unbind(input: Tensor, dim: int = 0) -> tuple[Tensor, ...]:
    """Return the slices of `input` along `dim`, each without that axis."""
    return shapes.unstack(input, axis=dim)


@export(view=True)
def split(tensor: Tensor, split_size_or_sections: Any, dim: int = 0) -> tuple[Tensor, ...]:
    """Cut a tensor along `dim`, into pieces of one size or of each of several.

    >>> [piece.tolist() for piece in compat.torch.split(compat.torch.arange(5), 2)]
    [[0, 1], [2, 3], [4]]
    """
    return _split(tensor, split_size_or_sections, dim)


@method(name="split", view=True)
def split_method(self: Tensor, split_size: Any, dim: int = 0) -> tuple[Tensor, ...]:
    """Cut this tensor along `dim`, into pieces of one size or of each of several."""
    return _split(self, split_size, dim)


@export("unsafe_split_with_sizes", view=True)
def split_with_sizes(input: Tensor, split_sizes: Any, dim: int = 0) -> tuple[Tensor, ...]:
    """Cut `input` along `dim`, into pieces of the given sizes."""
    return _split(input, as_ints(split_sizes), dim)


def _split(x: Tensor, size: Any, dim: int) -> tuple[Tensor, ...]:
    if not isinstance(size, (int, tuple, list)) and len(getattr(size, "shape", ())):
        size = as_ints(size)
    if not size and not axis_and_length(x, dim)[1]:
        return () if isinstance(size, (tuple, list)) else shapes.split(x, size=1, axis=dim)
    return shapes.split(x, size=size, axis=dim)


@export("unsafe_chunk", view=True)
def chunk(input: Tensor, chunks: int, dim: int = 0) -> tuple[Tensor, ...]:
    """Cut `input` along `dim` into at most `chunks` pieces, of which the last may be shorter."""
    axis, length = axis_and_length(input, dim)
    if (chunks := index(chunks)) < 1:
        raise ValueError(f"the number of chunks must be at least 1, not {chunks}")
    return shapes.split(input, size=-(-length // chunks) if length else [0] * chunks, axis=axis)


@export(view=True)
def tensor_split(
    input: Tensor,
    indices_or_sections: Any = None,
    dim: int = 0,
    *,
    sections: Any = None,
    indices: Any = None,
) -> tuple[Tensor, ...]:
    """Cut `input` along `dim`: into so many pieces of nearly one size, or at the given indices."""
    given = [cuts for cuts in (indices_or_sections, sections, indices) if cuts is not None]
    if len(given) != 1:
        raise TypeError("tensor_split takes either a number of sections or indices")
    return _cut(input, given[0], dim)


def _cut(x: Tensor, cuts: Any, dim: int) -> tuple[Tensor, ...]:
    axis, length = axis_and_length(x, dim)
    cuts = to_numpy(cuts).tolist() if is_tensor(cuts) else cuts
    if not isinstance(cuts, (tuple, list, range)):
        if index(cuts) < 1:
            raise ValueError(f"the number of sections must be at least 1, not {cuts}")
        size, longer = divmod(length, cuts)
        return shapes.split(x, size=[size + 1] * longer + [size] * (cuts - longer), axis=axis)
    edges = (0, *as_ints(cuts), length)
    spans = [range(length)[edges[i] : edges[i + 1]] for i in range(len(edges) - 1)]
    if sum(map(len, spans)) == length:
        return shapes.split(x, size=[len(span) for span in spans], axis=axis)
    return tuple(shapes.narrow(x, axis, span.start, len(span)) for span in spans)  # they overlap


def _cut_evenly(name: str, x: Tensor, cuts: Any, axis: int, rank: int) -> tuple[Tensor, ...]:
    shape = tuple(shape_of(x))
    if len(shape) < rank:
        raise ValueError(f"{name} needs at least {rank} axes, not the shape {shape}")
    if isinstance(cuts, int):
        return shapes.split(x, sections=cuts, axis=axis)
    return _cut(x, cuts, axis)


@export(view=True)
def hsplit(input: Tensor, indices_or_sections: Any) -> tuple[Tensor, ...]:
    """Cut `input` along its second axis, or its only one: into equal pieces, or at indices."""
    return _cut_evenly("hsplit", input, indices_or_sections, int(len(shape_of(input)) > 1), 1)


@export(view=True)
def vsplit(input: Tensor, indices_or_sections: Any) -> tuple[Tensor, ...]:
    """Cut `input` along its first axis: into equal pieces, or at indices."""
    return _cut_evenly("vsplit", input, indices_or_sections, 0, 2)


@export(view=True)
def dsplit(input: Tensor, indices_or_sections: Any) -> tuple[Tensor, ...]:
    """Cut `input` along its third axis: into equal pieces, or at indices."""
    return _cut_evenly("dsplit", input, indices_or_sections, 2, 3)


def _addresses(sizes: Sequence[int], strides: Sequence[int], offset: int) -> Any:
    import numpy as np

    found = np.asarray(offset)
    for size, stride in zip(sizes, strides, strict=True):
        found = found[..., None] + np.arange(size) * stride
    return found


def strided_positions(x: Tensor, size: Any, stride: Any, storage_offset: int | None) -> Tensor:
    """Return where in the flattened `x` lie the elements that `as_strided` reads."""
    adapter = adapter_of(x)
    sizes, strides = as_shape(size), as_ints(stride)
    own_strides, own_offset = adapter.shapes.layout(x)
    offset = own_offset if storage_offset is None else index(storage_offset)
    if len(sizes) != len(strides) or min([offset, *strides]) < 0:
        raise ValueError(f"{sizes} needs one stride for each size, and none may be negative")
    found = positions_among((x.shape, own_strides, own_offset), (sizes, strides, offset))
    return to_device(from_array_in(adapter, found), device_of(x))


def positions_among(own_layout: tuple[Any, ...], wanted_layout: tuple[Any, ...]) -> Any:
    """Each layout is of sizes, strides and an offset. Count the first one's elements in C order."""
    import numpy as np

    wanted, own = _addresses(*wanted_layout), _addresses(*own_layout).ravel()
    owners = np.full(max(own.max(initial=0), wanted.max(initial=0)) + 1, -1)
    owners[own] = np.arange(own.size)
    found = np.asarray(owners[wanted])
    if (found < 0).any():
        raise UnsupportedError(
            "as_strided reaches memory that is no element of its input. Call it on the tensor "
            "that owns that memory."
        )
    return found


@export(view=True)
def as_strided(
    input: Tensor, size: Sequence[int], stride: Sequence[int], storage_offset: int | None = None
) -> Tensor:
    """Return the elements of `input` that lie at the given strides and offset in its storage."""
    return take(shapes.reshape(input, -1), strided_positions(input, size, stride, storage_offset))


def _copying(view: Callable[..., Any]) -> Callable[..., Any]:
    def function(input: Tensor, *args: Any, **kwargs: Any) -> Any:
        """As the view of this name, in memory of its own."""
        found = view(input, *args, **kwargs)
        return tuple(map(views.clone, found)) if isinstance(found, tuple) else views.clone(found)

    function.__name__ = function.__qualname__ = f"{view.__name__}_copy"
    return function


for _view in (
    *(as_strided, diagonal, narrow, select, split, split_with_sizes, unbind, unfold),
    *(broadcasting.expand, views.permute, views.squeeze, views.t, views.transpose, views.unsqueeze),
    views.view,
):
    export()(_copying(_view))
export(name="alias_copy")(_copying(views.clone))
export(name="unsafe_split")(_copying(split_method))
