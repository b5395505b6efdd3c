"""Sorting, order statistics and searching. Every sort is stable."""

from __future__ import annotations

import math
from operator import index
from typing import Any, Literal

from compat._dtypes import FLOAT, name_of
from compat._grad.flags import detach, requires_grad
from compat._ops import reductions, sorting
from compat._ops.arithmetic import floor_divide
from compat._ops.checks import known, one_of
from compat._ops.copying import positive
from compat._ops.creation import positions
from compat._ops.datatypes import astype
from compat._ops.derivatives import with_rule
from compat._ops.elementwise import add, isnan, maximum, multiply, subtract
from compat._ops.indexing import as_indices, require_in_range, take_along_axis
from compat._ops.promotion import (
    ONLY_FLOATING,
    ORDERED,
    category_of,
    constant,
    holds_any,
    promoted,
)
from compat._ops.reductions.lines import flattened_last
from compat._ops.rounding import ceil, floor, round
from compat._ops.selection import where
from compat._ops.shapes import moveaxis, narrow, reshape, squeeze
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import Scalar, Tensor
from compat.torch._axes import lines_of, restored
from compat.torch._functions.reductions import shared_rule
from compat.torch._table import export, returns

Interpolation = Literal["linear", "lower", "higher", "midpoint", "nearest"]
_Sort, _TopK, _KthValue, _Median, _NanMedian, _Mode = (
    returns(name, "values indices")
    for name in ("sort", "topk", "kthvalue", "median", "nanmedian", "mode")
)


@export()
def sort(
    input: Tensor, dim: int = -1, descending: bool = False, *, stable: bool | None = False
) -> Any:
    """Return the sorted values, and where each came from."""
    lines, axis = lines_of(input, dim)
    values, indices = sorting.sort_with_indices(lines, axis, descending)
    return _Sort(restored(values, input), restored(indices, input))


@export()
def argsort(
    input: Tensor, dim: int = -1, descending: bool = False, *, stable: bool = False
) -> Tensor:
    """Return the indices that sort `input` along `dim`."""
    lines, axis = lines_of(input, dim)
    return restored(sorting.argsort(lines, axis=axis, descending=descending), input)


@export()
def msort(input: Tensor) -> Tensor:
    """Return the values sorted along the first axis."""
    return sort(input, 0).values


