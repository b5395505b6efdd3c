"""Running sums, products and extremes, and differences."""

from __future__ import annotations

import math
from collections.abc import Callable

from compat._dtypes import FLOAT
from compat._grad.flags import detach
from compat._grad.higher_order import mode
from compat._ops.checks import as_axis, as_shape, known
from compat._ops.copying import positive
from compat._ops.creation import positions
from compat._ops.derivatives import as_linear
from compat._ops.elementwise import (
    bitwise_or,
    equal,
    isnan,
    logaddexp,
    maximum,
    minimum,
    multiply,
    subtract,
)
from compat._ops.promotion import ANY, REAL_FLOATING, category_of, constant, in_float32, promoted
from compat._ops.reductions.basic import in_dtype
from compat._ops.reductions.lines import SUMMABLE, only_axis
from compat._ops.selection import where
from compat._ops.shapes import concat, flip, moveaxis, narrow, reshape
from compat._registry.overrides import overridable
from compat._typing import DType, Scalar, Tensor, TensorLike

Combine = Callable[[Tensor, Tensor], Tensor]


def scan(x: Tensor, axis: int, combine: Combine) -> Tensor:
    """Return the running results of an associative function, in linear work."""
    if 0 in x.shape or x.shape[axis] == 1:
        return positive(x)
    moved = moveaxis(x, axis, -1)
    lines = reshape(moved, (-1, known(x.shape[axis]), 1))
    return moveaxis(reshape(_scan_pairs(lines, combine), moved.shape), -1, axis)


def _scan_pairs(lines: Tensor, combine: Combine) -> Tensor:
    """Combine neighbours, recurse on half the length, and fill in the rest.

    The shape is (lines, length, 1).
    """
    length = lines.shape[1]
    if length == 1:
        return lines
    half = length // 2
    pairs = reshape(narrow(lines, 1, 0, 2 * half), (-1, half, 2))
    even = narrow(pairs, 2, 0, 1)
    at_odd = _scan_pairs(combine(even, narrow(pairs, 2, 1, 1)), combine)
    if half > 1:
        later = combine(narrow(at_odd, 1, 0, half - 1), narrow(even, 1, 1, half - 1))
        even = concat([narrow(even, 1, 0, 1), later], axis=1)
    woven = reshape(concat([even, at_odd], axis=2), (-1, 2 * half, 1))
    if length % 2 == 0:
        return woven
    last = combine(narrow(at_odd, 1, half - 1, 1), narrow(lines, 1, length - 1, 1))
    return concat([woven, last], axis=1)


@overridable
def cumulative_sum(
    x: TensorLike, /, *, axis: int | None = None, dtype: DType = None, include_initial: bool = False
) -> Tensor:
    """Return the running sums along `axis`, which a 1-d tensor may leave out.

    >>> compat.cumulative_sum(compat.asarray([1, 2, 3]), include_initial=True).tolist()
    [0, 1, 3, 6]
    """
    adapter, (x,) = promoted("cumulative_sum", SUMMABLE, in_dtype(x, dtype))
    position = only_axis(x, axis)
    kernel = adapter.reductions.cumsum
    kernel = as_linear(kernel) if mode.on else kernel
    sums = positive(x) if 0 in x.shape else adapter.dtypes.widened(kernel, x, position)
    return in_dtype(_starting_at(0, sums, position) if include_initial else sums, dtype)


def sums_from_the_end(x: Tensor, axis: int) -> Tensor:
    return flip(cumulative_sum(flip(x, axis=axis), axis=axis), axis=axis)


@overridable
def cumulative_prod(
    x: TensorLike, /, *, axis: int | None = None, dtype: DType = None, include_initial: bool = False
) -> Tensor:
    """Return the running products along `axis`, which a 1-d tensor may leave out."""
    _, (x,) = promoted("cumulative_prod", SUMMABLE, in_dtype(x, dtype))
    position = only_axis(x, axis)
    products = in_float32(scan, x, position, multiply)
    return in_dtype(_starting_at(1, products, position) if include_initial else products, dtype)


def _starting_at(initial: Scalar, x: Tensor, axis: int) -> Tensor:
    edge = as_shape([1 if i == axis else size for i, size in enumerate(x.shape)])
    return concat([constant(x, initial, edge), x], axis=axis)


def cumulative_logsumexp(x: Tensor, axis: int) -> Tensor:
    """Return the running `logsumexp` along `axis`."""
    _, (x,) = promoted("logcumsumexp", REAL_FLOATING, x)
    return in_float32(scan, x, as_axis(axis, x.ndim), _logaddexp)


def _logaddexp(x1: Tensor, x2: Tensor) -> Tensor:
    """With no gradient, instead of NaN, where both are masked out by -inf."""
    masked = equal(maximum(detach(x1), detach(x2)), -math.inf)
    return where(masked, -math.inf, logaddexp(where(masked, 0, x1), x2))


@overridable
def cumulative_argextreme(x: Tensor, axis: int, largest: bool) -> Tensor:
    """Return where the running maximum or minimum was last seen. `axis` counts from the front."""
    record = equal(x, scan(detach(x), axis, maximum if largest else minimum))
    record = bitwise_or(record, isnan(x)) if category_of(x) == FLOAT else record
    places = reshape(positions(x, x.shape[axis]), (x.shape[axis], *[1] * (x.ndim - axis - 1)))
    return scan(where(record, places, 0), axis, maximum)


@overridable
def diff(
    x: TensorLike,
    /,
    *,
    axis: int = -1,
    n: int = 1,
    prepend: TensorLike = None,
    append: TensorLike = None,
) -> Tensor:
    """Return the `n`-th differences of neighbours along `axis`."""
    _, (x,) = promoted("diff", ANY, x)
    position = as_axis(axis, x.ndim)
    if n < 0:
        raise ValueError(f"n cannot be negative, as {n} is")
    x = concat([part for part in (prepend, x, append) if part is not None], axis=position)
    size = known(x.shape[position])
    for length in range(size - 1, max(size - 1 - n, -1), -1):
        x = subtract(narrow(x, position, 1, length), narrow(x, position, 0, length))
    return x
