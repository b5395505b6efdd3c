"""Powers, and division with a remainder."""

from __future__ import annotations

from compat._dtypes import COMPLEX, FLOAT, INTEGER, name_of
from compat._errors import UnsupportedError
from compat._grad.flags import detach, requires_grad
from compat._grad.higher_order import mode
from compat._ops.algebra import add, copysign, divide, multiply, negative, rsqrt, sqrt
from compat._ops.bits import bitwise_and, bitwise_or
from compat._ops.comparisons import equal, greater_equal, isinf, less, less_equal
from compat._ops.complex_parts import conj
from compat._ops.copying import positive
from compat._ops.derivatives import with_rule
from compat._ops.exponentials import log
from compat._ops.pointwise import elementwise, kernels
from compat._ops.promotion import (
    NUMERIC,
    REAL,
    REAL_FLOATING,
    category_of,
    constant,
    fitted,
    holds_any,
    in_float32,
    promoted,
    require_broadcastable,
)
from compat._ops.selection import where
from compat._registry.dispatch import adapter_of, is_tensor
from compat._registry.overrides import overridable
from compat._typing import Operand, OperandLike, Tensor


def _pow_rule(g: Tensor, y: Tensor, x1: Tensor, x2: Tensor) -> tuple[Tensor, Tensor]:
    # At a base of 0 the formulas give 0 * inf, where the derivative is 0.
    zero = equal(x1, 0)
    by_base = multiply(x2, tensor_power(where(bitwise_and(zero, equal(x2, 0)), 1, x1), x2 - 1))
    flat = zero if category_of(x2) == COMPLEX else bitwise_and(zero, greater_equal(x2, 0))
    by_exponent = multiply(y, log(where(flat, 1, x1)))
    return multiply(g, conj(by_base)), multiply(g, conj(by_exponent))


@elementwise(NUMERIC, rule=_pow_rule, float32_for="scalars")
def tensor_power(x1: Operand, x2: Operand, /) -> Tensor:
    """`pow` with no check: an integer exponent must not be negative."""
    if category_of(x1) == COMPLEX:  # Paddle's complex gradient is wrong
        return with_rule(kernels(x1).pow, _pow_rule)(x1, x2)
    return kernels(x1).pow(x1, x2)


