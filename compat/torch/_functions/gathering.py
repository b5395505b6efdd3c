"""Reading by index or by mask."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from compat import _dtypes
from compat._ops import indexing, padding, shapes, torch_spellings
from compat._ops.arithmetic import floor_divide, remainder
from compat._ops.checks import as_shape, count_of
from compat._ops.indexing import as_indices, require_in_range
from compat._ops.promotion import constant
from compat._registry.dispatch import adapter_of, require_same_framework
from compat._typing import Tensor
from compat.torch._missing import unsupported
from compat.torch._sizes import dim_of, shape_of, with_axis
from compat.torch._table import export


def indices_into(function: str, x: Tensor, dim: int, index: Tensor) -> tuple[int, Tensor]:
    """Return the axis, and the indices along it, checked. torch takes no negative ones here."""
    axis, shape = dim_of(x, dim), x.shape
    index = as_indices(adapter_of(x), function, index)
    require_in_range(index, 0, shape[axis] if shape else 1)
    return axis, index


def require_mask(function: str, x: Tensor, mask: Tensor) -> None:
    adapter = adapter_of(x)
    require_same_framework(adapter, [mask])
    if (name := _dtypes.name_of(adapter, mask)) != "bool":
        raise TypeError(f"{function} takes a mask of bool, not {name}. Use mask.bool().")


@export()
def gather(input: Tensor, dim: int, index: Tensor, *, sparse_grad: bool = False) -> Tensor:
    """Return the entries along `dim` at `index`, in its shape. Nothing is broadcast.

    >>> x = compat.torch.tensor([[1, 2], [3, 4]])
    >>> compat.torch.gather(x, 1, compat.torch.tensor([[1], [0]])).tolist()
    [[2], [3]]
    """
    if sparse_grad:
        raise unsupported("gather with sparse_grad=True")
    if 0 in shape_of(index):
        dim_of(input, dim)
        return indexing.take(shapes.reshape(input, -1), constant(index, 0, index.shape, "int64"))
    axis, index = indices_into("gather", input, dim, index)
    found = torch_spellings.gather(with_axis(input), axis, with_axis(index))
    return found if len(index.shape) else shapes.reshape(found, ())


@export()
def index_select(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """Return the slices along `dim` at the 1-d `index`."""
    axis, index = indices_into("index_select", input, dim, index)
    found = torch_spellings.index_select(with_axis(input), axis, index)
    return found if len(input.shape) else shapes.reshape(found, ())


@export()
def take(input: Tensor, index: Tensor) -> Tensor:
    """Return the elements of the flattened `input` at `index`, in its shape."""
    return indexing.take(shapes.reshape(input, -1), index)


@export()
def take_along_dim(input: Tensor, indices: Tensor, dim: int | None = None) -> Tensor:
    """As `gather`, but the other axes broadcast. With no `dim`, both are flattened."""
    if dim is None:
        return take(input, shapes.reshape(indices, -1))
    if len(shape_of(input)) == 0 == len(shape_of(indices)):
        return gather(input, dim, indices)
    return indexing.take_along_axis(input, indices, axis=dim)


def true_places(mask: Tensor) -> Tensor:
    """Return where the flattened `mask` is true."""
    return shapes.reshape(indexing.argwhere(shapes.reshape(mask, -1)), -1)


@export()
def masked_select(input: Tensor, mask: Tensor) -> Tensor:
    """Return as a vector the elements of `input` where `mask` is true. The two broadcast."""
    require_mask("masked_select", input, mask)
    input, mask = shapes.broadcast_arrays(input, mask)
    return indexing.take(shapes.reshape(input, -1), true_places(mask))


@export()
def argwhere(input: Tensor) -> Tensor:
    """Return a row with the indices of each element that is not zero."""
    found = indexing.argwhere(with_axis(input))
    return found if input.ndim else shapes.narrow(found, 1, 0, 0)


@export()
def nonzero(input: Tensor, *, as_tuple: bool = False) -> Any:
    """As `argwhere`, or with `as_tuple` a tensor of indices for each axis."""
    return indexing.nonzero(with_axis(input)) if as_tuple else argwhere(input)


@export()
def nonzero_static(input: Tensor, *, size: int, fill_value: int = -1) -> Tensor:
    """As `argwhere`, cut off or filled up to `size` rows."""
    found, (rows,) = argwhere(input), as_shape(size)
    kept = min(rows, found.shape[0])
    widths = [(0, rows - kept), (0, 0)]
    return padding.pad(shapes.narrow(found, 0, 0, kept), widths, constant_values=fill_value)


@export()
def unravel_index(indices: Tensor, shape: int | Sequence[int]) -> tuple[Tensor, ...]:
    """Return, for indices into a flattened tensor of `shape`, the indices along each axis."""
    sizes = as_shape(shape)
    flat = as_indices(adapter_of(indices), "unravel_index", indices)
    return tuple(
        remainder(floor_divide(flat, count_of(sizes[axis + 1 :])), size)
        for axis, size in enumerate(sizes)
    )
