"""Variances, `logsumexp` and Euclidean lengths, composed of sums."""

from __future__ import annotations

import math

from compat._dtypes import name_of
from compat._grad.flags import detach
from compat._ops.algebra import root
from compat._ops.elementwise import add, divide, exp, isfinite, log, multiply, subtract
from compat._ops.promotion import REAL_FLOATING, cast, in_float32, promoted
from compat._ops.reductions.basic import max, mean, sum
from compat._ops.reductions.lines import count_along, reduce, reduced_axes
from compat._ops.selection import where
from compat._ops.shapes import narrow, squeeze
from compat._registry.overrides import overridable
from compat._typing import Axes, Tensor, TensorLike


def shifted(x: Tensor, axis: Axes) -> Tensor:
    """Subtract each line's first value: unlike its mean, that leaves a constant line at 0."""
    first = detach(x)
    for position in reduced_axes(x, axis):
        first = narrow(first, position, 0, 1)
    return subtract(x, first)


@overridable
def var(
    x: TensorLike, /, *, axis: Axes = None, correction: float = 0.0, keepdims: bool = False
) -> Tensor:
    """Return the variance, divided by the count less `correction`; NaN if that is not positive.

    >>> compat.var(compat.asarray([1.0, 3.0]), correction=1).tolist()
    2.0
    """
    return _spread("var", x, axis, correction, keepdims, rooted=False)


@overridable
def std(
    x: TensorLike, /, *, axis: Axes = None, correction: float = 0.0, keepdims: bool = False
) -> Tensor:
    """Return the square root of `var`. Its gradient is 0 where all values are equal."""
    return _spread("std", x, axis, correction, keepdims, rooted=True)


def _spread(
    function: str, x: Tensor, axis: Axes, correction: float, keepdims: bool, rooted: bool
) -> Tensor:
    adapter, (x,) = promoted(function, REAL_FLOATING, x)
    if 0 in x.shape:
        return mean(x, axis=axis, keepdims=keepdims)
    name = name_of(adapter, x)
    # On the CPU torch takes the squares in float64, where they neither overflow nor vanish.
    in_64_bits = name == "float64" or adapter.dtypes.is_readable(x)
    wide = cast(adapter, x, "float64" if in_64_bits else "float32")
    wide = shifted(wide, axis) if rooted else wide
    centred = subtract(wide, mean(wide, axis=axis, keepdims=True))
    result = mean(multiply(centred, centred), axis=axis, keepdims=keepdims)
    if correction:
        count = count_along(x, axis)
        result = divide(result, (count - correction) / count if count > correction else math.nan)
    return cast(adapter, root(result) if rooted else result, name)


@overridable
def logsumexp(x: TensorLike, /, *, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Return `log(sum(exp(x)))`, without overflow.

    >>> compat.logsumexp(compat.asarray([1000.0, -1000.0])).tolist()
    1000.0
    """
    adapter, (x,) = promoted("logsumexp", REAL_FLOATING, x)
    if 0 in x.shape:
        return reduce("logsumexp", adapter.reductions.sum, -math.inf, x, axis, keepdims)
    return in_float32(_logsumexp, x, axis, keepdims)


def _logsumexp(x: Tensor, axis: Axes, keepdims: bool) -> Tensor:
    top = max(detach(x), axis=axis, keepdims=True)
    lowered = subtract(x, where(isfinite(top), top, 0))
    total = add(log(sum(exp(lowered), axis=axis, keepdims=True)), top)
    return total if keepdims else squeeze(total, reduced_axes(x, axis))


@overridable
def euclidean_norm(x: Tensor, axis: Axes, keepdims: bool) -> Tensor:
    """Return the lengths of real floating lines. The gradient is 0 at the origin."""
    return in_float32(_length, x, axis, keepdims)


def _length(x: Tensor, axis: Axes, keepdims: bool) -> Tensor:
    return root(sum(multiply(x, x), axis=axis, keepdims=keepdims))
