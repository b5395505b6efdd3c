"""Distinct values, and counts of values. The shape of most results depends on the values."""

from __future__ import annotations

import math
from collections.abc import Sequence
from operator import index
from typing import Any

from compat._dtypes import INTEGER, name_of
from compat._grad.flags import detach
from compat._ops import reductions, sets
from compat._ops.checks import as_axis, as_shape
from compat._ops.copying import positive
from compat._ops.creation import positions
from compat._ops.datatypes import astype
from compat._ops.elementwise import add, divide, minimum, multiply, not_equal, subtract
from compat._ops.indexing import counts_of, index_add, nonzero, put_along_axis, take
from compat._ops.promotion import ONLY_FLOATING, category_of, constant, promoted
from compat._ops.reductions.lines import flattened_last
from compat._ops.selection import where
from compat._ops.shapes import concat, expand_dims, require_matrices, reshape, unstack
from compat._ops.slicing import narrow, select
from compat._ops.sorting import argsort, bisect
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import Scalar, Tensor
from compat.torch._operands import require_one_dtype
from compat.torch._table import export, returns

_Histogram = returns("histogram", "hist bin_edges")
_HistogramDD = returns("histogramdd", "hist bin_edges")


def _distinct(
    input: Tensor, dim: int | None, sorts: bool, with_inverse: bool, with_counts: bool
) -> Any:
    x, axis = (reshape(input, (-1,)), 0) if dim is None else (input, as_axis(dim, input.ndim))
    count = x.shape[axis]
    if count and 0 in x.shape:
        raise ValueError(f"the slices of {tuple(x.shape)} along {dim} are empty")
    rows, _ = flattened_last(detach(x), tuple([i for i in range(x.ndim) if i != axis]), False)
    order = positions(x, count)
    if sorts:  # stably by each column, from the last
        for column in reversed(range(rows.shape[1])):
            order = take(order, argsort(take(select(rows, 1, column), order)))
        rows = take(rows, order, axis=0)
    starts = constant(x, True, (min(count, 1),), "bool")
    if count > 1:
        changes = not_equal(narrow(rows, 0, 1, count - 1), narrow(rows, 0, 0, count - 1))
        starts = concat([starts, reductions.any(changes, axis=1)])
    (heads,) = nonzero(starts)
    results = [take(detach(x), take(order, heads), axis=axis)]
    if with_inverse:
        inverse = put_along_axis(order, order, subtract(reductions.cumulative_sum(starts), 1))
        results.append(reshape(inverse, input.shape) if dim is None else inverse)
    if with_counts:
        results.append(reductions.diff(heads, append=constant(heads, count, (1,))))
    return results[0] if len(results) == 1 else tuple(results)


