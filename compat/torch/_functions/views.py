"""Functions that change the axes of a tensor, and share its memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from compat import _dtypes
from compat._errors import UnsupportedError
from compat._grad.flags import detach
from compat._ops import aliasing, conversion, shapes
from compat._ops.checks import UNKNOWN, as_axis, as_ints, count_of, known, merged
from compat._ops.complex_parts import conj
from compat._ops.promotion import category_of
from compat._ops.reshaping import swap_axes
from compat._registry.dispatch import adapter_of
from compat._typing import DType, Tensor
from compat.torch import _types
from compat.torch._sizes import dims_of, shape_of, sizes_from
from compat.torch._table import VIEWS, attribute, export, method


def _reshaped(x: Tensor, sizes: Sequence[Any]) -> Tensor:
    """`reshape`, in which one size that a trace does not know may stand where a -1 could."""
    try:
        return shapes.reshape(x, sizes)
    except UnsupportedError:
        opened = [-1 if isinstance(size, _types.TracedSize) else size for size in sizes]
        if opened.count(-1) != 1:
            raise
    return shapes.reshape(x, opened)


@method()
def view(self: Tensor, *shape: Any, size: Any = None, dtype: DType = None) -> Tensor:
    """Return the same elements in another shape, or the same bytes as another dtype.

    Unlike torch's, it takes any layout, so `contiguous` need not come first.
    """
    if len(shape) == 1 and not isinstance(shape[0], (int, tuple, list)):
        dtype = shape[0] if isinstance(shape[0], _types.dtype) else None
    if dtype is not None:
        return _reinterpreted(self, _dtypes.dtype_name(dtype))
    return aliasing.viewed(_reshaped, self, (sizes_from(shape, size),), {}, True)


VIEWS.add("view")  # not through `method`, which would take the other dtype for a view of elements


def _reinterpreted(x: Tensor, name: str) -> Tensor:
    adapter = adapter_of(x)
    own = _dtypes.name_of(adapter, x)
    if own == name:
        return view_as(x, x)
    bits, wanted = _dtypes.BITS[own], _dtypes.BITS[name]
    if bits != wanted and (not x.ndim or known(x.shape[-1]) * bits % wanted):
        raise ValueError(
            f"the last axis of the shape {tuple(x.shape)} of {own} holds no whole number of {name}"
        )
    dense = detach(x) if bits == wanted else adapter.creation.dense(x)
    return adapter.shapes.view_dtype(dense, adapter.dtypes.BY_NAME[name])


@method(view=True)
def view_as(self: Tensor, other: Tensor) -> Tensor:
    """As `view`, with the shape of `other`."""
    return shapes.reshape(self, shape_of(other))


@export(view=True)
def reshape(input: Tensor, shape: Sequence[int]) -> Tensor:
    """Return the elements of `input` in a new shape, in which one size may be -1.

    >>> compat.torch.reshape(compat.torch.arange(4), (2, -1)).tolist()
    [[0, 1], [2, 3]]
    """
    return _reshaped(input, shape)


def _reshape(self: Tensor, *sizes: Any, shape: Any = None) -> Tensor:
    return _reshaped(self, sizes_from(sizes, shape))


_reshape.__name__ = "reshape"  # by which the table knows that it may copy
method(view=True)(_reshape)


@method(view=True)
def reshape_as(self: Tensor, other: Tensor) -> Tensor:
    """As `reshape`, with the shape of `other`."""
    return shapes.reshape(self, shape_of(other))


@export(view=True)
def flatten(input: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    """Return `input` with the axes from `start_dim` to `end_dim` made one."""
    shape = tuple(shape_of(input))
    start, end = as_axis(start_dim, len(shape) or 1), as_axis(end_dim, len(shape) or 1)
    if start > end:
        raise ValueError(f"start_dim, {start_dim}, comes after end_dim, {end_dim}")
    if start == end and shape:
        return input
    size = merged(shape[start : end + 1])
    return shapes.reshape(input, (*shape[:start], size, *shape[end + 1 :]))


@export(view=True)
def ravel(input: Tensor) -> Tensor:
    """Return the elements of `input` as a contiguous tensor with one axis."""
    return shapes.reshape(conversion.contiguous(input), (-1,))


@export(view=True)
def unflatten(input: Tensor, dim: int, sizes: Sequence[int]) -> Tensor:
    """Return `input` with the axis `dim` cut into several, of which one size may be -1."""
    shape, parts = tuple(shape_of(input)), as_ints(sizes)
    axis = as_axis(dim, len(shape))
    given = count_of([size for size in parts if size > 0]) * (0 not in parts)
    if parts.count(-1) == 1 and given and shape[axis] != UNKNOWN:
        parts = tuple(shape[axis] // given if size == -1 else size for size in parts)
    if not parts or (shape[axis] != UNKNOWN and (min(parts) < 0 or count_of(parts) != shape[axis])):
        raise ValueError(
            f"the sizes {tuple(sizes)} do not multiply to that of axis {dim} in {shape}"
        )
    return shapes.reshape(input, (*shape[:axis], *parts, *shape[axis + 1 :]))


@export(view=True)
def squeeze(input: Tensor, dim: int | Sequence[int] | None = None, *more: int) -> Tensor:
    """Return `input` without those axes among `dim`, by default among all, that have size 1."""
    shape = shape_of(input)
    if type(dim) is int and not more and -len(shape) <= dim < len(shape) and shape[dim] == 1:
        return shapes.squeeze(input, dim)
    axes = range(len(shape)) if dim is None else dims_of(input, (dim, *more) if more else dim)
    ones = [axis for axis in axes if shape and known(shape[axis]) == 1]
    return shapes.squeeze(input, ones) if ones else shapes.reshape(input, shape)


@export(view=True)
def unsqueeze(input: Tensor, dim: int) -> Tensor:
    """Return `input` with a new axis of size 1 at `dim`."""
    return shapes.expand_dims(input, dim)


@export("swapdims", view=True)
def transpose(input: Tensor, dim0: int, dim1: int) -> Tensor:
    """Return `input` with two axes swapped.

    >>> tuple(compat.torch.transpose(compat.torch.ones(2, 3, 4), 0, -1).shape)
    (4, 3, 2)
    """
    return swap_axes(input, dim0, dim1)


@export(view=True)
def swapaxes(input: Tensor, axis0: int, axis1: int) -> Tensor:
    """As `transpose`."""
    return swap_axes(input, axis0, axis1)


@export(view=True)
def t(input: Tensor) -> Tensor:
    """Return the transpose of a matrix. A vector or a number stays as it is."""
    if len(shape_of(input)) > 2:
        raise ValueError(f"t takes at most 2 axes, not the shape {tuple(input.shape)}. Use mT.")
    return _reversed(input)


def _reversed(x: Tensor) -> Tensor:
    return shapes.permute_dims(x, [*range(len(x.shape) - 1, -1, -1)])


def _conjugated(x: Tensor) -> Tensor:
    return aliasing.viewed(conj, x, (), {}, True) if category_of(x) == _dtypes.COMPLEX else x


@attribute(view=True)
def T(self: Tensor) -> Tensor:
    """This tensor with its axes reversed."""
    return _reversed(self)


@attribute(view=True)
def mT(self: Tensor) -> Tensor:
    """This tensor with its last two axes swapped."""
    return shapes.matrix_transpose(self) if len(self.shape) else _reversed(self)


@attribute()
def H(self: Tensor) -> Tensor:
    """The conjugate transpose of a matrix."""
    if len(self.shape) not in (0, 2):
        raise ValueError(f"H is for matrices, not the shape {tuple(self.shape)}. Use mH.")
    return adjoint(self)


@attribute()
def mH(self: Tensor) -> Tensor:
    """The conjugate transpose of the last two axes."""
    return adjoint(self)


@export()
def adjoint(input: Tensor) -> Tensor:
    """Return the conjugate transpose of the last two axes."""
    return _conjugated(mT.get(input))


@export(view=True)
def permute(input: Tensor, dims: Sequence[int]) -> Tensor:
    """Return `input` with its axes in the order `dims`."""
    return shapes.permute_dims(input, dims)


@method(name="permute", view=True)
def permute_method(self: Tensor, *order: Any, dims: Any = None) -> Tensor:
    """Return this tensor with its axes in the given order."""
    return shapes.permute_dims(self, sizes_from(order, dims))


@export("moveaxis", view=True)
def movedim(input: Tensor, source: Any, destination: Any) -> Tensor:
    """Return `input` with the axes `source` moved to `destination`, and the rest in their order."""
    if len(shape_of(input)):
        return shapes.moveaxis(input, source, destination)
    dims_of(input, source), dims_of(input, destination)  # for their errors
    return shapes.reshape(input, ())


@method()
def contiguous(self: Tensor, memory_format: Any = None) -> Tensor:
    """Return this tensor if its elements lie in that order without holes, or else such a copy."""
    if memory_format is None or "channels_last" not in str(memory_format):
        return aliasing.viewed(conversion.contiguous, self, (), {}, False)
    if len(self.shape) != (rank := 5 if "3d" in str(memory_format) else 4):
        raise ValueError(f"{memory_format} needs {rank} axes, not the shape {tuple(self.shape)}")
    last = movedim(self, 1, -1)
    dense = contiguous(last)
    return self if dense is last else shapes.moveaxis(dense, -1, 1)


@export()
def clone(input: Tensor, *, memory_format: Any = None) -> Tensor:
    """Return a copy of `input`, through which gradients flow."""
    return adapter_of(input).creation.clone(input)
