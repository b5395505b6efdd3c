"""Choosing each value from one tensor or another."""

from __future__ import annotations

import math

from compat._dtypes import BOOL, HALVES, name_of
from compat._grad.flags import detach, requires_grad
from compat._grad.higher_order import mode
from compat._ops.bits import bitwise_and, bitwise_or
from compat._ops.checks import REFUSALS
from compat._ops.comparisons import equal, greater, greater_equal, less, less_equal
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
from compat._typing import Operand, OperandLike, Tensor, TensorLike


@overridable
def where(condition: TensorLike, x1: OperandLike, x2: OperandLike, /) -> Tensor:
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
def maximum(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return the larger value, or NaN. A tie shares the gradient evenly."""
    return kernels(x1).maximum(x1, x2)


@elementwise(ORDERED)
def minimum(x1: OperandLike, x2: OperandLike, /) -> Tensor:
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
    limits = []
    for bound in (min, max):
        limit = None if bound is None else promoted("clip", ORDERED, x, bound)[1][1]
        if limit is not None and category_of(limit) > category_of(x):
            raise TypeError(f"a bound of clip must fit {name}. Cast x, or use compat.clamp.")
        limits.append(None if limit is None else cast(adapter, limit, name))
    return positive(x) if min is None and max is None else _between(x, *limits)


def _between(x: Tensor, low: Tensor | None, high: Tensor | None) -> Tensor:
    value = detach(x)
    value = value if low is None else maximum(value, detach(low))
    value = value if high is None else minimum(value, detach(high))
    if not any([requires_grad(t) for t in (x, low, high) if t is not None]):
        return value
    # The gradient goes to the one operand that was chosen, and at NaN to none.
    result, inside = value, equal(x, value)
    if low is not None:
        chosen = less(x, low) if high is None else bitwise_and(less(x, low), less(low, high))
        result, inside = where(chosen, low, result), bitwise_and(inside, greater_equal(x, low))
    if high is not None:
        chosen = greater(x, high) if low is None else bitwise_or(greater(x, high), less(high, low))
        result = where(bitwise_and(chosen, equal(high, value)), high, result)
    return where(inside, x, result)
