"""torch's elementwise kernels. With one operand, its methods are quicker than its functions."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import torch

from compat._contract.kernels import Binary, Unary
from compat._ops.near_zero import complex_log1p
from compat._registry.loading import release

abs: Unary = torch.Tensor.abs
acos: Unary = torch.Tensor.acos
acosh: Unary = torch.Tensor.acosh
add: Binary = torch.add
asin: Unary = torch.Tensor.asin
asinh: Unary = torch.Tensor.asinh
atan: Unary = torch.Tensor.atan
atanh: Unary = torch.Tensor.atanh
bitwise_and: Binary = torch.Tensor.bitwise_and
bitwise_invert: Unary = torch.Tensor.bitwise_not
bitwise_left_shift: Binary = torch.Tensor.bitwise_left_shift
bitwise_or: Binary = torch.Tensor.bitwise_or
bitwise_right_shift: Binary = torch.Tensor.bitwise_right_shift
bitwise_xor: Binary = torch.Tensor.bitwise_xor
ceil: Unary = torch.Tensor.ceil
complex: Binary = torch.complex
conj: Unary = torch.Tensor.conj_physical  # not conj, whose result is only flagged
copysign: Binary = torch.Tensor.copysign
cos: Unary = torch.Tensor.cos
cosh: Unary = torch.Tensor.cosh
divide: Binary = torch.div
equal: Binary = torch.eq
erf: Unary = torch.Tensor.erf
exp: Unary = torch.Tensor.exp
floor: Unary = torch.Tensor.floor
floor_divide: Binary = torch.Tensor.floor_divide
greater: Binary = torch.gt
greater_equal: Binary = torch.ge
hypot: Binary = torch.Tensor.hypot
imag: Unary = torch.imag
isfinite: Unary = torch.Tensor.isfinite
isinf: Unary = torch.Tensor.isinf
isnan: Unary = torch.Tensor.isnan
less: Binary = torch.lt
less_equal: Binary = torch.le
log: Unary = torch.Tensor.log
log10: Unary = torch.Tensor.log10
log2: Unary = torch.Tensor.log2
logaddexp: Binary = torch.Tensor.logaddexp
maximum: Binary = torch.maximum
minimum: Binary = torch.minimum
multiply: Binary = torch.mul
negative: Unary = torch.Tensor.neg
nextafter: Binary = torch.Tensor.nextafter
not_equal: Binary = torch.ne
pow: Binary = torch.Tensor.pow
real: Unary = torch.real
reciprocal: Unary = torch.Tensor.reciprocal
remainder: Binary = torch.Tensor.remainder
round: Unary = torch.Tensor.round
rsqrt: Unary = torch.Tensor.rsqrt
sigmoid: Unary = torch.Tensor.sigmoid
signbit: Unary = torch.Tensor.signbit
sin: Unary = torch.Tensor.sin
sinh: Unary = torch.Tensor.sinh
sqrt: Unary = torch.Tensor.sqrt
square: Unary = torch.Tensor.square
subtract: Binary = torch.sub
tan: Unary = torch.Tensor.tan
tanh: Unary = torch.Tensor.tanh
trunc: Unary = torch.Tensor.trunc
_where = torch.where
_IS_OLD = release(torch.__version__) < (2, 13)
_STOPS_AT_BOUNDS = release(torch.__version__) >= (2, 14)  # clamp's gradient there is 0, not 1


def expm1(x: torch.Tensor, /) -> torch.Tensor:
    if not x.is_complex():
        return torch.expm1(x)
    # torch gives NaN in both parts for any infinite part.
    return torch.where(torch.isfinite(x), torch.expm1(x), torch.exp(x) - 1)


def log1p(x: torch.Tensor, /) -> Any:
    if not x.is_complex():
        return torch.log1p(x)
    # As in expm1. It also gives NaN near 0, if the imaginary part is subnormal.
    return complex_log1p(x, torch.where(torch.isfinite(x), torch.log1p(x), torch.log(x.detach())))


def atan2(x1: torch.Tensor, x2: torch.Tensor, /) -> torch.Tensor:
    if _IS_OLD and (x1.requires_grad or x2.requires_grad):
        # At the origin the gradient of torch 2.6 is NaN, and that of 2.13 is 0.
        origin = (x1 == 0) & (x2 == 0)
        x1, x2 = torch.where(origin, x1.detach(), x1), torch.where(origin, x2.detach(), x2)
    return torch.atan2(x1, x2)


def sign(x: torch.Tensor, /) -> torch.Tensor:
    signs = torch.sgn(x) if x.is_complex() else torch.sign(x)  # sgn's gradient has no memory
    # torch gives 0 for NaN.
    return torch.where(torch.isnan(x), x.detach(), signs) if x.is_floating_point() else signs


def clip(x: torch.Tensor, low: float, high: float, /) -> torch.Tensor:
    if _STOPS_AT_BOUNDS and x.requires_grad:
        return _where((x >= low) & (x <= high), x, clip(x.detach(), low, high))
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
