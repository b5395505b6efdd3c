"""Sums, products, extremes and truth."""

from __future__ import annotations

import math
from operator import index

from compat._dtypes import FLOAT, INTEGER
from compat._grad.higher_order import mode
from compat._ops.checks import as_axes
from compat._ops.copying import positive
from compat._ops.datatypes import astype
from compat._ops.derivatives import Kernel, with_rule
from compat._ops.elementwise import divide, equal, multiply
from compat._ops.logic import isclose
from compat._ops.promotion import FLOATING, ORDERED, Domain, cast, constant, in_float32, promoted
from compat._ops.reductions.lines import SUMMABLE, flattened_last, reduce
from compat._ops.shapes import concat, expand_dims, narrow, reshape
from compat._registry.dispatch import adapter_of
from compat._registry.overrides import overridable
from compat._typing import Axes, DType, Tensor, TensorLike

_RANKED = Domain("real", (FLOAT,), lifts=INTEGER)


def in_dtype(x: Tensor, dtype: DType) -> Tensor:
    return x if dtype is None else astype(x, dtype, copy=False)


@overridable
def sum(
    x: TensorLike, /, *, axis: Axes = None, dtype: DType = None, keepdims: bool = False
) -> Tensor:
    """Return the sum. Bools and integers add up in int64.

    >>> compat.sum(compat.asarray([[1, 2], [3, 4]]), axis=1).tolist()
    [3, 7]
    """
    adapter, (x,) = promoted("sum", SUMMABLE, in_dtype(x, dtype))
    return in_dtype(reduce("sum", adapter.reductions.sum, 0, x, axis, keepdims), dtype)


@overridable
def prod(
    x: TensorLike, /, *, axis: Axes = None, dtype: DType = None, keepdims: bool = False
) -> Tensor:
    """Return the product. Bools and integers multiply in int64."""
    _, (x,) = promoted("prod", SUMMABLE, in_dtype(x, dtype))
    return in_dtype(reduce("prod", _product, 1, x, axis, keepdims), dtype)


def _product(x: Tensor, axis: Axes, keepdims: bool) -> Tensor:
    lines, shape = flattened_last(x, axis, keepdims)
    return reshape(in_float32(_by_halves, lines), shape)


def _by_halves(lines: Tensor) -> Tensor:
    """Multiply halves together, so that no gradient divides by a zero."""
    last = lines.ndim - 1
    if lines.shape[last] == 1:
        return positive(lines)
    while lines.shape[last] > 1:
        half = lines.shape[last] // 2
        pairs = multiply(narrow(lines, last, 0, half), narrow(lines, last, half, half))
        odd = lines.shape[last] % 2
        lines = concat([pairs, narrow(lines, last, 2 * half, 1)], axis=last) if odd else pairs
    return lines


@overridable
def mean(x: TensorLike, /, *, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Return the mean. Bools and integers give the default floating dtype.

    >>> compat.mean(compat.asarray([[1, 2], [3, 5]]), axis=0).tolist()
    [2.0, 3.5]
    """
    adapter, (x,) = promoted("mean", FLOATING, x)
    return reduce("mean", adapter.reductions.mean, math.nan, x, axis, keepdims)


@overridable
def max(x: TensorLike, /, *, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Return the largest value, or NaN if there is one. Ties share the gradient evenly.

    >>> compat.max(compat.asarray([[1, 7], [5, 2]]), axis=1).tolist()
    [7, 5]
    """
    return _extreme("max", adapter_of(x).reductions.max, x, axis, keepdims)


@overridable
def min(x: TensorLike, /, *, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Return the smallest value, or NaN if there is one. Ties share the gradient evenly."""
    return _extreme("min", adapter_of(x).reductions.min, x, axis, keepdims)


def _extreme(function: str, kernel: Kernel, x: Tensor, axis: Axes, keepdims: bool) -> Tensor:
    _, (x,) = promoted(function, ORDERED, x)
    kernel = with_rule(kernel, extreme_rule) if mode.on else kernel
    return reduce(function, kernel, None, x, axis, keepdims)


def extreme_rule(g: Tensor, y: Tensor, x: Tensor, axis: Axes, keepdims: bool) -> Tensor:
    axes = as_axes(axis, x.ndim)
    g, y = (g, y) if keepdims else (expand_dims(g, axes), expand_dims(y, axes))
    ties = astype(equal(x, y), x.dtype)
    return multiply(divide(g, sum(ties, axis=axes, keepdims=True)), ties)


@overridable
def argmax(x: TensorLike, /, *, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """Return the index of the first largest value, or of the first NaN.

    >>> compat.argmax(compat.asarray([[1, 7, 7], [5, 2, 0]]), axis=1).tolist()
    [1, 0]
    """
    return _position("argmax", adapter_of(x).reductions.argmax, x, axis, keepdims)


@overridable
def argmin(x: TensorLike, /, *, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """Return the index of the first smallest value, or of the first NaN."""
    return _position("argmin", adapter_of(x).reductions.argmin, x, axis, keepdims)


def _position(function: str, kernel: Kernel, x: Tensor, axis: int | None, keepdims: bool) -> Tensor:
    _, (x,) = promoted(function, _RANKED, x)
    if 0 in x.shape:
        x = constant(x, 0, x.shape, "int64")
    if axis is not None:
        return reduce(function, kernel, None, x, index(axis), keepdims)
    flat = reduce(function, kernel, None, reshape(x, (-1,)), 0, False)
    return reshape(flat, (1,) * x.ndim) if keepdims else flat


@overridable
def all(x: TensorLike, /, *, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Return whether every value is true, that is, not zero."""
    adapter = adapter_of(x)
    return reduce("all", adapter.reductions.all, True, cast(adapter, x, "bool"), axis, keepdims)


@overridable
def any(x: TensorLike, /, *, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Return whether some value is true, that is, not zero."""
    adapter = adapter_of(x)
    return reduce("any", adapter.reductions.any, False, cast(adapter, x, "bool"), axis, keepdims)


@overridable
def count_nonzero(x: TensorLike, /, *, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Return how many values are not zero."""
    return sum(cast(adapter_of(x), x, "bool"), axis=axis, keepdims=keepdims)


def allclose(
    x1: TensorLike,
    x2: TensorLike,
    /,
    *,
    rtol: float = 1e-5,
    atol: float = 1e-8,
    equal_nan: bool = False,
) -> bool:
    """Return whether `abs(x1 - x2) <= atol + rtol * abs(x2)` everywhere, as a Python bool."""
    return bool(all(isclose(x1, x2, rtol, atol, equal_nan)))