def _by_squaring(x: Tensor, count: int) -> Tensor:
    if count < 2:
        return positive(x) if count else constant(x, 1, x.shape)
    half = x if count < 4 else _by_squaring(x, count // 2)
    return multiply(multiply(half, half), x) if count % 2 else multiply(half, half)


def _constant_power(x: Tensor, exponent: float) -> Tensor:
    """Return a real floating tensor to the power of a number."""
    if exponent in (0.5, -0.5):  # as in torch and NumPy, where -inf gives NaN
        return sqrt(x) if exponent > 0 else rsqrt(x)
    if exponent in (2, 3):
        return _by_squaring(x, int(exponent))
    if mode.on:
        return with_rule(tensor_power, _constant_power_rule)(x, exponent)
    return tensor_power(x, exponent)


def _constant_power_rule(g: Tensor, y: Tensor, x: Tensor, exponent: float) -> Tensor:
    return (
        g * (_constant_power(x, exponent - 1) * exponent) if exponent else constant(x, 0, x.shape)
    )


@overridable
def pow(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1` to the power `x2`.

    Raises:
        ValueError: for an integer to a negative integer power. On an accelerator a tensor of
            exponents is not checked.

    >>> compat.pow(compat.asarray([2, 3]), 2).tolist()
    [4, 9]
    """
    if is_tensor(x1) and isinstance(x2, (int, float)):
        category = category_of(x1)
        if category == FLOAT:
            return in_float32(_constant_power, x1, float(x2))
        if category == INTEGER and isinstance(x2, int) and x2 >= 0:
            fitted(x2, name_of(adapter_of(x1), x1))  # raises if the dtype cannot hold it
            return _by_squaring(x1, x2)
    adapter, (base, exponent) = promoted("pow", NUMERIC, x1, x2)
    if category_of(base) >= FLOAT:
        return tensor_power(x1, x2)
    if is_tensor(x2):
        refused = adapter.dtypes.is_readable(exponent) and holds_any(less(exponent, 0))
    else:
        refused = x2 < 0
    if refused:
        raise ValueError("an integer cannot be raised to a negative power. Cast it to a float.")
    return tensor_power(base, exponent)


@elementwise(REAL)
def floored_quotient(x1: Operand, x2: Operand, /) -> Tensor:
    """Python's `//`, on tensors without gradients. An integer divisor must not be 0 or -1."""
    return kernels(x1).floor_divide(x1, x2)


def _remainder_rule(g: Tensor, y: Tensor, x1: Tensor, x2: Tensor) -> tuple[Tensor, Tensor]:
    return g, -(g * floored_quotient(detach(x1), detach(x2)))


@elementwise(REAL, rule=_remainder_rule)
def floored_remainder(x1: Operand, x2: Operand, /) -> Tensor:
    """Python's `%`, but for the sign of a zero. An integer divisor must not be 0 or -1."""
    if category_of(x2) == FLOAT and adapter_of(x2).dtypes.is_readable(x2) and requires_grad(x2):
        # Paddle's gradient takes the floor of a rounded quotient, which can be one too high.
        return with_rule(kernels(x1).remainder, _remainder_rule)(x1, x2)
    return kernels(x1).remainder(x1, x2)


def _safe_divisor(given: Operand, divisor: Tensor) -> tuple[Tensor, Tensor | None]:
    """Return an integer divisor with each -1 replaced by 1, and where those may be.

    The smallest integer divided by -1 overflows, and the processor ends the process.
    """
    if not is_tensor(given):
        zero, harmless = given == 0, given not in (0, -1)
    elif adapter_of(divisor).dtypes.is_readable(divisor):
        harmless = not holds_any(less_equal(divisor, 0))
        zero = not harmless and holds_any(equal(divisor, 0))
    else:
        zero = harmless = False
    if zero:
        raise ZeroDivisionError("integer division by zero")
    if harmless:
        return divisor, None
    minus_one = bitwise_and(less(divisor, 0), equal(add(divisor, 1), 0))
    return where(minus_one, 1, divisor), minus_one


@overridable
def floor_divide(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return `x1 // x2`, which has no gradient. With an infinity it is `x1 / x2`.

    Raises:
        ZeroDivisionError: for integers. On an accelerator a tensor of divisors is not checked.
    """
    _, (dividend, divisor) = promoted("floor_divide", REAL, detach(x1), detach(x2))
    if category_of(divisor) == FLOAT:
        quotient = floored_quotient(dividend, divisor)
        exact = bitwise_or(isinf(dividend), bitwise_or(equal(dividend, 0), isinf(divisor)))
        return where(exact, divide(dividend, divisor), quotient)
    divisor, minus_one = _safe_divisor(x2, divisor)
    quotient = floored_quotient(dividend, divisor)
    return quotient if minus_one is None else where(minus_one, negative(quotient), quotient)


@overridable
def remainder(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return `x1 % x2`, which has the sign of `x2`.

    Raises:
        ZeroDivisionError: for integers. On an accelerator a tensor of divisors is not checked.
    """
    _, (dividend, divisor) = promoted("remainder", REAL, x1, x2)
    if category_of(divisor) < FLOAT:
        return floored_remainder(dividend, _safe_divisor(x2, divisor)[0])
    # Adding 0.0 makes any zero positive, so this gives a zero the divisor's sign too.
    side = copysign(1.0, detach(divisor))
    return multiply(add(multiply(floored_remainder(dividend, divisor), side), 0.0), side)


@overridable
def nextafter(x1: OperandLike, x2: OperandLike, /) -> Tensor:
    """Return the float32 or float64 value next to `x1` towards `x2`, with no gradient."""
    adapter, (start, goal) = promoted("nextafter", REAL_FLOATING, detach(x1), detach(x2))
    if start.dtype not in adapter.FLOATS:
        raise UnsupportedError("Paddle has no 16-bit nextafter, so compat has none. Use float32.")
    require_broadcastable(start, goal)
    return adapter.elementwise.nextafter(start, goal)
