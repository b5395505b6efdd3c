"""Elementwise functions that need more than one kernel call: by dtype, or for a check."""

from __future__ import annotations

from compat._dtypes import FLOAT
from compat._errors import UnsupportedError
from compat._grad.flags import detach
from compat._ops.elementwise import (
    add,
    bitwise_and,
    bitwise_or,
    copysign,
    divide,
    equal,
    isinf,
    less,
    multiply,
    negative,
)
from compat._ops.promotion import (
    NUMERIC,
    REAL,
    REAL_FLOATING,
    binary_kernel,
    category_of,
    general,
    holds_any,
    promoted,
)
from compat._ops.selection import where
from compat._ops.shapes import broadcast_arrays
from compat._registry import dispatch
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import Operand, Tensor

_power = binary_kernel("pow", NUMERIC)


def pow(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1` to the power `x2`.

    Raises:
        ValueError: for an integer to a negative integer power. On an accelerator a tensor of
            exponents is not checked.
    """
    adapter = dispatch.first
    if isinstance(x1, adapter.TYPES) and x1.dtype in adapter.FLOATS:
        # As _power would do, but x ** 2 is common enough to spare it the second call.
        if isinstance(x2, (int, float)) and "pow" in adapter.elementwise.WITH_SCALAR:
            return adapter.elementwise.WITH_SCALAR["pow"](x1, float(x2))
        return _power(x1, x2)
    if isinstance(x2, float) or (isinstance(x2, int) and x2 >= 0):
        return _power(x1, x2)
    adapter, (base, exponent) = promoted("pow", NUMERIC, x1, x2)
    if category_of(base) < FLOAT:
        if is_tensor(x2):
            refused = adapter.dtypes.is_readable(exponent) and holds_any(less(exponent, 0))
        else:
            refused = x2 < 0
        if refused:
            raise ValueError("an integer cannot be raised to a negative power. Cast it to a float.")
    return _power(base, exponent if category_of(base) != FLOAT else x2)


def _safe_divisor(given: Operand, divisor: Tensor) -> tuple[Tensor, Tensor]:
    """Return an integer divisor with each -1 replaced by 1, and where those were.

    The smallest integer divided by -1 overflows, and the processor ends the process.
    """
    if is_tensor(given):
        zero = adapter_of(divisor).dtypes.is_readable(divisor) and holds_any(equal(divisor, 0))
    else:
        zero = given == 0
    if zero:
        raise ZeroDivisionError("integer division by zero")
    minus_one = bitwise_and(less(divisor, 0), equal(add(divisor, 1), 0))
    return where(minus_one, 1, divisor), minus_one


def floor_divide(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 // x2`, which has no gradient. With an infinity it is `x1 / x2`.

    Raises:
        ZeroDivisionError: for integers. On an accelerator a tensor of divisors is not checked.
    """
    _, (dividend, divisor) = promoted("floor_divide", REAL, detach(x1), detach(x2))
    if category_of(divisor) == FLOAT:
        quotient = general("floor_divide", REAL, dividend, divisor)
        exact = divide(dividend, divisor)
        return where(
            bitwise_or(isinf(dividend), equal(dividend, 0) | isinf(divisor)), exact, quotient
        )
    divisor, minus_one = _safe_divisor(x2, divisor)
    quotient = general("floor_divide", REAL, dividend, divisor)
    return where(minus_one, negative(quotient), quotient)


def remainder(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 % x2`, which has the sign of `x2`.

    Raises:
        ZeroDivisionError: for integers. On an accelerator a tensor of divisors is not checked.
    """
    _, (dividend, divisor) = promoted("remainder", REAL, x1, x2)
    if category_of(divisor) < FLOAT:
        return general("remainder", REAL, dividend, _safe_divisor(x2, divisor)[0])
    # Adding 0.0 makes any zero positive, so this gives a zero the divisor's sign too.
    side = copysign(1.0, detach(divisor))
    return multiply(add(multiply(general("remainder", REAL, dividend, divisor), side), 0.0), side)


def nextafter(x1: Operand, x2: Operand, /) -> Tensor:
    """Return the float32 or float64 value next to `x1` towards `x2`, with no gradient."""
    adapter, (start, goal) = promoted("nextafter", REAL_FLOATING, detach(x1), detach(x2))
    if start.dtype not in adapter.FLOATS:
        raise UnsupportedError("Paddle has no 16-bit nextafter, so compat has none. Use float32.")
    return general("nextafter", REAL, *broadcast_arrays(start, goal))