@export()
def topk(input: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> Any:
    """Return the `k` largest or smallest values, and their indices. Ties come in no set order."""
    lines, axis = lines_of(input, dim)
    sorting.require_rank(k, 0, lines.shape[axis])
    adapter, (lines,) = promoted("topk", ORDERED, lines)
    if k == 0 or 0 in lines.shape or not input.ndim:
        values, indices = sorting.topk(lines, k if input.ndim else 1, axis=axis)
        return _TopK(restored(values, input), restored(indices, input))
    options = index(k), axis, bool(largest), bool(sorted)
    values, indices = adapter.dtypes.widened(adapter.reductions.topk, detach(lines), *options)
    if requires_grad(lines):
        values = take_along_axis(lines, indices, axis=axis)
    return _TopK(values, indices)


def _picked(input: Tensor, indices: Tensor, dim: int, keepdim: bool) -> tuple[Tensor, Tensor]:
    """Return the one value of each line at `indices`, which alone gets a gradient, and those."""
    lines, axis = lines_of(input, dim)
    values = take_along_axis(lines, indices, axis=axis)
    if keepdim and lines is input:
        return values, indices
    return squeeze(values, axis), squeeze(indices, axis)


def _order(function: str, input: Tensor, dim: int) -> tuple[Tensor, int, Tensor]:
    """Return the lines, their axis, and the indices that sort them."""
    lines, axis = lines_of(input, dim)
    if known(lines.shape[axis]) == 0:
        raise IndexError(
            f"{function} of no elements has no value: the shape is {tuple(input.shape)}"
        )
    return lines, axis, sorting.argsort(lines, axis=axis)


@export()
def kthvalue(input: Tensor, k: int, dim: int = -1, keepdim: bool = False) -> Any:
    """Return the `k`-th smallest values, counting from 1, and their indices."""
    lines, axis, order = _order("kthvalue", input, dim)
    sorting.require_rank(k, 1, lines.shape[axis])
    return _KthValue(*_picked(input, positive(narrow(order, axis, index(k) - 1, 1)), dim, keepdim))


def _middle(input: Tensor, dim: int, keepdim: bool, skips_nan: bool) -> tuple[Tensor, Tensor]:
    lines, axis, order = _order("median", input, dim)
    length = lines.shape[axis]
    numbers = reductions.sum(~isnan(lines), axis=axis, keepdims=True)
    # The first NaN comes right after the numbers.
    if skips_nan:
        rank = floor_divide(maximum(subtract(numbers, 1), 0), 2)
    else:
        rank = where(numbers < length, numbers, (length - 1) // 2)
    return _picked(input, take_along_axis(order, rank, axis=axis), dim, keepdim)


def _middle_of_whole(input: Tensor, skips_nan: bool) -> Tensor:
    if 0 in input.shape:
        return astype(constant(input, math.nan, (), "float32"), input.dtype)
    choose = with_rule(lambda x: _middle(reshape(x, (-1,)), 0, False, skips_nan)[0], shared_rule)
    return choose(input)


@export()
def median(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
    """Return the median, of an even count the lower one. With `dim`, its indices too."""
    if dim is None:
        return _middle_of_whole(input, False)
    return _Median(*_middle(input, dim, keepdim, False))


@export()
def nanmedian(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
    """Return the `median` of the values that are not NaN."""
    if dim is None:
        return _middle_of_whole(input, True)
    return _NanMedian(*_middle(input, dim, keepdim, True))


@export()
def mode(input: Tensor, dim: int = -1, keepdim: bool = False) -> Any:
    """Return the smallest of the commonest values, and where it last occurs."""
    lines, axis, order = _order("mode", input, dim)
    ordered = moveaxis(take_along_axis(detach(lines), order, axis=axis), axis, -1)
    seen_before = subtract(positions(lines, lines.shape[axis]), _first_equal(ordered))
    rank = moveaxis(reductions.argmax(seen_before, axis=-1, keepdims=True), -1, axis)
    return _Mode(*_picked(input, take_along_axis(order, rank, axis=axis), dim, keepdim))


def _first_equal(ordered: Tensor) -> Tensor:
    """Return where the run of each value starts. Each NaN is a run of its own."""
    if category_of(ordered) != FLOAT:
        return sorting.bisect(ordered, ordered, False)
    is_nan = isnan(ordered)
    numbers = where(is_nan, math.inf, ordered)
    own = positions(ordered, ordered.shape[-1])
    return where(is_nan, own, sorting.bisect(numbers, numbers, False))


def _levels(input: Tensor, q: Any) -> Tensor:
    if is_tensor(q) and (q.ndim > 1 or q.dtype not in (input.dtype,)):
        raise ValueError("q must be a number, or a 0-d or 1-d tensor with the dtype of the input")
    levels = q if is_tensor(q) else constant(input, q)
    if is_tensor(q):
        readable = adapter_of(q).dtypes.is_readable(q)
        outside = readable and holds_any(~((q >= 0) & (q <= 1)))
    else:
        outside = not 0 <= q <= 1
    if outside:
        raise ValueError("q must lie from 0 to 1")
    return levels


def _quantile(
    input: Tensor, q: Any, dim: int | None, keepdim: bool, interpolation: str, skips_nan: bool
) -> Tensor:
    one_of("interpolation", interpolation, ("linear", "lower", "higher", "midpoint", "nearest"))
    adapter, _ = promoted("quantile", ONLY_FLOATING, input)
    if 0 in input.shape or name_of(adapter, input).endswith("float16"):
        raise ValueError("quantile takes a float32 or float64 tensor that is not empty")
    levels = _levels(input, q)
    lines, shape = flattened_last(input, dim, keepdim)
    ordered, last = sorting.sort(lines), lines.shape[-1] - 1
    top = subtract(reductions.sum(~isnan(lines), axis=-1, keepdims=True), 1)
    ranks = multiply(reshape(levels, (-1,)), maximum(top, 0))
    ranks = ranks if skips_nan else where(top < last, last, ranks)  # where NaN is sorted to

    def at(places: Tensor) -> Tensor:
        return take_along_axis(ordered, astype(places, "int64"))

    if interpolation in ("lower", "higher", "nearest"):
        found = at({"lower": floor, "higher": ceil, "nearest": round}[interpolation](detach(ranks)))
    else:
        below = floor(detach(ranks))
        weight = subtract(ranks, below) if interpolation == "linear" else constant(input, 0.5)
        low, high = at(below), at(ceil(detach(ranks)))
        step = subtract(high, low)
        # From the nearer end, so that the result is exact at both.
        rising, falling = multiply(weight, step), multiply(subtract(weight, 1), step)
        found = where(weight < 0.5, add(low, rising), add(high, falling))
    return reshape(moveaxis(found, -1, 0), (*levels.shape, *shape))


@export()
def quantile(
    input: Tensor,
    q: Tensor | float,
    dim: int | None = None,
    keepdim: bool = False,
    *,
    interpolation: Interpolation = "linear",
) -> Tensor:
    """Return the `q`-quantiles. A 1-d `q` gives the first axis of the result."""
    return _quantile(input, q, dim, keepdim, interpolation, False)


@export()
def nanquantile(
    input: Tensor,
    q: Tensor | float,
    dim: int | None = None,
    keepdim: bool = False,
    *,
    interpolation: Interpolation = "linear",
) -> Tensor:
    """Return the `quantile` of the values that are not NaN."""
    return _quantile(input, q, dim, keepdim, interpolation, True)


@export()
def searchsorted(
    sorted_sequence: Tensor,
    input: Tensor | Scalar,
    *,
    out_int32: bool = False,
    right: bool = False,
    side: sorting.Side | None = None,
    sorter: Tensor = None,
) -> Tensor:
    """Return where each value would go in its sorted line, or in the only one."""
    one_of("side", side, (None, "right") if right else (None, "left", "right"))
    adapter, (lines, values) = promoted(
        "searchsorted", ORDERED, detach(sorted_sequence), detach(input)
    )
    own, sought = tuple(lines.shape), tuple(values.shape)
    if len(own) != 1 and (not own or len(own) != len(sought) or own[:-1] != sought[:-1]):
        raise ValueError(
            f"sorted lines of shape {own} need one axis, or the leading sizes of {sought}"
        )
    if sorter is not None:
        if tuple(sorter.shape) != own:
            raise ValueError(f"sorter needs the shape {own}, not {tuple(sorter.shape)}")
        require_in_range(as_indices(adapter, "searchsorted", sorter), 0, own[-1])
        lines = take_along_axis(lines, sorter)
    flat = reshape(values, (-1,)) if len(own) == 1 else values
    found = reshape(sorting.bisect(lines, flat, bool(right) or side == "right"), sought)
    return astype(found, "int32") if out_int32 else found


@export()
def bucketize(
    input: Tensor | Scalar, boundaries: Tensor, *, out_int32: bool = False, right: bool = False
) -> Tensor:
    """Return the bucket of each value, among the sorted 1-d `boundaries`."""
    if boundaries.ndim != 1:
        raise ValueError(f"boundaries needs one axis, not the shape {tuple(boundaries.shape)}")
    return searchsorted(boundaries, input, out_int32=out_int32, right=right)
