"""Truth values, and closeness."""

from __future__ import annotations

from compat._dtypes import FLOAT, name_of
from compat._grad.flags import detach
from compat._ops.checks import as_scalar
from compat._ops.elementwise import (
    abs,
    add,
    bitwise_and,
    bitwise_invert,
    equal,
    isfinite,
    isnan,
    less_equal,
    multiply,
    subtract,
)
from compat._ops.promotion import (
    ANY,
    cast,
    category_of,
    general,
    promoted,
)
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import Operand, Tensor


def _truth(x: Operand) -> Operand:
    return cast(adapter_of(x), x, "bool") if is_tensor(x) else bool(as_scalar(x))


def logical_not(x: Tensor, /) -> Tensor:
    """Return whether each value is false, that is, zero."""
    return bitwise_invert(_truth(x))


def logical_and(x1: Operand, x2: Operand, /) -> Tensor:
    """Return whether both are true."""
    return general("bitwise_and", ANY, _truth(x1), _truth(x2))


def logical_or(x1: Operand, x2: Operand, /) -> Tensor:
    """Return whether either is true."""
    return general("bitwise_or", ANY, _truth(x1), _truth(x2))


def logical_xor(x1: Operand, x2: Operand, /) -> Tensor:
    """Return whether just one is true."""
    return general("bitwise_xor", ANY, _truth(x1), _truth(x2))


def isclose(x1: Operand, x2: Operand, rtol: float, atol: float, equal_nan: bool) -> Tensor:
    adapter, (a, b) = promoted("allclose", ANY, detach(x1), detach(x2))
    same = equal(a, b)
    if category_of(a) < FLOAT or name_of(adapter, a).endswith("float16"):
        a, b = cast(adapter, a, "float64"), cast(adapter, b, "float64")
    gap = abs(subtract(a, b))
    near = bitwise_and(isfinite(gap), less_equal(gap, add(multiply(abs(b), rtol), atol)))
    return same | near | (isnan(a) & isnan(b)) if equal_nan else same | near
