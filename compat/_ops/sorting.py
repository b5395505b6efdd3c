"""Sorting and searching. Sorts are always stable, and NaN is the largest value."""

from __future__ import annotations

import math
from collections.abc import Sequence
from operator import index
from typing import Literal, NamedTuple

from compat._dtypes import FLOAT
from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.arithmetic import floor_divide
from compat._ops.checks import as_axis, known, one_of
from compat._ops.copying import positive
from compat._ops.creation import positions
from compat._ops.elementwise import (
    add,
    equal,
    greater,
    greater_equal,
    isnan,
    less,
    minimum,
    multiply,
    subtract,
)
from compat._ops.indexing import take, take_along_axis
from compat._ops.promotion import ORDERED, REAL_FLOATING, category_of, constant, promoted
from compat._ops.reductions.lines import flattened_last
from compat._ops.selection import where
from compat._ops.shapes import narrow, reshape, squeeze
from compat._registry.dispatch import adapter_of, require_tensor
from compat._registry.overrides import overridable
from compat._typing import Axes, Scalar, Tensor, TensorLike

Side = Literal["left", "right"]


class TopK(NamedTuple):
    values: Tensor
    indices: Tensor


@overridable
def argsort(
    x: TensorLike, /, *, axis: int = -1, descending: bool = False, stable: bool = True
) -> Tensor:
    """Return the indices that sort `x` along `axis`. Equal values keep their order."""
    adapter, (x,) = promoted("argsort", ORDERED, x)
    position = as_axis(axis, x.ndim)
    if 0 in x.shape:
        return constant(x, 0, x.shape, "int64")
    return adapter.dtypes.widened(adapter.indexing.argsort, detach(x), position, bool(descending))


@overridable
def sort_with_indices(x: Tensor, axis: int, descending: bool) -> Sequence[Tensor]:
    order = argsort(x, axis=axis, descending=descending)
    return take_along_axis(x, order, axis=axis), order


def sort(
    x: TensorLike, /, *, axis: int = -1, descending: bool = False, stable: bool = True
) -> Tensor:
    """Return the values of `x` sorted along `axis`.

    >>> compat.sort(compat.asarray([3, 1, 2]), descending=True).tolist()
    [3, 2, 1]
    """
    return sort_with_indices(x, axis, descending)[0]


@overridable
def topk(x: Tensor, /, k: int, *, axis: int = -1, largest: bool = True) -> TopK:
    """Return the `k` largest or smallest values along `axis`, in order, and their indices.

    Of equal values the earlier comes first, which neither framework's own `topk` promises.

    >>> compat.topk(compat.asarray([1, 5, 3, 5]), 3).indices.tolist()
    [1, 3, 2]
    """
    order = argsort(x, axis=axis, descending=largest)
    position = as_axis(axis, x.ndim)
    require_rank(k, 0, x.shape[position])
    indices = positive(narrow(order, position, 0, index(k)))
    return TopK(take_along_axis(x, indices, axis=position), indices)


def require_rank(k: int, least: int, length: int) -> None:
    if not least <= index(k) <= known(length):
        raise ValueError(f"k must be from {least} to {length}, not {k}")


def topk_by_selection(x: Tensor, k: int, axis: int, largest: bool) -> TopK:
    """`topk` for 0 < k < length, in linear time: the framework selects, and ties are settled."""
    adapter, data = adapter_of(x), detach(x)
    readable, ahead = adapter.dtypes.is_readable(x), greater if largest else less
    values, indices = _selected(data, k + 1, axis, largest)
    last = narrow(values, axis, k - 1, 1)
    if not readable or not reductions.all(
        ahead(narrow(values, axis, 0, k), narrow(values, axis, 1, k))
    ):
        count = min(4 * k, x.shape[axis])
        if readable:
            values, indices = _selected(data, count, axis, largest)
        if readable and reductions.all(ahead(last, narrow(values, axis, count - 1, 1))):
            indices = sort(indices, axis=axis)  # they hold every equal of the last
        else:
            indices = _earliest(data, last, k, axis, largest)
        order = argsort(take_along_axis(data, indices, axis=axis), axis=axis, descending=largest)
        indices = take_along_axis(indices, order, axis=axis)
    indices = positive(narrow(indices, axis, 0, k))
    return TopK(take_along_axis(x, indices, axis=axis), indices)


