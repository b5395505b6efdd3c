"""Paddle's elementwise kernels. Its operators are quicker than its functions, where they agree."""

from __future__ import annotations

import builtins
import ctypes
import math
import operator
from typing import Any

import numpy as np
import paddle

from compat._contract.kernels import Unary
from compat._typing import Tensor

from . import stand_ins
from .broadcasting import adding, broadcasting, choosing, on_one_device, same_shape, spread
from .complex_parts import multiplying, summing
from .creation import full_beside
from .dtypes import (
    COMPLEX,
    FLOATS,
    by_parts,
    is_on_host,
    is_readable,
    is_surely_finite,
    require_one_device,
)
from .special import (
    digamma as digamma,
    erf as erf,
    erfinv as erfinv,
    gammaincc as gammaincc,
    i0 as i0,
    i0e as i0e,
    i1 as i1,
    i1e as i1e,
    lgamma as lgamma,
    polygamma as polygamma,
)
from .versions import VERSION, newer

acos = paddle.acos
add = summing(adding(operator.add))
asin = paddle.asin
atan = paddle.atan
atanh = paddle.atanh
bitwise_and = on_one_device(paddle.bitwise_and)
bitwise_invert = paddle.bitwise_not
bitwise_left_shift = on_one_device(newer("bitwise_left_shift"))
bitwise_or = on_one_device(paddle.bitwise_or)
bitwise_right_shift = on_one_device(newer("bitwise_right_shift"))
bitwise_xor = on_one_device(paddle.bitwise_xor)
ceil = paddle.ceil
clip = paddle.clip
complex = broadcasting(paddle.complex)
conj = paddle.conj
# Not `paddle.copysign`, which warns whenever its first operand is broadcast.
copysign = broadcasting(paddle._C_ops.copysign if VERSION >= (3, 0) else newer("copysign"))
cos = paddle.cos
cosh = stand_ins.or_composed(paddle.cosh, stand_ins.cosh)
divide = broadcasting(operator.truediv)
expm1 = stand_ins.or_composed(paddle.expm1, stand_ins.expm1)
floor = paddle.floor
floor_divide = on_one_device(paddle.floor_divide)
greater = on_one_device(operator.gt)
greater_equal = on_one_device(operator.ge)
hypot = None  # Paddle's overflows
isfinite = paddle.isfinite
isinf = paddle.isinf
isnan = paddle.isnan
less = on_one_device(operator.lt)
less_equal = on_one_device(operator.le)
log = paddle.log
log10 = paddle.log10
log1p = stand_ins.or_composed(paddle.log1p, stand_ins.log1p)
logaddexp = None  # Paddle's gives NaN for infinities
maximum = choosing(paddle.maximum)
minimum = choosing(paddle.minimum)
multiply = multiplying(broadcasting(operator.mul))
reciprocal = paddle.reciprocal
remainder = broadcasting(paddle.remainder)
round = paddle.round
rsqrt = paddle.rsqrt
sigmoid = paddle.nn.functional.sigmoid
sin = paddle.sin
sinh = stand_ins.or_composed(paddle.sinh, stand_ins.sinh)
square = paddle.square
subtract = summing(broadcasting(operator.sub))
tan = paddle.tan
tanh = paddle.tanh
trunc = stand_ins.or_composed(paddle.trunc, stand_ins.trunc)


def _part(kernel: Unary) -> Unary:
    """Paddle leaves an empty part without strides, and ends the process when they are read."""

    def call(x: Tensor, /) -> Tensor:
        part = kernel(x)
        return paddle.cast(x, part.dtype) if 0 in x.shape else part

    return call


real, imag = _part(paddle.real), _part(paddle.imag)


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


def _scaled(x: Tensor, factor: float) -> Tensor:
    # `x * factor` adds a bias of +0.0, which loses the sign of a zero.
    return paddle.scale(x, factor, -0.0)


def negative(x: Tensor, /) -> Tensor:
    if x.dtype in FLOATS:
        return _scaled(x, -1.0)
    return by_parts(_scaled)(x, -1.0) if x.dtype in COMPLEX else _like(x, 0) - x


def abs(x: Tensor, /) -> Tensor:
    if x.stop_gradient or x.dtype in COMPLEX or is_surely_finite(x.detach()):
        return paddle.abs(x)
    # Paddle's gradient is x / abs(x), which is NaN at an infinity, even under a mask.
    zero = _like(x, 0)
    return x * (paddle.cast(x > zero, x.dtype) - paddle.cast(x < zero, x.dtype)) + 0.0


def sign(x: Tensor, /) -> Tensor:
    if x.dtype in FLOATS or x.dtype not in COMPLEX:
        return paddle.sign(x)
    length = paddle.abs(x)
    return by_parts(operator.truediv)(x, paddle.where(length > 0, length, _like(length, 1))) + 0


def signbit(x: Tensor, /) -> Tensor:
    return copysign(paddle.ones_like(x), x.detach()) < 0


@on_one_device
def equal(x1: Tensor, x2: Tensor, /) -> Tensor:
    if x1.dtype in COMPLEX:
        return equal(paddle.real(x1), paddle.real(x2)) & equal(paddle.imag(x1), paddle.imag(x2))
    # Paddle's == takes floats less than 1e-15 apart for equal.
    return (x1 <= x2) & (x1 >= x2) if paddle.is_floating_point(x1) else x1 == x2


