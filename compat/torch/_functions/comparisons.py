"""Comparisons, truth values and bits."""

from __future__ import annotations

import math

from compat._dtypes import COMPLEX, FLOAT
from compat._ops import bits, comparisons, logic
from compat._ops.complex_parts import imag
from compat._ops.promotion import category_of, constant, holds_any
from compat._registry.dispatch import require_tensor
from compat._typing import Tensor
from compat.torch._functions import operators
from compat.torch._pointwise import from_operator, require_one_dtype, unary
from compat.torch._table import export

eq = from_operator(operators.__eq__, "eq")
ne = from_operator(operators.__ne__, "ne", "not_equal")
lt = from_operator(operators.__lt__, "lt", "less")
le = from_operator(operators.__le__, "le", "less_equal")
gt = from_operator(operators.__gt__, "gt", "greater")
ge = from_operator(operators.__ge__, "ge", "greater_equal")
isfinite = unary(comparisons.isfinite, "isfinite")
isinf = unary(comparisons.isinf, "isinf")
isnan = unary(comparisons.isnan, "isnan")
signbit = unary(comparisons.signbit, "signbit")
bitwise_not = unary(bits.bitwise_invert, "bitwise_not")
bitwise_and = from_operator(operators.__and__, "bitwise_and")
bitwise_or = from_operator(operators.__or__, "bitwise_or")
bitwise_xor = from_operator(operators.__xor__, "bitwise_xor")
bitwise_left_shift = from_operator(operators.__lshift__, "bitwise_left_shift")
bitwise_right_shift = from_operator(operators.__rshift__, "bitwise_right_shift")
logical_not = unary(logic.logical_not, "logical_not")


@export()
def logical_and(input: Tensor, other: Tensor) -> Tensor:
    """Return whether both are true, that is, not zero."""
    return logic.logical_and(input, other)


@export()
def logical_or(input: Tensor, other: Tensor) -> Tensor:
    """Return whether either is true."""
    return logic.logical_or(input, other)


@export()
def logical_xor(input: Tensor, other: Tensor) -> Tensor:
    """Return whether just one is true."""
    return logic.logical_xor(input, other)


def _everywhere(x: Tensor, answer: bool) -> Tensor:
    return constant(x, answer, x.shape, "bool")


def _is_infinity(x: Tensor, infinity: float) -> Tensor:
    if category_of(x) == COMPLEX:
        raise TypeError("a complex number has no sign. Use isinf.")
    return comparisons.equal(x, infinity) if category_of(x) == FLOAT else _everywhere(x, False)


@export()
def isposinf(input: Tensor) -> Tensor:
    """Return whether each value is positive infinity."""
    return _is_infinity(input, math.inf)


@export()
def isneginf(input: Tensor) -> Tensor:
    """Return whether each value is negative infinity."""
    return _is_infinity(input, -math.inf)


@export()
def isreal(input: Tensor) -> Tensor:
    """Return whether each value has no imaginary part."""
    if category_of(input) == COMPLEX:
        return comparisons.equal(imag(input), 0)
    return _everywhere(input, True)


@export()
def isclose(
    input: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Tensor:
    """Return whether `abs(input - other) <= atol + rtol * abs(other)`, for each element."""
    require_one_dtype("isclose", input, other)
    if rtol < 0 or atol < 0:
        raise ValueError(f"a tolerance cannot be negative, but rtol={rtol} and atol={atol}")
    return logic.isclose(input, other, rtol, atol, equal_nan)


@export()
def allclose(
    input: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    """Return whether all the elements are close, as `isclose` has it."""
    return not holds_any(bits.bitwise_invert(isclose(input, other, rtol, atol, equal_nan)))


@export()
def equal(input: Tensor, other: Tensor) -> bool:
    """Return whether two tensors have one shape and the same values."""
    require_tensor(input)
    require_tensor(other)
    return tuple(input.shape) == tuple(other.shape) and not holds_any(ne(input, other))
