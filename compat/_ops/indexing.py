"""Reading and writing by index. A negative index counts from the end.

On the CPU an index out of range is an `IndexError`. On an accelerator it is not checked, since
that would make the caller wait.
"""

from __future__ import annotations

from collections.abc import Sequence
from operator import index
from typing import TYPE_CHECKING, Any

from compat._dtypes import name_of
from compat._ops.arithmetic import remainder
from compat._ops.checks import (
    REFUSALS,
    as_axis,
    as_scalar,
    as_shape,
    broadcast_shapes,
    count_of,
    one_of,
)
from compat._ops.creation import positions
from compat._ops.promotion import (
    ANY,
    INTEGERS,
    cast,
    constant,
    dtype_in,
    holds_any,
    promoted,
    require_compatible,
)
from compat._ops.reductions import cumulative_sum, only_axis
from compat._ops.selection import clip, where
from compat._ops.shapes import broadcast_to, concat, reshape, unstack
from compat._registry.dispatch import adapter_of, is_tensor, require_same_framework
from compat._typing import Scalar, Tensor

if TYPE_CHECKING:
    from compat._contract import Adapter


def as_indices(adapter: Adapter, function: str, indices: Tensor) -> Tensor:
    if isinstance(indices, adapter.TYPES) and indices.dtype in adapter.INDEX:
        return indices
    require_same_framework(adapter, [indices])
    dtype_in(INTEGERS, f"for indices, {function}", name_of(adapter, indices))
    return cast(adapter, indices, "int64")


def require_in_range(indices: Tensor, low: int, size: int) -> None:
    """Raise if an index lies outside [low, size), where reading them is allowed."""
    if size == 0 and 0 not in indices.shape:
        raise IndexError("cannot index an axis of size 0")
    if adapter_of(indices).dtypes.is_readable(indices) and 0 not in indices.shape:
        smallest, largest = int(indices.min()), int(indices.max())
        if smallest < low or largest >= size:
            bad = smallest if smallest < low else largest
            raise IndexError(f"index {bad} is out of range for a size of {size}")


def from_front(indices: Tensor, size: int) -> Tensor:
    return where(indices < 0, indices + size, indices)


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
    flat = reshape(x, (count_of(x.shape),))
    return reshape(adapter_of(x).shapes.narrow(flat, 0, 0, 0), shape)


def take(x: Tensor, indices: Tensor, /, *, axis: int | None = None) -> Tensor:
    """Return the entries of `x` at `indices` along `axis`, which a 1-d `x` may leave out."""
    adapter = adapter_of(x)
    if (
        adapter.STRICT
        and not adapter.is_compiling()
        and axis is not None
        and isinstance(indices, adapter.TYPES)
        and indices.ndim == 1 <= x.ndim
    ):
        try:
            return adapter.indexing.take(x, indices, axis)
        except REFUSALS:
            pass
    indices = as_indices(adapter, "take", indices)
    shape, picked = x.shape, indices.shape
    position = only_axis(x, axis) if axis is None else as_axis(axis, len(shape))
    if len(picked) == 1 and picked[0] and 0 not in shape:
        return _read(adapter.indexing.take, x, indices, position)
    result = as_shape((*shape[:position], *picked, *shape[position + 1 :]))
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
        broadcast_to(x, (*rest[:axis], length, *rest[axis:])),
        broadcast_to(indices, (*rest[:axis], count, *rest[axis:])),
    )


def take_along_axis(x: Tensor, indices: Tensor, /, *, axis: int = -1) -> Tensor:
    """Return, for each line of `x` along `axis`, the entries at the matching line of `indices`."""
    adapter = adapter_of(x)
    if (
        adapter.STRICT
        and not adapter.is_compiling()
        and getattr(indices, "shape", None) == x.shape != ()
    ):
        try:
            return adapter.indexing.gather(x, indices, axis)
        except REFUSALS:
            pass
    indices = as_indices(adapter, "take_along_axis", indices)
    position = as_axis(axis, x.ndim)
    x, indices = _aligned(x, indices, position)
    if 0 in indices.shape or 0 in x.shape:
        return _nothing(x, indices, position, indices.shape)
    return _read(adapter.indexing.gather, x, indices, position)


def _write(
    kernel: Any, x: Tensor, values: Any, shape: Sequence[int], indices: Tensor, axis: int
) -> Tensor:
    adapter, (x, values) = promoted("a write by index", ANY, x, values)
    values = broadcast_to(values, shape)
    require_in_range(indices, -x.shape[axis], x.shape[axis])
    if 0 in shape:
        return adapter.creation.clone(x)
    return adapter.dtypes.widened(kernel, x, values, from_front(indices, x.shape[axis]), axis)


