"""Arithmetic, signs and rounding."""

from __future__ import annotations

import math
from typing import Literal

from compat._dtypes import BOOL, CATEGORY, COMPLEX, FLOAT, scalar_category
from compat._grad.flags import detach
from compat._ops import algebra, arithmetic, rounding
from compat._ops.bits import bitwise_and, bitwise_xor
from compat._ops.checks import as_scalar, one_of
from compat._ops.comparisons import equal, greater, isnan, less, not_equal
from compat._ops.copying import positive as copy_of
from compat._ops.derivatives import with_rule
from compat._ops.promotion import category_of, holds_any, in_float32
from compat._ops.selection import where
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import Operand, Scalar, Tensor
from compat.torch._functions import operators
from compat.torch._pointwise import (
    binary,
    from_operator,
    operated,
    records,
    require_one_dtype,
    unary,
    with_zero_gradient,
)
from compat.torch._promotion import as_dtype, computed, result_name, unified, unified_tensors
from compat.torch._table import export

mul = from_operator(operators.__mul__, "mul", "multiply")
true_divide = from_operator(operators.__truediv__, "true_divide")
floor_divide = from_operator(operators.__floordiv__, "floor_divide")
remainder = from_operator(operators.__mod__, "remainder")
abs = unary(algebra.abs, "abs", "absolute")
neg = unary(algebra.negative, "neg", "negative")
positive = unary(operators.__pos__, "positive")
reciprocal = unary(algebra.reciprocal, "reciprocal")
sqrt = unary(algebra.sqrt, "sqrt")
ceil = unary(rounding.ceil, "ceil")
floor = unary(rounding.floor, "floor")
trunc = unary(rounding.trunc, "trunc", "fix")
copysign = binary(algebra.copysign, "copysign", floating=True)
hypot = binary(algebra.hypot, "hypot", floating=True)


def _number(value: Operand) -> Scalar:
    """Return a factor, for which torch also takes a tensor of one element."""
    return as_scalar(value.item() if is_tensor(value) else value)


def _plus_multiple(a: Operand, b: Operand, alpha: Operand, sign: int) -> Tensor:
    factor, category = _number(alpha), CATEGORY[result_name(a, b)]
    if scalar_category(factor) > max(category, 1):
        raise TypeError(f"alpha={factor} does not fit {result_name(a, b)}. Cast the tensors first.")
    factor = bool(factor) if category == BOOL else sign * factor
    return computed(lambda x, y: operators.__add__(x, _times(y, factor)), a, b)


def _times(x: Operand, factor: Scalar) -> Operand:
    if is_tensor(x):
        return operators.__mul__(x, factor)
    return x and factor if isinstance(factor, bool) else x * factor


@export()
def add(input: Operand, other: Operand, *, alpha: Scalar = 1) -> Tensor:
    """Return `input + alpha * other`."""
    if type(alpha) is int and alpha == 1:
        return operated(operators.__add__, input, other)
    return _plus_multiple(input, other, alpha, 1)


@export("subtract")
def sub(input: Operand, other: Operand, *, alpha: Scalar = 1) -> Tensor:
    """Return `input - alpha * other`."""
    if type(alpha) is int and alpha == 1:
        return operated(operators.__sub__, input, other)
    operators.refuse_bools(input, other)
    return _plus_multiple(input, other, alpha, -1)


@export()
def rsub(input: Operand, other: Operand, alpha: Scalar = 1) -> Tensor:
    """Return `other - alpha * input`."""
    return sub(other, input, alpha=alpha)


def _rounds_down(a: Tensor, b: Tensor, left: Tensor) -> Tensor:
    """Where flooring an integer quotient differs from truncating it. `left` is the remainder."""
    return bitwise_and(not_equal(left, 0), bitwise_xor(less(a, 0), less(b, 0)))


@export("divide")
def div(
    input: Operand, other: Operand, *, rounding_mode: Literal["trunc", "floor"] | None = None
) -> Tensor:
    """Return `input / other`, or with `rounding_mode` a whole number in the operands' dtype."""
    if rounding_mode is None:
        return operated(operators.__truediv__, input, other)
    one_of("rounding_mode", rounding_mode, (None, "trunc", "floor"))
    if rounding_mode == "floor":
        quotient = operated(operators.__floordiv__, input, other)
    elif CATEGORY[result_name(input, other)] >= FLOAT:
        quotient = rounding.trunc(operators.__truediv__(detach(input), detach(other)))
    else:
        a, b = unified_tensors(input, other)
        too_low = _rounds_down(a, b, arithmetic.remainder(a, b))
        return algebra.add(arithmetic.floor_divide(a, b), too_low)
    return (
        with_zero_gradient(quotient, *unified(input, other)) if records(input, other) else quotient
    )


@export()
def fmod(input: Operand, other: Operand) -> Tensor:
    """Return the remainder of a division that truncates, which has the sign of `input`."""
    a, b = unified_tensors(input, other)
    if category_of(a) < FLOAT:
        left = arithmetic.remainder(a, b)
        return where(_rounds_down(a, b, left), algebra.subtract(left, b), left)
    a_side, b_side = algebra.copysign(1.0, detach(a)), algebra.copysign(1.0, detach(b))
    left = arithmetic.floored_remainder(algebra.multiply(a, a_side), algebra.multiply(b, b_side))
    return algebra.multiply(left, a_side)


@export()
def pow(input: Operand, exponent: Operand) -> Tensor:
    """Return `input ** exponent`."""
    return operated(operators.__pow__, input, exponent)


@export()
def float_power(input: Operand, exponent: Operand) -> Tensor:
    """Return `input ** exponent`, in float64 or complex128."""
    name = "complex128" if CATEGORY[result_name(input, exponent)] == COMPLEX else "float64"
    return arithmetic.pow(*as_dtype(name, input, exponent))


