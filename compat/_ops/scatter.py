"""Combining values into a tensor by index, and filling it by a mask. Each returns a copy.

`indices` and `values` have the shape of `x` but along `axis`, and the indices are in range.
"""

from __future__ import annotations

import math
from typing import Literal, TypeAlias

from compat import _dtypes
from compat._dtypes import CATEGORY, name_of
from compat._grad.higher_order import mode
from compat._ops.arithmetic import floor_divide
from compat._ops.checks import as_scalar
from compat._ops.creation import full_like
from compat._ops.derivatives import with_rule
from compat._ops.elementwise import divide, equal, multiply, subtract
from compat._ops.indexing import scattered, take_along_axis, unwritten
from compat._ops.promotion import ORDERED, cast, constant, dtype_in
from compat._ops.selection import clip, where
from compat._registry.dispatch import adapter_of, is_tensor
from compat._registry.overrides import overridable
from compat._typing import Operand, Scalar, Tensor

Reduce: TypeAlias = Literal["sum", "prod", "mean", "max", "min"]
_MOST_ZEROS = 6
"""A product's derivatives are right through this order plus one, however many zeros meet."""


@overridable
def masked_fill(x: Tensor, mask: Tensor, value: Operand) -> Tensor:
    """Return `x`, in its own dtype, with `value` where `mask` is true. The two broadcast."""
    adapter = adapter_of(x)
    if is_tensor(value):
        return where(mask, cast(adapter, value, name_of(adapter, x)), x)
    return where(mask, constant(x, as_scalar(value)), x)


def _combine(x: Tensor, values: Tensor, indices: Tensor, axis: int, reduce: str) -> Tensor:
    adapter = adapter_of(x)
    return adapter.dtypes.widened(adapter.indexing.scatter_reduce, x, values, indices, axis, reduce)


def _sum_rule(
    g: Tensor, y: Tensor, x: Tensor, values: Tensor, indices: Tensor, axis: int, reduce: str
) -> tuple[Tensor, Tensor]:
    return g, take_along_axis(g, indices, axis=axis)


_sum_with_rule = with_rule(_combine, _sum_rule)


@overridable
def scatter_add(x: Tensor, indices: Tensor, values: Tensor, axis: int) -> Tensor:
    """Return `x` with `values` added where `take_along_axis` would read."""
    if 0 in indices.shape:
        return unwritten(x, values)
    return (_sum_with_rule if mode.on else _combine)(x, values, indices, axis, "sum")


def _cleared(x: Tensor, indices: Tensor, axis: int, value: Scalar) -> Tensor:
    return scattered(x, full_like(indices, value, dtype=x.dtype), indices, axis)


def _like(mask: Tensor, x: Tensor) -> Tensor:
    adapter = adapter_of(x)
    return cast(adapter, mask, name_of(adapter, x))


def _extreme(
    x: Tensor, values: Tensor, indices: Tensor, axis: int, reduce: str, include_self: bool
) -> Tensor:
    if not include_self:
        name = name_of(adapter_of(x), x)
        ranges = {_dtypes.BOOL: (0, 1), _dtypes.INTEGER: _dtypes.integer_range(name)}
        lowest, highest = ranges.get(CATEGORY[name], (-math.inf, math.inf))
        x = _cleared(x, indices, axis, lowest if reduce == "max" else highest)
    return _combine(x, values, indices, axis, reduce)


def _extreme_rule(
    g: Tensor,
    y: Tensor,
    x: Tensor,
    values: Tensor,
    indices: Tensor,
    axis: int,
    reduce: str,
    include_self: bool,
) -> tuple[Tensor, Tensor]:
    """Ties share the gradient. As in torch, `x` takes its share even if it was left out."""
    own = _like(equal(x, y), g)
    given = _like(equal(values, take_along_axis(y, indices, axis=axis)), g)
    share = divide(g, scatter_add(own, indices, given, axis))
    by_x = multiply(own, share)
    return (
        by_x if include_self else _cleared(by_x, indices, axis, 0),
        multiply(given, take_along_axis(share, indices, axis=axis)),
    )


def _product_rule(
    g: Tensor, y: Tensor, x: Tensor, values: Tensor, indices: Tensor, axis: int, reduce: str
) -> tuple[Tensor, Tensor]:
    """Each factor gets the product of the others: that of their zeros times that of the rest."""
    factors = x, values
    is_zero = [equal(factor, 0) for factor in factors]
    safe = [where(zero, 1, factor) for zero, factor in zip(is_zero, factors)]
    zeros = [where(zero, factor, 0) for zero, factor in zip(is_zero, factors)]
    counted = [_like(zero, g) for zero in is_zero]
    powers = [zeros]
    for _ in range(_MOST_ZEROS - 1 if mode.on else 0):
        powers.append([multiply(power, zero) for power, zero in zip(powers[-1], zeros)])
    totals = [
        multiply(g, _product(*safe, indices, axis, reduce)),
        *[scatter_add(own, indices, given, axis) for own, given in (counted, *powers)],
    ]
    gathered = [take_along_axis(total, indices, axis=axis) for total in totals]
    found = []
    for i, (product, count, *sums) in enumerate((totals, gathered)):
        others = [subtract(total, power[i]) for total, power in zip(sums, powers)]
        of_zeros = _product_of_zeros(subtract(count, counted[i]), others)
        found.append(multiply(divide(product, safe[i]), of_zeros))
    return found[0], found[1]


def _product_of_zeros(count: Tensor, power_sums: list[Tensor]) -> Tensor:
    """Return the product of `count` zeros from the sums of their powers, by Newton's identities.

    So they stay in the graph. With more zeros than sums, that many derivatives are 0 as well.
    """
    products, result = [constant(count, 1)], _like(equal(count, 0), count)
    for n in range(1, len(power_sums) + 1):
        terms = [multiply(products[n - 1 - k], power_sums[k]) * ((-1) ** k / n) for k in range(n)]
        products.append(sum(terms[1:], terms[0]))
        result = where(equal(count, n), products[n], result)
    return result


_product = with_rule(_combine, _product_rule)
_extreme_with_rule = with_rule(_extreme, _extreme_rule)


def scatter_reduce(
    x: Tensor, indices: Tensor, values: Tensor, axis: int, reduce: Reduce, include_self: bool
) -> Tensor:
    """Return `x` with `values` combined into the places that `take_along_axis` would read."""
    name = name_of(adapter_of(x), x)
    if 0 in indices.shape:
        return unwritten(x, values)
    if reduce not in ("sum", "mean"):
        dtype_in(ORDERED, f"a scatter by {reduce}", name)
    if reduce in ("max", "min"):
        return _extreme_with_rule(x, values, indices, axis, reduce, include_self)
    start = x if include_self else _cleared(x, indices, axis, int(reduce == "prod"))
    if reduce == "prod":
        return _product(start, values, indices, axis, reduce)
    total = scatter_add(start, indices, values, axis)
    if reduce == "sum":
        return total
    own = full_like(x, include_self, dtype="int64")
    counts = clip(scatter_add(own, indices, full_like(indices, 1), axis), 1)
    if CATEGORY[name] < _dtypes.FLOAT:
        return _like(floor_divide(total, counts), x)
    wide = "float32" if _dtypes.BITS[name] == 16 else name  # which holds every count
    return _like(divide(total, cast(adapter_of(x), counts, wide)), x)
