"""Paddle's elementwise kernels. Its operators are quicker than its functions, where they agree."""

from __future__ import annotations

import builtins
import math
import operator
from collections.abc import Callable, Mapping
from typing import Any

import paddle

from compat._grad.higher_order import repaired
from compat._ops import composed_elementwise as composed, elementwise_rules as rules, near_zero
from compat._ops.derivatives import with_rule
from compat._ops.shapes import broadcast_arrays
from compat._typing import Tensor

from .creation import full_beside
from .dtypes import COMPLEX, FLOATS, HAS_CUDA, by_parts, is_on_host, is_readable, takes_bool
from .repairs import linear, ruled, sloped
from .tracing import records
from .versions import newer

abs = paddle.abs
acos = paddle.acos
acosh = sloped("acosh", paddle.acosh)
add = operator.add
asin = sloped("asin", paddle.asin)
asinh = sloped("asinh", paddle.asinh)
atan = sloped("atan", paddle.atan)
atanh = sloped("atanh", paddle.atanh)
bitwise_and = takes_bool(paddle.bitwise_and)
bitwise_invert = takes_bool(paddle.bitwise_not)
bitwise_left_shift = newer("bitwise_left_shift")
bitwise_or = takes_bool(paddle.bitwise_or)
bitwise_right_shift = newer("bitwise_right_shift")
bitwise_xor = takes_bool(paddle.bitwise_xor)
ceil = sloped("ceil", paddle.ceil)
complex = paddle.complex
conj = linear(paddle.conj)
copysign = ruled(newer("copysign"), rules.copysign_rule)
cos = paddle.cos
cosh = sloped("cosh", paddle.cosh)
divide = ruled(operator.truediv, rules.divide_rule)
erf = sloped("erf", paddle.erf)
floor = sloped("floor", paddle.floor)
floor_divide = paddle.floor_divide
greater = operator.gt
greater_equal = operator.ge
hypot = composed.hypot  # Paddle's overflows
imag = linear(paddle.imag)
isfinite = paddle.isfinite
isinf = paddle.isinf
isnan = paddle.isnan
less = operator.lt
less_equal = operator.le
log = paddle.log
log10 = sloped("log10", paddle.log10)
logaddexp = ruled(composed.logaddexp, rules.logaddexp_rule)  # Paddle gives NaN for infinities
maximum = paddle.maximum
minimum = paddle.minimum
multiply = operator.mul
nextafter = paddle.nextafter
real = linear(paddle.real)
reciprocal = sloped("reciprocal", paddle.reciprocal)
remainder = ruled(paddle.remainder, rules.remainder_rule)
round = sloped("round", paddle.round)
rsqrt = sloped("rsqrt", paddle.rsqrt)
sigmoid = paddle.nn.functional.sigmoid
sin = paddle.sin
sinh = sloped("sinh", paddle.sinh)
square = sloped("square", paddle.square)
subtract = operator.sub
tan = sloped("tan", paddle.tan)
tanh = paddle.tanh
trunc = sloped("trunc", paddle.trunc)


def _like(x: Tensor, value: float) -> Tensor:
    return full_beside(x, (), value, x.dtype)


def is_float32(x: Tensor, *options: float) -> bool:
    """Whether Paddle, which keeps most options as float32, loses nothing of these for `x`."""
    if x.dtype in (paddle.float32,):
        return True
    return all(
        [
            math.frexp(option)[0] * 2**24 % 1 == 0 and builtins.abs(option) < 1e38
            for option in options
        ]
    )


def exp(x: Tensor, /) -> Tensor:
    if x.dtype in FLOATS or x.dtype not in COMPLEX:
        return paddle.exp(x)
    # Paddle computes complex128 in single precision, and gives NaN for any infinite part.
    wide = paddle.cast(x, paddle.complex128)
    power, angle = real(wide), imag(wide)
    length = paddle.exp(power)
    no_angle = ~paddle.isfinite(angle) & paddle.isinf(power)
    on_axis = (~paddle.isfinite(length) & (paddle.abs(angle) <= 0)) | (no_angle & (power < 0))
    across = paddle.where(no_angle, length, length * paddle.cos(angle))
    up = paddle.where(on_axis, paddle.zeros_like(angle), length * paddle.sin(angle))
    return paddle.cast(paddle.complex(across, up), x.dtype)


def _expm1(x: Tensor, /) -> Tensor:
    if x.dtype in FLOATS or x.dtype not in COMPLEX:
        return paddle.expm1(x)
    return near_zero.complex_expm1(x, paddle.expm1(x))


def _log1p(x: Tensor, /) -> Tensor:
    if x.dtype in FLOATS or x.dtype not in COMPLEX:
        return paddle.log1p(x)
    return near_zero.complex_log1p(x, paddle.log1p(x))


