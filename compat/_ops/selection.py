"""Choosing each value from one tensor or another."""

from __future__ import annotations

import math

from compat._dtypes import BOOL, HALVES, name_of
from compat._grad.flags import detach
from compat._grad.higher_order import mode
from compat._ops.bits import bitwise_and, bitwise_or
from compat._ops.checks import REFUSALS
from compat._ops.comparisons import greater, greater_equal, isnan, less, less_equal
from compat._ops.copying import positive
from compat._ops.pointwise import elementwise, kernels
from compat._ops.promotion import (
    ANY,
    ORDERED,
    cast,
    category_of,
    constant,
    dtype_in,
    in_float32,
    promoted,
    require_broadcastable,
)
from compat._registry.dispatch import adapter_of, is_tensor
from compat._registry.overrides import overridable
from compat._typing import Operand, Tensor


@overridable
def where(condition: Tensor, x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1` where the bool tensor `condition` is true, and `x2` elsewhere.

    >>> x = compat.asarray([-1.0, 2.0])
    >>> compat.where(x > 0, x, 0).tolist()
    [0.0, 2.0]
    """
    try:
        if category_of(condition) != BOOL:
            raise TypeError("the condition of where must be bool. Compare it, as in x != 0.")
        # A bool promotes nothing, so the condition can lend its device to two scalars.
        anchor = [] if is_tensor(x1) or is_tensor(x2) else [constant(condition, False)]
        adapter, (x1, x2, *_) = promoted("where", ANY, x1, x2, *anchor)
        if category_of(x1) == BOOL:  # widening would take the condition along
            return adapter.elementwise.where(x1, x2, condition)
        return adapter.dtypes.widened(adapter.elementwise.where, x1, x2, condition)
    except REFUSALS:
        require_broadcastable(*[x for x in (condition, x1, x2) if is_tensor(x)] or [condition])
        raise


@elementwise(ORDERED)
def maximum(x1: Operand, x2: Operand, /) -> Tensor:
    """Return the larger value, or NaN. A tie shares the gradient evenly."""
    return kernels(x1).maximum(x1, x2)


@elementwise(ORDERED)
def minimum(x1: Operand, x2: Operand, /) -> Tensor:
    """Return the smaller value, or NaN. A tie shares the gradient evenly."""
    return kernels(x1).minimum(x1, x2)


@overridable
def clip(x: Tensor, /, min: Operand | None = None, max: Operand | None = None) -> Tensor:
    """Return `x` limited to [min, max], in its own dtype. At a bound the gradient goes to `x`.

    >>> compat.clip(compat.asarray([-2, 0, 2]), -1, 1).tolist()
    [-1, 0, 1]
    """
    adapter = adapter_of(x)
    low, high = -math.inf if min is None else min, math.inf if max is None else max
    numbers = isinstance(low, (int, float)) and isinstance(high, (int, float))
    if numbers and low <= high and x.dtype in adapter.FLOATS:
        if not mode.on:
            return adapter.elementwise.clip(x, float(low), float(high))
        inside = bitwise_and(greater_equal(x, low), less_equal(x, high))
        return where(inside, x, adapter.elementwise.clip(detach(x), float(low), float(high)))
    name = dtype_in(ORDERED, "clip", name_of(adapter, x))
    if numbers and name in HALVES:
        return in_float32(clip, x, min, max)
    result = x
    for bound, beyond in ((min, less), (max, greater)):
        if bound is not None:
            _, (_, limit) = promoted("clip", ORDERED, x, bound)
            if category_of(limit) > category_of(x):
                raise TypeError(f"a bound of clip must fit {name}. Cast x, or use compat.clamp.")
            limit = cast(adapter, limit, name)
            result = where(bitwise_or(beyond(result, limit), isnan(limit)), limit, result)
    return positive(x) if result is x else result