def _selected(x: Tensor, k: int, axis: int, largest: bool) -> Sequence[Tensor]:
    adapter = adapter_of(x)
    return adapter.dtypes.widened(adapter.reductions.topk, x, k, axis, largest, True)  # type: ignore[no-any-return]


def _earliest(x: Tensor, last: Tensor, k: int, axis: int, largest: bool) -> Tensor:
    """Return the indices of the values ahead of `last`, then of its first equals: `k` in all."""
    high, low = (x, last) if largest else (last, x)
    ahead, level = greater(high, low), equal(x, last)
    if category_of(x) == FLOAT:
        ahead, level = ahead | (isnan(high) & ~isnan(low)), level | (isnan(x) & isnan(last))
    length = x.shape[axis]
    earliness = reshape(subtract(length, positions(x, length)), (-1, *[1] * (x.ndim - axis - 1)))
    keys = where(ahead, add(earliness, length), where(level, earliness, 0))
    return _selected(keys, k, axis, True)[1]


@overridable
def extremes_with_indices(x: Tensor, axis: int, largest: bool, keepdims: bool) -> Sequence[Tensor]:
    """Return the first extreme of each line, which alone gets a gradient, and its index."""
    find = reductions.argmax if largest else reductions.argmin
    indices = find(x, axis=axis, keepdims=True)
    found = [take_along_axis(x, indices, axis=axis), indices]
    return found if keepdims else [squeeze(part, axis) for part in found]


def median(x: TensorLike, /, *, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Return the median as NumPy does: of an even count, the mean of the middle two."""
    _, (x,) = promoted("median", REAL_FLOATING, x)
    if 0 in x.shape:
        return reductions.mean(x, axis=axis, keepdims=keepdims)
    lines, shape = flattened_last(x, axis, keepdims)
    ordered, last, count = sort(lines), lines.ndim - 1, lines.shape[-1]
    middle = narrow(ordered, last, count // 2, 1)
    if count % 2 == 0:
        middle = add(multiply(narrow(ordered, last, count // 2 - 1, 1), 0.5), multiply(middle, 0.5))
    return reshape(where(isnan(narrow(ordered, last, count - 1, 1)), math.nan, middle), shape)


@overridable
def searchsorted(
    x1: Tensor,
    x2: Tensor | Scalar,
    /,
    *,
    side: Side = "left",
    sorter: Tensor | None = None,
) -> Tensor:
    """Return where each value of `x2` would go in the sorted 1-d tensor `x1`."""
    one_of("side", side, ("left", "right"))
    require_tensor(x1)
    if x1.ndim != 1:
        raise ValueError(f"searchsorted takes a 1-d tensor first, not the shape {tuple(x1.shape)}")
    adapter, (line, values) = promoted("searchsorted", ORDERED, detach(x1), detach(x2))
    if 0 in line.shape or 0 in values.shape:
        return constant(line, 0, values.shape, "int64")
    line = line if sorter is None else take(line, sorter)
    flat, right = reshape(values, (-1,)), side == "right"
    kernel = adapter.indexing.searchsorted
    if category_of(line) < FLOAT:
        return reshape(adapter.dtypes.widened(kernel, line, flat, right), values.shape)
    # The frameworks disagree about NaN, so they never see one.
    line_nan, value_nan, length = isnan(line), isnan(flat), known(line.shape[0])
    numbers = subtract(length, reductions.sum(line_nan))
    line, flat = where(line_nan, math.inf, line), where(value_nan, math.inf, flat)
    found = minimum(adapter.dtypes.widened(kernel, line, flat, right), numbers)
    return reshape(where(value_nan, length if right else numbers, found), values.shape)


@overridable
def bisect(lines: Tensor, values: Tensor, right: bool) -> Tensor:
    """Search each sorted line, the last axis, for the matching line of `values`.

    Both have one dtype and the same leading sizes. NaN compares as in torch: it goes to the end.
    """
    length = known(lines.shape[-1])
    start, end = [constant(values, edge, values.shape, "int64") for edge in (0, length)]
    for _ in range(0 if 0 in values.shape else length.bit_length()):
        middle = floor_divide(add(start, end), 2)
        pivot = take_along_axis(lines, minimum(middle, length - 1))
        before = (greater if right else greater_equal)(pivot, values)
        start = where(before, start, minimum(add(middle, 1), end))
        end = where(before, middle, end)
    return start
