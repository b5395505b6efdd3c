"""torch's elementwise kernels. With one operand, its methods are quicker than its functions."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import torch

abs = torch.Tensor.abs
acos = torch.Tensor.acos
acosh = torch.Tensor.acosh
add = torch.add
asin = torch.Tensor.asin
asinh = torch.Tensor.asinh
atan = torch.Tensor.atan
atan2 = torch.Tensor.atan2
atanh = torch.Tensor.atanh
bitwise_and = torch.Tensor.bitwise_and
bitwise_invert = torch.Tensor.bitwise_not
bitwise_left_shift = torch.Tensor.bitwise_left_shift
bitwise_or = torch.Tensor.bitwise_or
bitwise_right_shift = torch.Tensor.bitwise_right_shift
bitwise_xor = torch.Tensor.bitwise_xor
ceil = torch.Tensor.ceil
complex = torch.complex
conj = torch.Tensor.conj_physical  # not conj, whose result is only flagged
copysign = torch.Tensor.copysign
cos = torch.Tensor.cos
cosh = torch.Tensor.cosh
divide = torch.div
equal = torch.eq
erf = torch.Tensor.erf
exp = torch.Tensor.exp
floor = torch.Tensor.floor
floor_divide = torch.Tensor.floor_divide
greater = torch.gt
greater_equal = torch.ge
hypot = torch.Tensor.hypot
imag = torch.imag
isfinite = torch.Tensor.isfinite
isinf = torch.Tensor.isinf
isnan = torch.Tensor.isnan
less = torch.lt
less_equal = torch.le
log = torch.Tensor.log
log10 = torch.Tensor.log10
log2 = torch.Tensor.log2
logaddexp = torch.Tensor.logaddexp
maximum = torch.maximum
minimum = torch.minimum
multiply = torch.mul
negative = torch.Tensor.neg
nextafter = torch.Tensor.nextafter
not_equal = torch.ne
pow = torch.Tensor.pow
real = torch.real
reciprocal = torch.Tensor.reciprocal
remainder = torch.Tensor.remainder
round = torch.Tensor.round
rsqrt = torch.Tensor.rsqrt
sigmoid = torch.Tensor.sigmoid
signbit = torch.Tensor.signbit
sin = torch.Tensor.sin
sinh = torch.Tensor.sinh
sqrt = torch.Tensor.sqrt
square = torch.Tensor.square
subtract = torch.sub
tan = torch.Tensor.tan
tanh = torch.Tensor.tanh
trunc = torch.Tensor.trunc
_where = torch.where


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
        return x.clamp(low, high)
    except RuntimeError:  # a bound past the dtype's range
        return torch.clamp(x, *x.new_tensor([low, high]))


def where(x1: torch.Tensor, x2: torch.Tensor, condition: torch.Tensor, /) -> torch.Tensor:
    return _where(condition, x1, x2)


def _power(x: torch.Tensor, exponent: float) -> torch.Tensor:
    return x.pow(exponent if -1e38 < exponent < 1e38 else x.new_tensor(exponent))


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
