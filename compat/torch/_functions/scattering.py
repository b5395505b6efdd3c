"""Writing by index or by mask. Each returns a copy, and has an in-place form."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from compat import _dtypes
from compat._devices.placement import device_of, to_device
from compat._ops import indexing, scatter as core, shapes
from compat._ops.checks import count_of, known, one_of
from compat._ops.creation import positions
from compat._ops.elementwise import multiply
from compat._ops.indexing import as_indices, checked_from_front
from compat._ops.promotion import category_of, constant
from compat._registry.dispatch import adapter_of, is_tensor, require_same_framework
from compat._typing import Tensor
from compat.torch._functions.creation import number_from
from compat.torch._functions.gathering import indices_into, require_mask, true_places
from compat.torch._sizes import dim_of, shape_of, with_axis
from compat.torch._table import export

_Write = Callable[[Tensor, Tensor, Tensor, int], Tensor]
"""Takes a tensor, indices, values and an axis, as the functions of `_ops.scatter` do."""
_REDUCTIONS: dict[str, core.Reduce] = {
    **{"sum": "sum", "prod": "prod", "mean": "mean"},
    **{"amax": "max", "amin": "min"},
}


def _require_alike(function: str, x: Tensor, source: Tensor) -> None:
    adapter = adapter_of(x)
    require_same_framework(adapter, [source])
    own, given = _dtypes.name_of(adapter, x), _dtypes.name_of(adapter, source)
    if own != given:
        raise TypeError(f"{function} cannot write {given} into {own}. Cast the source first.")


def replace(x: Tensor, indices: Tensor, values: Tensor, axis: int) -> Tensor:
    if 0 in indices.shape:
        return indexing.unwritten(x, values)
    return indexing.scattered(x, values, indices, axis)


def _reducing(reduce: str, include_self: bool) -> _Write:
    one_of("reduce", reduce, tuple(_REDUCTIONS))
    return partial(core.scatter_reduce, reduce=_REDUCTIONS[reduce], include_self=include_self)


def _flat_indices(shape: Sequence[int], index: Tensor, axis: int) -> Tensor:
    """Return the places that `index` names along `axis`, in a flattened tensor of `shape`."""
    flat = index * count_of(shape[axis + 1 :])
    for other, count in enumerate(index.shape):
        if other != axis:
            line = positions(index, count) * count_of(shape[other + 1 :])
            flat = flat + shapes.reshape(line, (count, *[1] * (len(shape) - other - 1)))
    return shapes.reshape(flat, -1)


def _scatter(function: str, write: _Write, x: Tensor, dim: int, index: Tensor, src: Tensor) -> Any:
    """Write `src` at an `index` that may be smaller than it, and than `x`, along any axis."""
    _require_alike(function, x, src)
    if 0 in shape_of(index):
        dim_of(x, dim)
        return indexing.unwritten(x, shapes.narrow(shapes.reshape(src, -1), 0, 0, 0))
    axis, index = indices_into(function, x, dim, index)
    target, index, src = with_axis(x), with_axis(index), with_axis(src)
    own, picked, given = tuple(target.shape), tuple(index.shape), tuple(src.shape)
    room = (*own[:axis], *picked[axis : axis + 1], *own[axis + 1 :])
    if not picked == room == given:
        if not len(own) == len(picked) == len(given) or any(
            known(count) > min(known(size), known(held))
            for count, size, held in zip(picked, room, given, strict=True)
        ):
            raise ValueError(
                f"an index of shape {picked} must fit into the source, {given}, and along all "
                f"axes but {axis} into the target, {own}"
            )
        for other, count in enumerate(picked):
            src = src if count == given[other] else shapes.narrow(src, other, 0, count)
    if picked != room:
        index, axis = _flat_indices(own, index, axis), 0
        target, src = shapes.reshape(target, -1), shapes.reshape(src, -1)
    result = write(target, index, src, axis)
    return result if target is x else shapes.reshape(result, x.shape)


@export()
def scatter(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Any = None,
    *,
    value: Any = None,
    reduce: str | None = None,
) -> Tensor:
    """Return `input` with `src`, a tensor or a number, written where `gather` would read.

    >>> x = compat.torch.zeros(1, 3)
    >>> compat.torch.scatter(x, 1, compat.torch.tensor([[2]]), 1.0).tolist()
    [[0.0, 0.0, 1.0]]
    """
    one_of("reduce", reduce, (None, "add", "multiply"))
    if not is_tensor(src):
        src = constant(input, number_from(value if src is None else src), shape_of(index))
    write = _reducing("sum" if reduce == "add" else "prod", True) if reduce else replace
    return _scatter("scatter", write, input, dim, index, src)


@export()
def scatter_add(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    """Return `input` with `src` added where `gather` would read."""
    return _scatter("scatter_add", core.scatter_add, input, dim, index, src)


@export()
def scatter_reduce(
    input: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str, *, include_self: bool = True
) -> Tensor:
    """As `scatter_add`, by "sum", "prod", "mean", "amax" or "amin"."""
    reduce = {"max": "amax", "min": "amin"}.get(reduce, reduce)
    return _scatter("scatter_reduce", _reducing(reduce, include_self), input, dim, index, src)


def _by_slices(
    function: str, write: _Write, x: Tensor, dim: int, index: Tensor, source: Any
) -> Any:
    """Write the slices of `source` along `dim` at the 1-d `index`."""
    _require_alike(function, x, source)
    axis, index = indices_into(function, x, dim, index)
    target, index, source = with_axis(x), with_axis(index), with_axis(source)
    own = tuple(target.shape)
    wanted = (*own[:axis], *index.shape, *own[axis + 1 :])
    if len(wanted) != len(own) or tuple(source.shape) != wanted:
        raise ValueError(
            f"{function} takes a 1-d index and one slice of {own} for each, not an index of shape "
            f"{tuple(index.shape)} and a source of shape {tuple(source.shape)}"
        )
    result = (
        indexing.unwritten(target, source) if 0 in wanted else write(target, index, source, axis)
    )
    return result if target is x else shapes.reshape(result, ())


def _spreading(write: _Write) -> _Write:
    """Return `write`, for a 1-d index that serves every line along the axis."""

    def spread(x: Tensor, index: Tensor, source: Tensor, axis: int) -> Tensor:
        line = shapes.reshape(index, (-1, *[1] * (x.ndim - axis - 1)))
        return write(x, shapes.broadcast_to(line, source.shape), source, axis)

    return spread


def _add_slices(x: Tensor, index: Tensor, source: Tensor, axis: int) -> Tensor:
    return indexing.added(x, source, index, axis)


@export()
def index_add(input: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Any = 1) -> Tensor:
    """Return `input` with the slices of `alpha * source` added at the 1-d `index` along `dim`."""
    if alpha != 1:
        source = multiply(source, constant(source, number_from(alpha)))
    return _by_slices("index_add", _add_slices, input, dim, index, source)


@export()
def index_copy(input: Tensor, dim: int, index: Tensor, source: Tensor) -> Tensor:
    """Return `input` with the slices of `source` written at the 1-d `index` along `dim`."""
    return _by_slices("index_copy", _spreading(replace), input, dim, index, source)


@export()
def index_reduce(
    input: Tensor,
    dim: int,
    index: Tensor,
    source: Tensor,
    reduce: str,
    *,
    include_self: bool = True,
) -> Tensor:
    """As `index_add`, by "prod", "mean", "amax" or "amin"."""
    write = _spreading(_reducing(reduce, include_self))
    return _by_slices("index_reduce", write, input, dim, index, source)


def _filling(function: str, x: Tensor, value: Any) -> Any:
    """Return a number, or a tensor with no axes on the device of `x`."""
    if not is_tensor(value):
        return value
    if len(value.shape):
        raise ValueError(f"{function} takes a number, not a tensor of shape {tuple(value.shape)}")
    if category_of(value) == _dtypes.COMPLEX != category_of(x):
        raise TypeError(f"{function} cannot write a complex number into a real tensor")
    return to_device(value, device_of(x))


@export()
def index_fill(input: Tensor, dim: int, index: Tensor, value: Any) -> Tensor:
    """Return `input` with `value` in the slices at the 1-d `index` along `dim`."""
    axis, shape = dim_of(input, dim), tuple(with_axis(input).shape)
    index = with_axis(as_indices(adapter_of(input), "index_fill", index))
    if index.ndim > 1:
        raise ValueError(f"index_fill takes a 1-d index, not the shape {tuple(index.shape)}")
    line = indexing.put_along_axis(constant(input, 0, (known(shape[axis]),), "bool"), index, True)
    mask = shapes.reshape(line, (shape[axis], *[1] * (len(shape) - axis - 1))[: input.ndim])
    return core.masked_fill(input, mask, _filling("index_fill", input, value))


@export()
def masked_fill(input: Tensor, mask: Tensor, value: Any) -> Tensor:
    """Return `input`, in its own dtype, with `value` where `mask` is true.

    >>> x = compat.torch.arange(3)
    >>> compat.torch.masked_fill(x, x > 1, -1).tolist()
    [0, 1, -1]
    """
    require_mask("masked_fill", input, mask)
    return core.masked_fill(input, mask, _filling("masked_fill", input, value))


def at_flat(write: _Write, x: Tensor, places: Tensor, values: Tensor) -> Tensor:
    flat = [shapes.reshape(tensor, -1) for tensor in (x, places, values)]
    return shapes.reshape(write(flat[0], flat[1], flat[2], 0), x.shape)


@export()
def masked_scatter(input: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    """Return `input` with the first elements of `source`, in order, where `mask` is true."""
    require_mask("masked_scatter", input, mask)
    _require_alike("masked_scatter", input, source)
    input, mask = shapes.broadcast_arrays(input, mask)
    places = true_places(mask)
    count, held = known(places.shape[0]), count_of(source.shape)
    if count > held:
        raise ValueError(f"the mask has {count} true values, and the source only {held} elements")
    return at_flat(replace, input, places, shapes.narrow(shapes.reshape(source, -1), 0, 0, count))


@export()
def put(input: Tensor, index: Tensor, source: Tensor, accumulate: bool = False) -> Tensor:
    """Return `input` with `source` written, or added, where `take` would read."""
    _require_alike("put", input, source)
    index = as_indices(adapter_of(input), "put", index)
    if count_of(index.shape) != count_of(source.shape):
        raise IndexError(
            f"put got {count_of(index.shape)} indices for {count_of(source.shape)} values"
        )
    places = checked_from_front(index, count_of(input.shape))
    return at_flat(core.scatter_add if accumulate else replace, input, places, source)