def not_equal(x1: Tensor, x2: Tensor, /) -> Tensor:
    return paddle.logical_not(equal(x1, x2))


def nextafter(x1: Tensor, x2: Tensor, /) -> Tensor:
    return paddle.nextafter(*same_shape(x1, x2))


def exp(x: Tensor, /) -> Tensor:
    if x.dtype in FLOATS or x.dtype not in COMPLEX:
        return paddle.exp(x)
    # Paddle computes complex128 in single precision, and gives NaN for any infinite part.
    power, angle = real(x), imag(x)
    if is_on_host(x):  # where the length may overflow float32 though both parts fit
        power, angle = paddle.cast(power, paddle.float64), paddle.cast(angle, paddle.float64)
    length = paddle.exp(power)
    no_angle = ~paddle.isfinite(angle) & paddle.isinf(power)
    on_axis = (~paddle.isfinite(length) & (paddle.abs(angle) <= 0)) | (no_angle & (power < 0))
    across = paddle.where(no_angle, length, length * paddle.cos(angle))
    up = paddle.where(on_axis, paddle.zeros_like(angle), length * paddle.sin(angle))
    return paddle.cast(paddle.complex(across, up), x.dtype)


def log2(x: Tensor, /) -> Tensor:
    if x.dtype in FLOATS or x.dtype not in COMPLEX:
        return paddle.log2(x)
    return by_parts(operator.truediv)(paddle.log(x), math.log(2))  # Paddle gives NaN at 0


def _through_float64(kernel: Unary, x: Tensor) -> Tensor:
    return paddle.cast(kernel(paddle.cast(x, paddle.float64)), paddle.float32)


def _has_rough_roots(x: Tensor) -> bool:
    """The CPU's float32 square root gives NaN for inf, and on some processors 1.9999999 for 4."""
    return x.dtype in (paddle.float32,) and is_on_host(x)


def _memory(x: Tensor, count: int) -> Any:
    return np.frombuffer(
        memoryview((ctypes.c_float * count).from_address(x.data_ptr())), np.float32
    )


def sqrt(x: Tensor, /) -> Tensor:
    if not _has_rough_roots(x):
        return paddle.sqrt(x)
    count = math.prod(x.shape) if is_readable(x) else 0
    if count < 2048 or not x._is_initialized():
        return _through_float64(paddle.sqrt, x)
    # NumPy writes the exact roots over the rough ones, which the backward pass then reads.
    x = x if x.is_contiguous() else x.clone()
    result = paddle.empty_like(x) if x.stop_gradient else paddle.sqrt(x)
    with np.errstate(invalid="ignore"):
        np.sqrt(_memory(x, count), out=_memory(result, count))
    return result


def _with_root_in_gradient(kernel: Unary) -> Unary:
    def call(x: Tensor, /) -> Tensor:
        if x.stop_gradient or not _has_rough_roots(x):
            return kernel(x)
        return _through_float64(kernel, x)

    return call


_acosh = _with_root_in_gradient(paddle.acosh)
asinh = _with_root_in_gradient(paddle.asinh)


def acosh(x: Tensor, /) -> Tensor:
    if x.stop_gradient or x.dtype not in COMPLEX:
        return _acosh(x)
    # Left of the imaginary axis the kernel's gradient has the wrong sign.
    y = _acosh(x)
    return paddle.where(paddle.real(x.detach()) < 0, 2 * y.detach() - y, y)


@broadcasting
def atan2(x1: Tensor, x2: Tensor, /) -> Tensor:
    x1, x2 = same_shape(x1, x2)
    if 0 in x1.shape:
        return x1 + x2  # whose backward kernel, unlike that of atan2, takes no elements
    if not (x1.stop_gradient and x2.stop_gradient):
        # Where the squares vanish, Paddle's gradient is not finite, and torch's is 0.
        origin = x1 * x1 + x2 * x2 <= 0
        x1, x2 = paddle.where(origin, x1.detach(), x1), paddle.where(origin, x2.detach(), x2)
    return paddle.atan2(x1, x2)


@broadcasting
def pow(x1: Tensor, x2: Tensor, /) -> Tensor:
    if x1.dtype not in (paddle.int32, paddle.int64):
        return paddle.pow(x1, x2)
    # Paddle takes integers through floats, and loses their low digits.
    width = 63 if x1.dtype in (paddle.int64,) else 31
    bits = int(x2.max()).bit_length() if is_readable(x2) and 0 not in x2.shape else width
    one, two = _like(x1, 1), _like(x1, 2)
    result = paddle.ones_like(x1 + x2)
    for _ in range(bits):
        result = result * ((x1 - one) * (x2 % two) + one)
        x1, x2 = x1 * x1, x2 // two
    return result


def where(x1: Tensor, x2: Tensor, condition: Tensor, /) -> Tensor:
    require_one_device(condition, x1, x2)
    if not (x1.stop_gradient and x2.stop_gradient) and is_readable(condition):
        shape = np.broadcast_shapes(*[tuple(x.shape) for x in (condition, x1, x2)])
        x1, x2 = spread(x1, shape), spread(x2, shape)
    return paddle.where(condition, x1, x2)