def put_along_axis(
    x: Tensor, indices: Tensor, values: Tensor | Scalar, /, axis: int = -1
) -> Tensor:
    """Return a copy of `x` with `values` written where `take_along_axis` would read.

    Within one line the indices should be distinct: which of two writes wins is up to the device.
    """
    adapter = adapter_of(x)
    position = as_axis(axis, x.ndim)
    grown, indices = _aligned(x, as_indices(adapter, "put_along_axis", indices), position)
    if tuple(grown.shape) != tuple(x.shape):
        raise ValueError(f"indices of shape {tuple(indices.shape)} do not fit {tuple(x.shape)}")
    return _write(adapter.indexing.scatter, x, values, indices.shape, indices, position)


def index_add(x: Tensor, indices: Tensor, values: Tensor | Scalar, /, axis: int = 0) -> Tensor:
    """Return a copy of `x` with the slices of `values` added at the 1-d `indices` along `axis`."""
    adapter = adapter_of(x)
    position = as_axis(axis, x.ndim)
    indices = as_indices(adapter, "index_add", indices)
    if indices.ndim != 1:
        raise ValueError(f"index_add takes 1-d indices, not the shape {tuple(indices.shape)}")
    shape = [indices.shape[0] if i == position else size for i, size in enumerate(x.shape)]
    return _write(adapter.indexing.index_add, x, values, shape, indices, position)


def nonzero(x: Tensor, /) -> tuple[Tensor, ...]:
    """Return the indices of the values that are not zero, one tensor for each axis."""
    adapter = adapter_of(x)
    if x.ndim == 0:
        raise ValueError("nonzero needs at least one axis. Use compat.reshape(x, (1,)) first.")
    if 0 in x.shape:
        return tuple([constant(x, 0, (0,), "int64") for _ in x.shape])
    return unstack(adapter.indexing.nonzero(cast(adapter, x, "bool")), axis=1)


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
        grid = (count_of(before), length, count, count_of(after))
        spread = broadcast_to(reshape(x, (*grid[:2], 1, grid[3])), grid)
        return reshape(spread, (*before, length * count, *after))
    counts = broadcast_to(as_indices(adapter, "repeat", repeats), (length,))
    if holds_any(counts < 0):
        raise ValueError("repeats cannot be negative")
    ends = cumulative_sum(counts)
    total = int(adapter.shapes.narrow(ends, 0, length - 1, 1).sum()) if length else 0
    sources = positions(x, as_shape(total)[0])
    return take(
        x, adapter.indexing.searchsorted(ends, sources, True) if total else sources, axis=position
    )


def pad(
    x: Tensor,
    /,
    pad_width: int | Sequence[Any],
    mode: str = "constant",
    *,
    constant_values: Scalar = 0,
) -> Tensor:
    """Return `x` padded as by `numpy.pad`: a (before, after) pair for each axis, in order.

    One number or one pair serves every axis. `mode` is "constant", "edge", "reflect",
    "symmetric" or "wrap".
    """
    adapter = adapter_of(x)
    one_of("mode", mode, ("constant", "edge", "reflect", "symmetric", "wrap"))
    result = x
    for axis, (before, after) in enumerate(_pad_pairs(pad_width, x.ndim)):
        if (before or after) and mode == "constant":
            value = as_scalar(constant_values)
            shapes = [
                [n if i == axis else size for i, size in enumerate(result.shape)]
                for n in (before, after)
            ]
            head, tail = [constant(x, value, as_shape(shape)) for shape in shapes]
            result = concat(
                [part for part in (head, result, tail) if part is result or part.shape[axis]],
                axis=axis,
            )
        elif before or after:
            result = take(result, _pad_sources(x, x.shape[axis], before, after, mode), axis=axis)
    return adapter.creation.clone(x) if result is x else result


def _pad_pairs(pad_width: Any, ndim: int) -> list[tuple[int, ...]]:
    widths: Any = (
        pad_width if isinstance(pad_width, (int, float, list, tuple)) else pad_width.tolist()
    )
    nested = isinstance(widths, (list, tuple)) and widths and isinstance(widths[0], (list, tuple))
    pairs = [as_shape(pair) for pair in (widths if nested else [widths])]
    if ndim and (
        len(pairs) not in (1, ndim) or [pair for pair in pairs if len(pair) not in (1, 2)]
    ):
        raise ValueError(
            f"pad_width must be a number, a pair, or a pair for each of the {ndim} axes"
        )
    return [(pairs[axis % len(pairs)][0], pairs[axis % len(pairs)][-1]) for axis in range(ndim)]


def _pad_sources(x: Tensor, length: int, before: int, after: int, mode: str) -> Tensor:
    if length == 0:
        raise ValueError(f"cannot pad an empty axis in mode {mode!r}. Use mode 'constant'.")
    places = positions(x, before + length + after) - before
    if mode == "edge" or length == 1:
        return clip(places, 0, length - 1)
    period = {"wrap": length, "reflect": 2 * length - 2, "symmetric": 2 * length}[mode]
    places = remainder(places, period)
    return where(places < length, places, period - int(mode == "symmetric") - places)
