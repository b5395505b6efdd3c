"""Sums, products, extremes, truth, and their running forms."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from compat._dtypes import BOOL, FLOAT, name_of
from compat._grad.flags import requires_grad
from compat._ops import reductions
from compat._ops.copying import positive
from compat._ops.datatypes import astype
from compat._ops.derivatives import Kernel, with_rule
from compat._ops.elementwise import divide, equal, isnan, maximum, minimum, multiply, not_equal
from compat._ops.indexing import take_along_axis
from compat._ops.promotion import category_of, constant
from compat._ops.reductions import scans
from compat._ops.selection import where
from compat._ops.shapes import narrow
from compat._ops.sorting import extremes_with_indices
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import Axes, DType, Tensor
from compat.torch._axes import axes_of, lines_of, restored
from compat.torch._operands import inexact
from compat.torch._table import export, returns

_Max, _Min, _CumMax, _CumMin = (
    returns(name, "values indices") for name in ("max", "min", "cummax", "cummin")
)
_AMinMax = returns("aminmax", "min max")


@export()
def sum(input: Tensor, dim: Axes = None, keepdim: bool = False, *, dtype: DType = None) -> Tensor:
    """Return the sum over `dim`, by default over all elements."""
    axis = dim if dim is None or type(dim) is int else axes_of(dim)
    return reductions.sum(input, axis=axis, dtype=dtype, keepdims=keepdim)


@export()
def mean(input: Tensor, dim: Axes = None, keepdim: bool = False, *, dtype: DType = None) -> Tensor:
    """Return the mean over `dim`. Integers need a floating `dtype`."""
    x = input if dtype is None else astype(input, dtype, copy=False)
    axis = dim if dim is None or type(dim) is int else axes_of(dim)
    result = reductions.mean(x, axis=axis, keepdims=keepdim)
    if result.dtype is not x.dtype:
        inexact("mean", x)
    return result


@export()
def prod(
    input: Tensor, dim: int | None = None, keepdim: bool = False, *, dtype: DType = None
) -> Tensor:
    """Return the product over `dim`, by default over all elements."""
    return reductions.prod(input, axis=dim, dtype=dtype, keepdims=keepdim)


@export()
def nansum(
    input: Tensor, dim: Axes = None, keepdim: bool = False, *, dtype: DType = None
) -> Tensor:
    """Return the sum, with NaN taken as 0."""
    numbers = input if category_of(input) < FLOAT else where(isnan(input), 0, input)
    return reductions.sum(numbers, axis=axes_of(dim), dtype=dtype, keepdims=keepdim)


@export()
def nanmean(
    input: Tensor, dim: Axes = None, keepdim: bool = False, *, dtype: DType = None
) -> Tensor:
    """Return the mean of the values that are not NaN."""
    inexact("nanmean", input)
    count = reductions.sum(~isnan(input), axis=axes_of(dim), keepdims=keepdim)
    return divide(nansum(input, dim, keepdim, dtype=dtype), count)


@export()
def count_nonzero(input: Tensor, dim: Axes = None) -> Tensor:
    """Return how many values are not zero."""
    return reductions.count_nonzero(input, axis=axes_of(dim))


@export()
def all(input: Tensor, dim: Axes = None, keepdim: bool = False) -> Tensor:
    """Return whether every value is true. uint8 input gives uint8."""
    return _truth(reductions.all(input, axis=dim, keepdims=keepdim), input)


@export()
def any(input: Tensor, dim: Axes = None, keepdim: bool = False) -> Tensor:
    """Return whether some value is true. uint8 input gives uint8."""
    return _truth(reductions.any(input, axis=dim, keepdims=keepdim), input)


def _truth(result: Tensor, input: Tensor) -> Tensor:
    if result.dtype is input.dtype or name_of(adapter_of(input), input) != "uint8":
        return result
    return astype(result, "uint8")


@export()
def amax(input: Tensor, dim: Axes = (), keepdim: bool = False) -> Tensor:
    """Return the largest values. Ties share the gradient evenly."""
    return reductions.max(input, axis=axes_of(dim), keepdims=keepdim)


@export()
def amin(input: Tensor, dim: Axes = (), keepdim: bool = False) -> Tensor:
    """Return the smallest values. Ties share the gradient evenly."""
    return reductions.min(input, axis=axes_of(dim), keepdims=keepdim)


@export()
def aminmax(input: Tensor, *, dim: int | None = None, keepdim: bool = False) -> Any:
    """Return both the smallest and the largest values."""
    return _AMinMax(amin(input, dim, keepdim), amax(input, dim, keepdim))


@export()
def argmax(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """Return the index of the first largest value, or of the first NaN."""
    return reductions.argmax(input, axis=dim, keepdims=keepdim)


@export()
def argmin(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """Return the index of the first smallest value, or of the first NaN."""
    return reductions.argmin(input, axis=dim, keepdims=keepdim)


@export()
def max(input: Tensor, dim: Any = None, keepdim: bool = False, *, other: Tensor = None) -> Any:
    """Return the largest value, those along `dim` with their indices, or those of two tensors."""
    if other is not None or is_tensor(dim):
        return maximum(input, dim if other is None else other)
    if dim is None:
        return of_whole(reductions.max, input)
    return _Max(*_extremes(input, dim, True, keepdim))


@export()
def min(input: Tensor, dim: Any = None, keepdim: bool = False, *, other: Tensor = None) -> Any:
    """Return the smallest value, those along `dim` with indices, or those of two tensors."""
    if other is not None or is_tensor(dim):
        return minimum(input, dim if other is None else other)
    if dim is None:
        return of_whole(reductions.min, input)
    return _Min(*_extremes(input, dim, False, keepdim))


def of_whole(choose: Kernel, input: Tensor) -> Tensor:
    """Choose one value of a whole tensor. Its equals share the gradient, and NaN equals NaN."""
    result = choose(input)
    if (
        requires_grad(result)
        and adapter_of(input).dtypes.is_readable(input)
        and math.isnan(result.item())
    ):
        return with_rule(choose, shared_rule)(input)
    return result


def shared_rule(g: Tensor, y: Tensor, x: Tensor) -> Tensor:
    ties = astype(equal(x, y) | (isnan(x) & isnan(y)), x.dtype)
    return multiply(divide(g, reductions.sum(ties)), ties)


def _extremes(input: Tensor, dim: int, largest: bool, keepdim: bool) -> Sequence[Tensor]:
    lines, axis = lines_of(input, dim)
    return extremes_with_indices(lines, axis, largest, bool(keepdim) and lines is input)


@export()
def cumsum(input: Tensor, dim: int, *, dtype: DType = None) -> Tensor:
    """Return the running sums along `dim`."""
    lines, axis = lines_of(input, dim)
    return restored(reductions.cumulative_sum(lines, axis=axis, dtype=dtype), input)


@export()
def cumprod(input: Tensor, dim: int, *, dtype: DType = None) -> Tensor:
    """Return the running products along `dim`."""
    lines, axis = lines_of(input, dim)
    return restored(reductions.cumulative_prod(lines, axis=axis, dtype=dtype), input)


@export()
def logcumsumexp(input: Tensor, dim: int) -> Tensor:
    """Return the running `logsumexp` along `dim`."""
    lines, axis = lines_of(input, dim)
    return restored(scans.cumulative_logsumexp(lines, axis), input)


@export()
def cummax(input: Tensor, dim: int) -> Any:
    """Return the running maxima along `dim`, and where each was last seen."""
    return _CumMax(*_running_extremes(input, dim, True))


@export()
def cummin(input: Tensor, dim: int) -> Any:
    """Return the running minima along `dim`, and where each was last seen."""
    return _CumMin(*_running_extremes(input, dim, False))


def _running_extremes(input: Tensor, dim: int, largest: bool) -> tuple[Tensor, Tensor]:
    lines, axis = lines_of(input, dim)
    if 0 in lines.shape:
        return positive(input), constant(input, 0, input.shape, "int64")
    indices = scans.cumulative_argextreme(lines, axis, largest)
    return restored(take_along_axis(lines, indices, axis=axis), input), restored(indices, input)


@export()
def diff(
    input: Tensor, n: int = 1, dim: int = -1, prepend: Tensor = None, append: Tensor = None
) -> Tensor:
    """Return the `n`-th differences of neighbours. For bools that is whether they differ."""
    if n == 0:
        return positive(input)
    if category_of(input) != BOOL:
        return reductions.diff(input, axis=dim, n=n, prepend=prepend, append=append)
    x, axis = lines_of(reductions.diff(input, axis=dim, n=0, prepend=prepend, append=append), dim)
    if category_of(x) != BOOL or n < 0:
        return reductions.diff(x, axis=axis, n=n)
    for length in range(x.shape[axis] - 1, -1, -1)[:n]:
        x = not_equal(narrow(x, axis, 1, length), narrow(x, axis, 0, length))
    return x
