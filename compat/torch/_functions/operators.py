"""The operators of tensors. Either operand of a binary one may be the number."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from compat._dtypes import BOOL, CATEGORY, FLOAT, INTEGER
from compat._grad.flags import detach
from compat._ops import algebra, arithmetic, bits, comparisons
from compat._ops.pointwise import shares_kernels
from compat._ops.promotion import category_of
from compat._ops.selection import where
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import Operand, Tensor
from compat.torch._promotion import computed, is_operand, result_name, unified, unified_tensors
from compat.torch._table import method

Binary = Callable[[Operand, Operand], Tensor]


def _arithmetic(function: Binary, a: Operand, b: Operand, floating: bool = False) -> Tensor:
    if not (is_operand(a) and is_operand(b)):
        return NotImplemented
    return computed(function, a, b, floating=floating)


def _exact(function: Binary, a: Operand, b: Operand) -> Tensor:
    return function(*unified(a, b)) if is_operand(a) and is_operand(b) else NotImplemented


def _is_bool(x: Operand) -> bool:
    return category_of(x) == BOOL if is_tensor(x) else isinstance(x, bool)


def refuse_bools(a: Operand, b: Operand) -> None:
    if _is_bool(a) or _is_bool(b):
        raise TypeError("a bool cannot take part in a subtraction. To invert a mask, use ~.")


@method()
@shares_kernels(algebra.add)
def __add__(a: Operand, b: Operand, /) -> Tensor:
    return _arithmetic(algebra.add, a, b)


@method()
@shares_kernels(algebra.subtract)
def __sub__(a: Operand, b: Operand, /) -> Tensor:
    refuse_bools(a, b)
    return _arithmetic(algebra.subtract, a, b)


@method()
@shares_kernels(algebra.multiply)
def __mul__(a: Operand, b: Operand, /) -> Tensor:
    return _arithmetic(algebra.multiply, a, b)


@method()
@shares_kernels(algebra.divide)
def __truediv__(a: Operand, b: Operand, /) -> Tensor:
    return _arithmetic(algebra.divide, a, b, floating=True)


def _are_plain_floats(a: Operand, b: Operand) -> bool:
    """Whether `a` is float32 or float64, and `b` adds nothing to promote."""
    if not is_tensor(a) or a.dtype not in adapter_of(a).FLOATS:
        return False
    return type(b) in (int, float) or (type(b) is type(a) and b.dtype is a.dtype)


def _floor_divide(a: Operand, b: Operand) -> Tensor:
    if category_of(a if is_tensor(a) else b) < FLOAT:
        return arithmetic.floor_divide(a, b)
    return arithmetic.floored_quotient(detach(a), detach(b))


@method()
@shares_kernels(arithmetic.floor_divide)
def __floordiv__(a: Operand, b: Operand, /) -> Tensor:
    if _are_plain_floats(a, b):
        return arithmetic.floored_quotient(detach(a), detach(b))
    return _arithmetic(_floor_divide, a, b)


def _remainder(a: Operand, b: Operand) -> Tensor:
    is_integral = category_of(a if is_tensor(a) else b) < FLOAT
    return (arithmetic.remainder if is_integral else arithmetic.floored_remainder)(a, b)


@method()
def __mod__(a: Operand, b: Operand, /) -> Tensor:
    if _are_plain_floats(a, b):
        return arithmetic.floored_remainder(a, b)
    return _exact(_remainder, a, b)


def _integer_power(base: Tensor, exponent: Tensor) -> Tensor:
    """A negative exponent gives the true power, cut to an integer: 0 unless the base is ±1."""
    negative = comparisons.less(exponent, 0)
    power = arithmetic.tensor_power(base, where(negative, bits.bitwise_and(exponent, 1), exponent))
    return where(bits.bitwise_and(negative, comparisons.not_equal(algebra.abs(base), 1)), 0, power)


@method()
@shares_kernels(arithmetic.pow)
def __pow__(a: Operand, b: Operand, /) -> Tensor:
    if is_tensor(b) and is_operand(a) and CATEGORY[result_name(*unified(a, b))] == INTEGER:
        return _integer_power(*unified_tensors(a, b))
    if isinstance(b, bool) and _is_bool(a):
        return bits.bitwise_or(a, not b)
    if type(b) is int and is_tensor(a) and category_of(a) == INTEGER:
        return arithmetic.pow(a, b)  # unlike other operands, an exponent does not wrap around
    return _arithmetic(arithmetic.pow, a, b)


def _operator(name: str, function: Binary) -> Any:
    """Register an operator that is `function` but for promotion."""

    def operator(a: Operand, b: Operand, /) -> Tensor:
        return _exact(function, a, b)

    operator.__name__ = operator.__qualname__ = name
    return method()(shares_kernels(function)(operator))


__and__ = _operator("__and__", bits.bitwise_and)
__or__ = _operator("__or__", bits.bitwise_or)
__xor__ = _operator("__xor__", bits.bitwise_xor)
__lshift__ = _operator("__lshift__", bits.bitwise_left_shift)
__rshift__ = _operator("__rshift__", bits.bitwise_right_shift)
__eq__ = _operator("__eq__", comparisons.equal)
__ne__ = _operator("__ne__", comparisons.not_equal)
__lt__ = _operator("__lt__", comparisons.less)
__le__ = _operator("__le__", comparisons.less_equal)
__gt__ = _operator("__gt__", comparisons.greater)
__ge__ = _operator("__ge__", comparisons.greater_equal)

__neg__ = method(name="__neg__")(algebra.negative)
__abs__ = method(name="__abs__")(algebra.abs)
__invert__ = method(name="__invert__")(bits.bitwise_invert)


@method()
def __pos__(x: Tensor, /) -> Tensor:
    if _is_bool(x):
        raise TypeError("+ takes a numeric tensor, not one of bools")
    return x