def _log2(x: Tensor, /) -> Tensor:
    if x.dtype in FLOATS or x.dtype not in COMPLEX:
        return paddle.log2(x)
    return by_parts(operator.truediv)(paddle.log(x), math.log(2))  # Paddle gives NaN at 0


def _scaled(x: Tensor, factor: float) -> Tensor:
    # `x * factor` adds a bias of +0.0, which loses the sign of a zero.
    return paddle.scale(x, factor, -0.0)


def negative(x: Tensor, /) -> Tensor:
    if x.dtype in FLOATS:
        return _scaled(x, -1.0)
    return by_parts(_scaled)(x, -1.0) if x.dtype in COMPLEX else _like(x, 0) - x


def sign(x: Tensor, /) -> Tensor:
    if x.dtype in FLOATS or x.dtype not in COMPLEX:
        return _real_sign(x)
    length = paddle.abs(x)
    return by_parts(operator.truediv)(x, paddle.where(length > 0, length, _like(length, 1))) + 0


def signbit(x: Tensor, /) -> Tensor:
    return copysign(paddle.ones_like(x), x.detach()) < 0


def equal(x1: Tensor, x2: Tensor, /) -> Tensor:
    # Paddle's == takes floats less than 1e-15 apart for equal.
    if x1.dtype in FLOATS:
        return (x1 <= x2) & (x1 >= x2)
    if x1.dtype in COMPLEX:
        return equal(paddle.real(x1), paddle.real(x2)) & equal(paddle.imag(x1), paddle.imag(x2))
    return x1 == x2


def not_equal(x1: Tensor, x2: Tensor, /) -> Tensor:
    return paddle.logical_not(equal(x1, x2))


def _atan2(x1: Tensor, x2: Tensor, /) -> Tensor:
    x1, x2 = broadcast_arrays(x1, x2)
    if records(x1) or records(x2):
        # At the origin Paddle's gradient is NaN, and torch's is 0.
        origin = paddle.abs(x1) + paddle.abs(x2) <= 0
        x1, x2 = paddle.where(origin, x1.detach(), x1), paddle.where(origin, x2.detach(), x2)
    return paddle.atan2(x1, x2)


def _pow(x1: Tensor, x2: Tensor, /) -> Tensor:
    if x1.dtype in COMPLEX:
        return _complex_pow(x1, x2)
    if x1.dtype not in (paddle.int32, paddle.int64):
        return paddle.pow(x1, x2)
    # Paddle takes integers through floats, and loses their low digits.
    bits = int(x2.max()).bit_length() if is_readable(x2) and 0 not in x2.shape else 63
    one, two = _like(x1, 1), _like(x1, 2)
    result = paddle.ones_like(x1 + x2)
    for _ in range(bits):
        result = result * ((x1 - one) * (x2 % two) + one)
        x1, x2 = x1 * x1, x2 // two
    return result


def _power(x: Tensor, exponent: float) -> Tensor:
    if exponent in (0.5, -0.5):  # as in torch and NumPy, where -inf gives NaN
        return sqrt(x) if exponent > 0 else rsqrt(x)
    if exponent == 2 or is_float32(x, exponent):
        return paddle.pow(x, exponent)
    return pow(x, _like(x, exponent))


def _sqrt(x: Tensor, /) -> Tensor:
    if x.dtype not in (paddle.float32,) or (HAS_CUDA and not is_on_host(x)):
        return paddle.sqrt(x)
    # The float32 CPU kernel is approximate: NaN for inf, and on some CPUs 1.9999999 for 4.
    return paddle.cast(paddle.sqrt(paddle.cast(x, paddle.float64)), paddle.float32)


sqrt = sloped("sqrt", _sqrt)
expm1 = sloped("expm1", _expm1)
log1p = sloped("log1p", _log1p)
log2 = sloped("log2", _log2)
atan2 = ruled(_atan2, rules.atan2_rule)
pow = ruled(_pow, rules.pow_rule)
clip = repaired(paddle.clip, rules.clip)
_real_sign = sloped("sign", paddle.sign)
_complex_pow = with_rule(paddle.pow, rules.pow_rule)  # Paddle's complex gradient is wrong


@takes_bool
def where(x1: Tensor, x2: Tensor, condition: Tensor, /) -> Tensor:
    return paddle.where(condition, x1, x2)


WITH_SCALAR: Mapping[str, Callable[[Any, float], Any]] = {
    "add": add,
    "subtract": subtract,
    "multiply": _scaled,
    "divide": operator.truediv,
    "pow": _power,
    "less": less,
    "less_equal": less_equal,
    "greater": greater,
    "greater_equal": greater_equal,
}
