"""Elementwise functions that need more than one kernel call: by dtype, or for a check."""

from __future__ import annotations

import math

from compat._dtypes import BOOL, COMPLEX, FLOAT, name_of
from compat._errors import UnsupportedError
from compat._grad.flags import detach
from compat._registry import dispatch
from compat._registry.dispatch import adapter_of, is_tensor
from compat._tensors.calling import (
    ANY,
    NUMERIC,
    ORDERED,
    REAL,
    REAL_FLOATING,
    Domain,
    binary_kernel,
    cast,
    category_of,
    constant,
    dtype_in,
    general,
    holds_any,
    promoted,
    require_broadcastable,
    unary_kernel,
)
from compat._tensors.checks import absent, as_scalar
from compat._tensors.elementwise import (
    abs,
    add,
    bitwise_and,
    bitwise_invert,
    bitwise_or,
    copysign,
    divide,
    equal,
    greater,
    isfinite,
    isinf,
    isnan,
    less,
    less_equal,
    multiply,
    negative,
    subtract,
)
from compat._tensors.shapes import broadcast_arrays
from compat._typing import Operand, Tensor

_ROUNDERS = {name: unary_kernel(name, REAL) for name in ("ceil", "floor", "trunc", "round")}
_power = binary_kernel("pow", NUMERIC)


def positive(x: Tensor, /) -> Tensor:
    """Return a copy of `x`."""
    return adapter_of(x).creation.clone(x)


def real(x: Tensor, /) -> Tensor:
    """Return the real part."""
    return general("real", ANY, x) if category_of(x) == COMPLEX else x


def imag(x: Tensor, /) -> Tensor:
    """Return the imaginary part of a complex tensor."""
    return general("imag", Domain("complex", (COMPLEX,)), x)


def conj(x: Tensor, /) -> Tensor:
    """Return the complex conjugate."""
    return general("conj", ANY, x) if category_of(x) == COMPLEX else x


def _rounded(name: str, x: Tensor) -> Tensor:
    return positive(x) if category_of(x) < FLOAT else _ROUNDERS[name](x)


def ceil(x: Tensor, /) -> Tensor:
    """Return the smallest whole number that is not below `x`."""
    return _rounded("ceil", x)


def floor(x: Tensor, /) -> Tensor:
    """Return the largest whole number that is not above `x`."""
    return _rounded("floor", x)


def trunc(x: Tensor, /) -> Tensor:
    """Return `x` rounded towards zero."""
    return _rounded("trunc", x)


def round(x: Tensor, /) -> Tensor:
    """Return the nearest whole number. A half goes to the even one."""
    if category_of(x) == COMPLEX:
        return general("complex", REAL, round(real(x)), round(imag(x)))
    return _rounded("round", x)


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


def isclose(x1: Operand, x2: Operand, rtol: float, atol: float, equal_nan: bool) -> Tensor:
    adapter, (a, b) = promoted("allclose", ANY, detach(x1), detach(x2))
    same = equal(a, b)
    if category_of(a) < FLOAT or name_of(adapter, a).endswith("float16"):
        a, b = cast(adapter, a, "float64"), cast(adapter, b, "float64")
    gap = abs(subtract(a, b))
    near = bitwise_and(isfinite(gap), less_equal(gap, add(multiply(abs(b), rtol), atol)))
    return same | near | (isnan(a) & isnan(b)) if equal_nan else same | near
