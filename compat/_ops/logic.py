"""Truth values, and closeness."""

from __future__ import annotations

from compat._dtypes import FLOAT, HALVES, name_of
from compat._grad.flags import detach
from compat._ops.algebra import abs, add, multiply, subtract
from compat._ops.bits import bitwise_and, bitwise_invert, bitwise_or, bitwise_xor
from compat._ops.checks import as_scalar
from compat._ops.comparisons import equal, isfinite, isnan, less_equal
from compat._ops.promotion import ANY, cast, category_of, promoted
from compat._registry.dispatch import adapter_of, is_tensor
from compat._registry.overrides import overridable
from compat._typing import Operand, OperandLike, Tensor, TensorLike


def _truth(x: Operand) -> Operand:
    return cast(adapter_of(x), x, "bool") if is_tensor(x) else bool(as_scalar(x))


@overridable
def logical_not(x: TensorLike, /) -> Tensor:
    """Return whether each value is false, that is, zero."""
    return bitwise_invert(_truth(x))


@overridable
def logical_and(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return whether both are true."""
    return bitwise_and(_truth(x1), _truth(x2))


@overridable
def logical_or(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return whether either is true."""
    return bitwise_or(_truth(x1), _truth(x2))


@overridable
def logical_xor(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return whether just one is true."""
    return bitwise_xor(_truth(x1), _truth(x2))


def isclose(x1: Operand, x2: Operand, rtol: float, atol: float, equal_nan: bool) -> Tensor:
    adapter, (a, b) = promoted("allclose", ANY, detach(x1), detach(x2))
    same = equal(a, b)
    if category_of(a) < FLOAT or name_of(adapter, a) in HALVES:
        exact = category_of(a) < FLOAT and adapter.dtypes.is_readable(a)
        wide = "float64" if exact else "float32"  # an accelerator may lack float64
        a, b = cast(adapter, a, wide), cast(adapter, b, wide)
        if not exact and rtol == atol == 0 and not equal_nan:
            return same
    distance = abs(subtract(a, b))
    near = bitwise_and(isfinite(distance), less_equal(distance, add(multiply(abs(b), rtol), atol)))
    return same | near | (isnan(a) & isnan(b)) if equal_nan else same | near
