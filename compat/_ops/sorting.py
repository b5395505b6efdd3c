"""Sorting and searching. Sorts are always stable, and NaN is the largest value."""

from __future__ import annotations

import math
from operator import index
from typing import NamedTuple

from compat._dtypes import FLOAT
from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.checks import absent, as_axes, as_axis, one_of
from compat._ops.elementwise import add, isnan, minimum, multiply, subtract
from compat._ops.indexing import take, take_along_axis
from compat._ops.promotion import ORDERED, REAL_FLOATING, category_of, constant, promoted
from compat._ops.selection import where
from compat._ops.shapes import narrow, permute_dims, reshape
from compat._registry.dispatch import adapter_of, require_tensor
from compat._typing import Axes, Scalar, Tensor


class TopK(NamedTuple):
    values: Tensor
    indices: Tensor


def argsort(
    x: Tensor, /, *, axis: int = -1, descending: bool = False, stable: bool = True
) -> Tensor:
    """Return the indices that sort `x` along `axis`. Equal values keep their order."""
    adapter, (x,) = promoted("argsort", ORDERED, x)
    position = as_axis(axis, x.ndim)
    if 0 in x.shape:
        return constant(x, 0, x.shape, "int64")
    return adapter.dtypes.widened(adapter.indexing.argsort, detach(x), position, bool(descending))


def sort(x: Tensor, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Tensor:
    """Return the values of `x` sorted along `axis`."""
    return take_along_axis(x, argsort(x, axis=axis, descending=descending), axis=axis)


def topk(x: Tensor, /, k: int, *, axis: int = -1, largest: bool = True) -> TopK:
    """Return the `k` largest or smallest values along `axis`, in order, and their indices.

    Of equal values the earlier comes first, which neither framework's own `topk` promises.
    """
    order = argsort(x, axis=axis, descending=largest)
    position = as_axis(axis, x.ndim)
    if not 0 <= index(k) <= x.shape[position]:
        raise ValueError(f"k must be from 0 to {x.shape[position]}, not {k}")
    indices = adapter_of(x).creation.clone(narrow(order, position, 0, index(k)))
    return TopK(take_along_axis(x, indices, axis=position), indices)


def flattened_last(x: Tensor, axis: Axes, keepdims: bool) -> tuple[Tensor, list[int]]:
    """Return `x` with the axes `axis` merged into one last axis, and the shape of a reduction."""
    axes = as_axes(axis, x.ndim)
    kept = [i for i in range(x.ndim) if i not in axes]
    merged = [*[x.shape[i] for i in kept], reductions.count_along(x, axes)]
    shape = [1 if i in axes else size for i, size in enumerate(x.shape) if keepdims or i in kept]
    return reshape(permute_dims(x, (*kept, *axes)), merged), shape


def median(x: Tensor, /, *, axis: Axes = None, keepdims: bool = False) -> Tensor:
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


def searchsorted(
    x1: Tensor, x2: Tensor | Scalar, /, *, side: str = "left", sorter: Tensor = None
) -> Tensor:
    """Return where each value of `x2` would go in the sorted 1-d tensor `x1`."""
    one_of("side", side, ("left", "right"))
    require_tensor(x1)
    if x1.ndim != 1:
        raise ValueError(f"searchsorted takes a 1-d tensor first, not the shape {tuple(x1.shape)}")
    adapter, (line, values) = promoted("searchsorted", ORDERED, detach(x1), detach(x2))
    if 0 in line.shape or 0 in values.shape:
        return constant(line, 0, values.shape, "int64")
    line = line if absent(sorter) else take(line, sorter)
    flat, right = reshape(values, (-1,)), side == "right"
    if category_of(line) < FLOAT:
        return reshape(
            adapter.dtypes.widened(adapter.indexing.searchsorted, line, flat, right), values.shape
        )
    # The frameworks disagree about NaN, so they never see one.
    gaps, missing = isnan(line), isnan(flat)
    numbers = subtract(line.shape[0], reductions.sum(gaps))
    line, flat = where(gaps, math.inf, line), where(missing, math.inf, flat)
    found = minimum(
        adapter.dtypes.widened(adapter.indexing.searchsorted, line, flat, right), numbers
    )
    return reshape(where(missing, line.shape[0] if right else numbers, found), values.shape)
