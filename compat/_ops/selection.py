"""Choosing each value from one tensor or another."""

from __future__ import annotations

import math

from compat._dtypes import BOOL, name_of
from compat._ops.checks import absent
from compat._ops.copying import positive
from compat._ops.elementwise import (
    bitwise_or,
    greater,
    isnan,
    less,
)
from compat._ops.promotion import (
    ANY,
    ORDERED,
    cast,
    category_of,
    constant,
    dtype_in,
    promoted,
    require_broadcastable,
)
from compat._registry import dispatch
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import Operand, Tensor


def where(condition: Tensor, x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1` where the bool tensor `condition` is true, and `x2` elsewhere."""
    adapter = dispatch.first
    types = adapter.TYPES
    try:
        if isinstance(condition, types) and isinstance(x1, types) and isinstance(x2, types):
            dtype = x1.dtype
            if dtype in adapter.FLOATS and x2.dtype in (dtype,) and condition.dtype in adapter.BOOL:
                return adapter.elementwise.where(x1, x2, condition)
        if category_of(condition) != BOOL:
            raise TypeError("the condition of where must be bool. Compare it, as in x != 0.")
        # A bool promotes nothing, so the condition can lend its device to two scalars.
        anchor = [] if is_tensor(x1) or is_tensor(x2) else [constant(condition, False)]
        adapter, (x1, x2, *_) = promoted("where", ANY, x1, x2, *anchor)
        return adapter.dtypes.widened(adapter.elementwise.where, x1, x2, condition)
    except Exception:
        require_broadcastable(*[x for x in (condition, x1, x2) if is_tensor(x)] or [condition])
        raise


def clip(x: Tensor, /, min: Operand | None = None, max: Operand | None = None) -> Tensor:
    """Return `x` limited to [min, max], in its own dtype. At a bound the gradient goes to `x`."""
    adapter = adapter_of(x)
    low, high = -math.inf if absent(min) else min, math.inf if absent(max) else max
    numbers = isinstance(low, (int, float)) and isinstance(high, (int, float))
    if numbers and low <= high and x.dtype in adapter.FLOATS:
        return adapter.elementwise.clip(x, float(low), float(high))
    name = dtype_in(ORDERED, "clip", name_of(adapter, x))
    result = x
    for bound, beyond in ((min, less), (max, greater)):
        if not absent(bound):
            _, (_, limit) = promoted("clip", ORDERED, x, bound)
            if category_of(limit) > category_of(x):
                raise TypeError(f"a bound of clip must fit {name}. Cast x, or use compat.clamp.")
            limit = cast(adapter, limit, name)
            result = where(bitwise_or(beyond(result, limit), isnan(limit)), limit, result)
    return positive(x) if result is x else result