@export()
def unique(
    input: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    """Return the distinct values, or slices along `dim`, always ascending. Each NaN is distinct."""
    return _distinct(input, dim, True, return_inverse, return_counts)


@export()
def unique_consecutive(
    input: Tensor, return_inverse: bool = False, return_counts: bool = False, dim: int | None = None
) -> Any:
    """Return the first of each run of equal values, or of equal slices along `dim`."""
    return _distinct(input, dim, False, return_inverse, return_counts)


@export()
def isin(
    elements: Tensor | Scalar,
    test_elements: Tensor | Scalar,
    *,
    assume_unique: bool = False,
    invert: bool = False,
) -> Tensor:
    """Return whether each of `elements` is among `test_elements`, or with `invert` is not."""
    return sets.isin(elements, test_elements, invert=invert)


@export()
def bincount(input: Tensor, weights: Tensor = None, minlength: int = 0) -> Tensor:
    """Return how often each integer from 0 occurs, or the sum of its `weights`."""
    if input.ndim != 1 or category_of(input) != INTEGER or index(minlength) < 0:
        raise ValueError("bincount takes a 1-d tensor of integers, and a minlength from 0")
    if weights is not None and tuple(weights.shape) != tuple(input.shape):
        raise ValueError(
            f"weights needs the shape {tuple(input.shape)}, not {tuple(weights.shape)}"
        )
    if not input.shape[0]:
        return constant(input, 0, as_shape(minlength), "int64")
    if int(reductions.min(input)) < 0:
        raise ValueError("bincount takes no negative values")
    (length,) = as_shape(max(int(reductions.max(input)) + 1, minlength))
    if weights is None:
        return counts_of(input, length)
    name = "float32" if name_of(adapter_of(weights), weights) == "float32" else "float64"
    return index_add(constant(input, 0, (length,), name), input, astype(detach(weights), name))


def _range_of(x: Tensor, given: Sequence[float] | None) -> tuple[float, float]:
    """Return the given bounds, or else those of the values."""
    if given is None:
        given = (0, 0) if 0 in x.shape else (reductions.min(x).item(), reductions.max(x).item())
    low, high = given
    if not -math.inf < low <= high < math.inf:
        raise ValueError(f"a histogram needs finite, ascending bounds, not {low} to {high}")
    return low, high


def _tally(places: Tensor, inside: Tensor, count: int, weight: Tensor, like: Tensor) -> Tensor:
    """Add up in `count` bins. What lies outside goes to one more, which is dropped."""
    places = where(inside, places, count)
    if weight is None:
        totals = counts_of(places, count + 1)
    else:
        totals = index_add(constant(like, 0, (count + 1,)), places, weight)
    return astype(narrow(totals, 0, 0, count), like.dtype)


def _require_bins(count: int) -> None:
    if index(count) < 1:
        raise ValueError(f"a histogram needs at least one bin, not {count}")


@export()
def histc(input: Tensor, bins: int = 100, min: float = 0, max: float = 0) -> Tensor:
    """Return the counts in equal bins from `min` to `max`, by default over all the values."""
    _require_bins(bins)
    x = reshape(detach(input), (-1,))
    low, high = _range_of(x, None if min == max and x.shape[0] else (min, max))
    low, high = (low - 1, high + 1) if low == high else (low, high)
    x = x if name_of(adapter_of(x), x) == "float64" else astype(x, "float32")
    inside = (x >= low) & (x <= high)
    span = subtract(constant(x, high), constant(x, low))
    places = divide(multiply(subtract(where(inside, x, low), low), bins), span)
    return _tally(minimum(astype(places, "int64"), bins - 1), inside, bins, None, input)


def _edges(x: Tensor, bins: Tensor | int, bounds: Sequence[float] | None) -> Tensor:
    if is_tensor(bins):
        require_one_dtype("histogram", x, bins)
        if bins.ndim != 1 or bounds is not None:
            raise ValueError("the edges of a histogram are a 1-d tensor, and come without a range")
        _require_bins(bins.shape[0] - 1)
        return positive(detach(bins))
    _require_bins(bins)
    low, high = (0, 1) if bounds is None and 0 in x.shape else _range_of(x, bounds)
    low, high = (low - 0.5, high + 0.5) if low == high else (low, high)
    # From the nearer end, as torch's linspace does: that decides for a value on an edge.
    steps = astype(positions(x, bins + 1), x.dtype)
    step = divide(subtract(constant(x, high), constant(x, low)), bins)
    rising, falling = multiply(steps, step), multiply(subtract(bins, steps), step)
    return where(steps < (bins + 1) // 2, add(rising, low), subtract(high, falling))


@export()
def histogramdd(
    input: Tensor,
    bins: Any,
    range: Sequence[float] | None = None,
    weight: Tensor = None,
    density: bool = False,
) -> Any:
    """Return the histogram of points whose coordinates lie along the last axis, and its edges."""
    promoted("histogram", ONLY_FLOATING, input)
    require_matrices("histogramdd", input)
    width, count = input.shape[-1], math.prod(input.shape[:-1])
    bins = [bins] * width if isinstance(bins, int) else bins
    if len(bins) != width or (range is not None and len(range) != 2 * width):
        raise ValueError(f"points with {width} coordinates need as many bins, and two bounds each")
    if weight is not None:
        require_one_dtype("histogram", input, weight)
        if tuple(weight.shape) != tuple(input.shape[:-1]):
            raise ValueError(f"weight needs one value for each point, not {tuple(weight.shape)}")
        weight = reshape(detach(weight), (count,))
    places, inside = constant(input, 0, (count,), "int64"), constant(input, True, (count,), "bool")
    edges, volumes = [], constant(input, 1)
    for i, x in enumerate(unstack(reshape(detach(input), (count, width)), axis=1)):
        own = _edges(x, bins[i], None if range is None else range[2 * i : 2 * i + 2])
        size = own.shape[0] - 1
        inside = inside & (x >= select(own, 0, 0)) & (x <= select(own, 0, size))
        places = add(multiply(places, size), subtract(minimum(bisect(own, x, True), size), 1))
        volumes = multiply(expand_dims(volumes, -1), reductions.diff(own))
        edges.append(own)
    totals = _tally(places, inside, math.prod(volumes.shape), weight, input)
    totals = reshape(totals, volumes.shape)
    if density:
        totals = divide(divide(totals, reductions.sum(totals)), volumes)
    return _HistogramDD(totals, tuple(edges))


@export()
def histogram(
    input: Tensor,
    bins: Tensor | int = 100,
    *,
    range: Sequence[float] | None = None,
    weight: Tensor = None,
    density: bool = False,
) -> Any:
    """Return the counts in bins, given by their number or their edges, and the edges."""
    count = math.prod(input.shape)
    if weight is not None and tuple(weight.shape) == tuple(input.shape):
        weight = reshape(weight, (count,))
    totals, (edges,) = histogramdd(reshape(input, (count, 1)), [bins], range, weight, density)
    return _Histogram(totals, edges)
