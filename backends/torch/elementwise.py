"""torch's elementwise kernels."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Mapping
from typing import Any

import torch

abs = torch.abs
acos = torch.acos
acosh = torch.acosh
add = torch.add
asin = torch.asin
asinh = torch.asinh
atan = torch.atan
atan2 = torch.atan2
atanh = torch.atanh
bitwise_and = torch.bitwise_and
bitwise_invert = torch.bitwise_not
bitwise_left_shift = torch.bitwise_left_shift
bitwise_or = torch.bitwise_or
bitwise_right_shift = torch.bitwise_right_shift
bitwise_xor = torch.bitwise_xor
ceil = torch.ceil
complex = torch.complex
conj = torch.conj_physical  # not conj, whose result is only flagged
copysign = torch.copysign
cos = torch.cos
cosh = torch.cosh
divide = torch.div
equal = torch.eq
erf = torch.erf
exp = torch.exp
floor = torch.floor
floor_divide = torch.floor_divide
greater = torch.gt
greater_equal = torch.ge
hypot = torch.hypot
imag = torch.imag
isfinite = torch.isfinite
isinf = torch.isinf
isnan = torch.isnan
less = torch.lt
less_equal = torch.le
log = torch.log
log10 = torch.log10
log2 = torch.log2
logaddexp = torch.logaddexp
maximum = torch.maximum
minimum = torch.minimum
multiply = torch.mul
negative = torch.neg
nextafter = torch.nextafter
not_equal = torch.ne
pow = torch.pow
real = torch.real
reciprocal = torch.reciprocal
remainder = torch.remainder
round = torch.round
rsqrt = torch.rsqrt
sigmoid = torch.sigmoid
signbit = torch.signbit
sin = torch.sin
sinh = torch.sinh
sqrt = torch.sqrt
square = torch.square
subtract = torch.sub
tan = torch.tan
tanh = torch.tanh
trunc = torch.trunc


def expm1(x: torch.Tensor, /) -> torch.Tensor:
    if not x.is_complex():
        return torch.expm1(x)
    # torch gives NaN in both parts for any infinite part.
    return torch.where(torch.isfinite(x), torch.expm1(x), torch.exp(x) - 1)


def log1p(x: torch.Tensor, /) -> torch.Tensor:
    if not x.is_complex():
        return torch.log1p(x)
    return torch.where(torch.isfinite(x), torch.log1p(x), torch.log(x))  # as in expm1


def sign(x: torch.Tensor, /) -> torch.Tensor:
    # torch gives 0 for NaN.
    return torch.where(torch.isnan(x), x, torch.sgn(x)) if x.is_floating_point() else torch.sgn(x)


def clip(x: torch.Tensor, low: float, high: float, /) -> torch.Tensor:
    try:
        return torch.clamp(x, low, high)
    except RuntimeError:  # a bound past the dtype's range
        return torch.clamp(x, *x.new_tensor([low, high]))


def where(x1: torch.Tensor, x2: torch.Tensor, condition: torch.Tensor, /) -> torch.Tensor:
    return torch.where(condition, x1, x2)


def _power(x: torch.Tensor, exponent: float) -> torch.Tensor:
    return torch.pow(x, exponent if builtins.abs(exponent) < 1e38 else x.new_tensor(exponent))


WITH_SCALAR: Mapping[str, Callable[[Any, float], Any]] = {
    "add": add,
    "subtract": subtract,
    "multiply": multiply,
    "divide": divide,
    "pow": _power,
    "equal": equal,
    "not_equal": not_equal,
    "less": less,
    "less_equal": less_equal,
    "greater": greater,
    "greater_equal": greater_equal,
}
