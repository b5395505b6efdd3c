"""Reading and writing by index. A negative index counts from the end.

On the CPU an index out of range is an `IndexError`. On an accelerator it is not checked, since
that would make the caller wait.
"""

from __future__ import annotations

from collections.abc import Sequence
from operator import index
from typing import TYPE_CHECKING, Any

from compat._dtypes import name_of
from compat._grad import higher_order
from compat._grad.flags import detach, requires_grad
from compat._ops.checks import (
    as_axis,
    as_shape,
    broadcast_shapes,
    known,
    merged,
    require_rank,
)
from compat._ops.creation import full_like, positions, zeros_like
from compat._ops.derivatives import with_rule
from compat._ops.promotion import (
    ANY,
    INTEGERS,
    cast,
    constant,
    dtype_in,
    promoted,
    require_compatible,
)
from compat._ops.reductions import cumulative_sum, only_axis
from compat._ops.reshaping import broadcast_beside
from compat._ops.selection import where
from compat._ops.shapes import broadcast_to, concat, narrow, reshape, tile, unstack
from compat._registry.dispatch import adapter_of, is_tensor, require_same_framework, require_tensor
from compat._registry.overrides import overridable
from compat._typing import Scalar, Tensor, TensorLike

if TYPE_CHECKING:
    from compat._contract import Adapter


def as_indices(adapter: Adapter, function: str, indices: Tensor) -> Tensor:
    if isinstance(indices, adapter.TYPES) and indices.dtype in (adapter.dtypes.BY_NAME["int64"],):
        return indices
    require_same_framework(adapter, [indices])
    dtype_in(INTEGERS, f"for indices, {function}", name_of(adapter, indices))
    return cast(adapter, indices, "int64")


@overridable
def bounds_of(indices: Tensor) -> tuple[int, int] | None:
    """Return the smallest and the largest index, if there are any and they may be read."""
    if 0 in indices.shape or not adapter_of(indices).dtypes.is_readable(indices):
        return None
    return int(indices.min()), int(indices.max())


def require_in_range(indices: Tensor, low: int, size: int) -> bool:
    """Raise if an index is seen to lie outside [low, size). Return whether one may be negative."""
    if size == 0 and 0 not in indices.shape:
        raise IndexError("cannot index an axis of size 0")
    bounds = bounds_of(indices)
    if bounds is None:
        return 0 not in indices.shape
    smallest, largest = bounds
    if smallest < low or largest >= size:
        bad = smallest if smallest < low else largest
        raise IndexError(f"index {bad} is out of range for a size of {size}")
    return smallest < 0


def from_front(indices: Tensor, size: int) -> Tensor:
    return where(indices < 0, indices + known(size), indices)


def checked_from_front(indices: Tensor, size: int) -> Tensor:
    return from_front(indices, size) if require_in_range(indices, -size, size) else indices


def _read(kernel: Any, x: Tensor, indices: Tensor, axis: int) -> Tensor:
    try:
        return kernel(x, indices, axis)
    except Exception:
        require_compatible(x, indices)
        require_in_range(indices, -x.shape[axis], x.shape[axis])
        raise


def _nothing(x: Tensor, indices: Tensor, axis: int, shape: Sequence[int]) -> Tensor:
    """Return the result of reading from an empty tensor, or with no indices."""
    require_in_range(indices, -x.shape[axis], x.shape[axis])
    return reshape(narrow(reshape(x, (merged(x.shape),)), 0, 0, 0), shape)


@overridable
def take(x: Tensor, indices: Tensor, /, *, axis: int | None = None) -> Tensor:
    """Return the entries of `x` at `indices` along `axis`, which a 1-d `x` may leave out.

    >>> compat.take(compat.asarray([10, 20, 30]), compat.asarray([2, 0, -1])).tolist()
    [30, 10, 30]
    """
    adapter = adapter_of(x)
    indices = as_indices(adapter, "take", indices)
    shape, picked = x.shape, indices.shape
    position = only_axis(x, axis) if axis is None else as_axis(axis, len(shape))
    if len(picked) == 1 and picked[0] and 0 not in shape:
        return _read(adapter.indexing.take, x, indices, position)
    result = (*shape[:position], *picked, *shape[position + 1 :])
    require_rank(len(result))
    if 0 in result or 0 in shape:
        return _nothing(x, indices, position, result)
    return reshape(_read(adapter.indexing.take, x, reshape(indices, (-1,)), position), result)