@export()
def square(input: Tensor) -> Tensor:
    """Return `input * input`, with bools as integers."""
    return operators.__pow__(input, 2) if is_tensor(input) else algebra.square(input)


@export()
def rsqrt(input: Tensor) -> Tensor:
    """Return `1 / sqrt(input)`."""
    if category_of(input) == COMPLEX:
        return algebra.reciprocal(algebra.sqrt(input))
    return algebra.rsqrt(input)


@export()
def sgn(input: Tensor) -> Tensor:
    """Return `input / abs(input)`, and 0 for 0 and for a real NaN."""
    category = category_of(input)
    if category == BOOL:
        return copy_of(input)
    signs = algebra.sign(input)
    return where(isnan(signs), 0, signs) if category == FLOAT else signs


@export()
def sign(input: Tensor) -> Tensor:
    """Return -1, 0 or 1, and 0 for NaN."""
    if category_of(input) == COMPLEX:
        raise TypeError("sign takes a real tensor. Use sgn for complex numbers.")
    return sgn(input)


def _plus_scaled(input: Tensor, term: Tensor, value: Scalar) -> Tensor:
    factor = _number(value)
    if category_of(term) < FLOAT and not isinstance(factor, complex):
        factor = int(factor)
    return algebra.add(input, term if factor == 1 else operators.__mul__(term, factor))


@export()
def addcmul(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Scalar = 1) -> Tensor:
    """Return `input + value * tensor1 * tensor2`."""
    return computed(
        lambda x, a, b: _plus_scaled(x, algebra.multiply(a, b), value), input, tensor1, tensor2
    )


@export()
def addcdiv(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Scalar = 1) -> Tensor:
    """Return `input + value * tensor1 / tensor2`."""
    if CATEGORY[result_name(tensor1, tensor2)] < FLOAT:
        raise TypeError("addcdiv does not divide integers. Cast one of them to a floating dtype.")
    return computed(
        lambda x, a, b: _plus_scaled(x, algebra.divide(a, b), value), input, tensor1, tensor2
    )


def _interpolated(start: Tensor, end: Tensor, weight: Operand) -> Tensor:
    # From the nearer end, so that weights of 0 and 1 give the ends exactly.
    step = algebra.subtract(end, start)
    is_single = is_tensor(weight) and not weight.ndim and not records(weight)
    if is_single and adapter_of(weight).dtypes.is_readable(weight):
        weight = weight.item()
    if not is_tensor(weight):
        origin, share = (
            (start, weight) if math.hypot(weight.real, weight.imag) < 0.5 else (end, weight - 1)
        )
    else:
        near = less(algebra.abs(detach(weight)), 0.5)
        origin, share = where(near, start, end), where(near, weight, algebra.subtract(weight, 1))
    return algebra.add(origin, algebra.multiply(step, share))


@export()
def lerp(input: Tensor, end: Tensor, weight: Operand) -> Tensor:
    """Return `input + weight * (end - input)`."""
    require_one_dtype("lerp", input, end, *[weight] if is_tensor(weight) and weight.ndim else [])
    if category_of(input) < FLOAT:
        raise TypeError("lerp takes floating tensors. Cast them first.")
    return computed(_interpolated, input, end, weight)


@export()
def round(input: Tensor, *, decimals: int = 0) -> Tensor:
    """Round to `decimals` places after the point. A half goes to the even digit."""
    if not decimals:
        return rounding.round(input)
    if category_of(input) != FLOAT:
        raise TypeError("round with decimals takes a real floating tensor. Cast it first.")
    there, back = (algebra.multiply, algebra.divide)[:: 1 if decimals > 0 else -1]
    scale = 10.0 ** max(decimals, -decimals)
    return in_float32(lambda x: back(rounding.round(there(x, scale)), scale), input)


@export()
def frac(input: Tensor) -> Tensor:
    """Return the part after the point, with the sign of `input`."""
    return algebra.subtract(input, rounding.trunc(detach(input)))


@export()
def heaviside(input: Tensor, values: Tensor) -> Tensor:
    """Return 1 where `input` is positive, `values` where it is 0, and 0 elsewhere."""
    require_one_dtype("heaviside", input, values)
    return where(equal(input, False), detach(values), greater(input, False))


@export()
def nextafter(input: Tensor, other: Tensor) -> Tensor:
    """Return the floating value next to `input`, towards `other`."""
    start, goal = unified_tensors(input, other)
    moved = with_rule(arithmetic.nextafter, lambda g, y, x, to: where(equal(x, to), 0, g))
    return with_zero_gradient(moved(start, detach(goal)), goal)


@export()
def gcd(input: Tensor, other: Tensor) -> Tensor:
    """Return the greatest common divisor, which is never negative."""
    a, b = unified_tensors(input, other)
    if category_of(a) >= FLOAT:
        raise TypeError("gcd and lcm take integer tensors")
    a, b = algebra.abs(a), algebra.abs(b)
    is_readable = adapter_of(a).dtypes.is_readable(a)
    for _ in range(92):  # Euclid's longest run below 2**63
        going = not_equal(b, 0)
        a, b = where(going, b, a), arithmetic.remainder(a, where(going, b, 1))
        if is_readable and not holds_any(going):
            break
    return algebra.abs(a)


@export()
def lcm(input: Tensor, other: Tensor) -> Tensor:
    """Return the least common multiple, which is never negative."""
    a, b = unified_tensors(input, other)
    divisor = gcd(a, b)
    share = arithmetic.floor_divide(a, where(equal(divisor, 0), 1, divisor))
    return algebra.abs(algebra.multiply(share, b))
