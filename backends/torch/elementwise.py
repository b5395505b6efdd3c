"""torch's elementwise kernels. With one operand, its methods are quicker than its functions."""

from __future__ import annotations

import torch

from compat._contract.kernels import Binary, Unary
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
digamma: Unary = torch.Tensor.digamma
divide: Binary = torch.div
equal: Binary = torch.eq
erf: Unary = torch.Tensor.erf
erfinv: Unary = torch.Tensor.erfinv
exp: Unary = torch.Tensor.exp
floor: Unary = torch.Tensor.floor
floor_divide: Binary = torch.Tensor.floor_divide
gammaincc: Binary = torch.special.gammaincc
greater: Binary = torch.gt
greater_equal: Binary = torch.ge
hypot: Binary = torch.Tensor.hypot
i0: Unary = torch.special.i0
i0e: Unary = torch.special.i0e
i1: Unary = torch.special.i1
i1e: Unary = torch.special.i1e
imag: Unary = torch.imag
isfinite: Unary = torch.Tensor.isfinite
isinf: Unary = torch.Tensor.isinf
isnan: Unary = torch.Tensor.isnan
less: Binary = torch.lt
less_equal: Binary = torch.le
lgamma: Unary = torch.Tensor.lgamma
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
IS_OLD = release(torch.__version__) < (2, 13)
STOPS_AT_BOUNDS = release(torch.__version__) >= (2, 14)  # clamp's gradient there is 0, not 1


def expm1(x: torch.Tensor, /) -> torch.Tensor:
    if not x.is_complex():
        return torch.expm1(x)
    # torch gives NaN in both parts for any infinite part.
    return torch.where(torch.isfinite(x), torch.expm1(x), torch.exp(x) - 1)


def log1p(x: torch.Tensor, /) -> torch.Tensor:
    if not x.is_complex():
        return torch.log1p(x)
    return torch.where(torch.isfinite(x), torch.log1p(x), torch.log(x.detach()))  # as in expm1


def polygamma(x: torch.Tensor, n: int, /) -> torch.Tensor:
    return torch.polygamma(n, x)


def atan2(x1: torch.Tensor, x2: torch.Tensor, /) -> torch.Tensor:
    if IS_OLD and (x1.requires_grad or x2.requires_grad):
        # At the origin the gradient of torch 2.6 is NaN, and that of 2.13 is 0.
        origin = (x1 == 0) & (x2 == 0)
        x1, x2 = torch.where(origin, x1.detach(), x1), torch.where(origin, x2.detach(), x2)
    return torch.atan2(x1, x2)


def sign(x: torch.Tensor, /) -> torch.Tensor:
    signs = torch.sgn(x) if x.is_complex() else torch.sign(x)  # sgn's gradient has no memory
    # torch gives 0 for NaN. Clamping keeps NaN, and makes all else 0.
    return signs + x.detach().clamp(0, 0) if x.is_floating_point() else signs


def clip(x: torch.Tensor, low: float, high: float, /) -> torch.Tensor:
    if STOPS_AT_BOUNDS and x.requires_grad:
        return _where((x >= low) & (x <= high), x, clip(x.detach(), low, high))
    try:
        return x.clamp(low, high)
    except RuntimeError:  # a bound past the dtype's range
        return torch.clamp(x, *x.new_tensor([low, high]))


def where(x1: torch.Tensor, x2: torch.Tensor, condition: torch.Tensor, /) -> torch.Tensor:
    return _where(condition, x1, x2)