def _aligned(x: Tensor, indices: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """Return both broadcast along every axis but `axis`."""
    own, picked = list(x.shape), list(indices.shape)
    if len(own) != len(picked):
        raise ValueError(f"indices of shape {tuple(picked)} need as many axes as {tuple(own)}")
    length, count = own.pop(axis), picked.pop(axis)
    if own == picked:
        return x, indices
    rest = broadcast_shapes(own, picked)
    return (
        broadcast_beside(x, (*rest[:axis], length, *rest[axis:])),
        broadcast_beside(indices, (*rest[:axis], count, *rest[axis:])),
    )


@overridable
def take_along_axis(x: Tensor, indices: Tensor, /, *, axis: int = -1) -> Tensor:
    """Return, for each line of `x` along `axis`, the entries at the matching line of `indices`."""
    adapter = adapter_of(x)
    indices = as_indices(adapter, "take_along_axis", indices)
    position = as_axis(axis, x.ndim)
    x, indices = _aligned(x, indices, position)
    if 0 in indices.shape or 0 in x.shape:
        return _nothing(x, indices, position, indices.shape)
    return _read(adapter.indexing.gather, x, indices, position)


def _scatter_rule(
    g: Tensor, y: Tensor, x: Tensor, values: Tensor, indices: Tensor, axis: int
) -> tuple[Tensor, Tensor]:
    erased = scattered(g, constant(g, 0, indices.shape), indices, axis)
    return erased, take_along_axis(g, indices, axis=axis)


def _scatter(x: Tensor, values: Tensor, indices: Tensor, axis: int) -> Tensor:
    adapter = adapter_of(x)
    return adapter.dtypes.widened(adapter.indexing.scatter, x, values, indices, axis)


_scatter_with_rule = with_rule(_scatter, _scatter_rule)


@overridable
def scattered(x: Tensor, values: Tensor, indices: Tensor, axis: int) -> Tensor:
    """`put_along_axis`, for operands that fit, and indices that are in range from the front."""
    adapter = adapter_of(x)
    # As in torch, a value that a repeated index overwrites still gets the gradient of its place.
    if higher_order.mode.on or (
        adapter.grad.requires_grad(values) and adapter.dtypes.is_readable(values)
    ):
        return _scatter_with_rule(x, values, indices, axis)
    return _scatter(x, values, indices, axis)


@overridable
def added(x: Tensor, values: Tensor, indices: Tensor, axis: int) -> Tensor:
    """`index_add`, for operands that fit, and indices that are in range from the front."""
    adapter = adapter_of(x)
    return adapter.dtypes.widened(adapter.indexing.index_add, x, values, indices, axis)


def unwritten(x: Tensor, values: Tensor) -> Tensor:
    """Return the result of writing no `values` into `x`: a copy that is in the graph of both."""
    return reshape(concat([reshape(x, (merged(x.shape),)), reshape(values, (0,))]), x.shape)


def _write(
    core: Any, x: Tensor, values: Any, shape: Sequence[int], indices: Tensor, axis: int
) -> Tensor:
    _, (x, values) = promoted("a write by index", ANY, x, values)
    values = broadcast_beside(values, tuple(shape))
    indices = checked_from_front(indices, x.shape[axis])
    return unwritten(x, values) if 0 in shape else core(x, values, indices, axis)


@overridable
def put_along_axis(
    x: TensorLike, indices: TensorLike, values: TensorLike | Scalar, /, axis: int = -1
) -> Tensor:
    """Return a copy of `x` with `values` written where `take_along_axis` would read.

    Of two writes to one place, which wins is up to the device. The other gets no gradient.
    """
    return _put(_scattered_once, x, indices, values, axis)


def overwritten(x: Tensor, indices: Tensor, values: Tensor | Scalar, axis: int = -1) -> Tensor:
    """As `put_along_axis`, but as in torch a write that loses gets the gradient of its place."""
    return _put(scattered, x, indices, values, axis)


def _scattered_once(x: Tensor, values: Tensor, indices: Tensor, axis: int) -> Tensor:
    if requires_grad(values) and indices.shape[axis] != 1:
        turns = cumulative_sum(full_like(indices, 1), axis=axis) - 1
        last = scattered(zeros_like(x, dtype="int64"), turns, indices, axis)
        winners = take_along_axis(last, indices, axis=axis)
        # The losers write the winner's value, so a device may let any of them win below.
        values = where(
            winners == turns, values, take_along_axis(detach(values), winners, axis=axis)
        )
    return scattered(x, values, indices, axis)


def _put(core: Any, x: Tensor, indices: Tensor, values: Tensor | Scalar, axis: int) -> Tensor:
    adapter = adapter_of(x)
    position = as_axis(axis, x.ndim)
    grown, indices = _aligned(x, as_indices(adapter, "put_along_axis", indices), position)
    if tuple(grown.shape) != tuple(x.shape):
        raise ValueError(f"indices of shape {tuple(indices.shape)} do not fit {tuple(x.shape)}")
    return _write(core, x, values, indices.shape, indices, position)


@overridable
def index_add(x: Tensor, indices: Tensor, values: Tensor | Scalar, /, axis: int = 0) -> Tensor:
    """Return a copy of `x` with the slices of `values` added at the 1-d `indices` along `axis`."""
    adapter = adapter_of(x)
    position = as_axis(axis, x.ndim)
    indices = as_indices(adapter, "index_add", indices)
    if indices.ndim != 1:
        raise ValueError(f"index_add takes 1-d indices, not the shape {tuple(indices.shape)}")
    shape = [indices.shape[0] if i == position else size for i, size in enumerate(x.shape)]
    return _write(added, x, values, shape, indices, position)


@overridable
def counts_of(indices: Tensor, length: int) -> Tensor:
    """Return how often each integer below `length` occurs in the 1-d `indices`, which are such."""
    return index_add(constant(indices, 0, (length,), "int64"), indices, 1)


@overridable
def argwhere(x: Tensor) -> Tensor:
    """Return a row with the indices of each value that is not zero. `x` has axes."""
    adapter = adapter_of(x)
    if 0 in x.shape:
        return constant(x, 0, (0, x.ndim), "int64")
    return adapter.indexing.nonzero(cast(adapter, x, "bool"))


@overridable
def nonzero(x: Tensor, /) -> tuple[Tensor, ...]:
    """Return the indices of the values that are not zero, one tensor for each axis."""
    require_tensor(x)
    if x.ndim == 0:
        raise ValueError("nonzero needs at least one axis. Use compat.reshape(x, (1,)) first.")
    return unstack(argwhere(x), axis=1)


@overridable
def repeat(x: Tensor, repeats: int | Tensor, /, *, axis: int | None = None) -> Tensor:
    """Return `x` with each entry along `axis` repeated. With `axis=None` it is flattened first."""
    adapter = adapter_of(x)
    if axis is None:
        x, axis = reshape(x, -1), 0
    position = as_axis(axis, x.ndim)
    before, length, after = x.shape[:position], x.shape[position], x.shape[position + 1 :]
    if not is_tensor(repeats):
        count = index(repeats)
        if count < 0:
            raise ValueError(f"repeats cannot be negative, as {count} is")
        rows = reshape(x, (merged([*before, length]), merged(after)))
        return reshape(tile(rows, (1, count)), (*before, merged([length, count]), *after))
    counts = broadcast_to(as_indices(adapter, "repeat", repeats), (known(length),))
    # The size of the result depends on the counts, so they are read on any device.
    if length and int(counts.min()) < 0:
        raise ValueError("repeats cannot be negative")
    ends = cumulative_sum(counts)
    total = int(narrow(ends, 0, length - 1, 1).sum()) if length else 0
    sources = positions(x, as_shape(total)[0])
    return take(
        x, adapter.indexing.searchsorted(ends, sources, True) if total else sources, axis=position
    )
