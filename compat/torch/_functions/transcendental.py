"""Exponentials, logarithms, trigonometry, and the special functions of the top level."""

from __future__ import annotations

import math
from typing import Any

from compat._dtypes import COMPLEX, FLOAT, name_of
from compat._grad.flags import detach
from compat._ops import algebra, arithmetic, exponentials, rounding, special, trigonometry
from compat._ops.bits import bitwise_and, bitwise_or
from compat._ops.comparisons import equal, greater, greater_equal, isfinite, less
from compat._ops.promotion import cast, category_of
from compat._ops.selection import where
from compat._registry.dispatch import adapter_of
from compat._typing import Operand, Tensor
from compat.torch._pointwise import binary, records, unary
from compat.torch._promotion import computed, unified, unified_tensors
from compat.torch._table import export, method, returns

exp = unary(exponentials.exp, "exp")
expm1 = unary(exponentials.expm1, "expm1")
log = unary(exponentials.log, "log")
log1p = unary(exponentials.log1p, "log1p")
log2 = unary(exponentials.log2, "log2")
log10 = unary(exponentials.log10, "log10")
logaddexp = binary(exponentials.logaddexp, "logaddexp")
sin = unary(trigonometry.sin, "sin")
cos = unary(trigonometry.cos, "cos")
tan = unary(trigonometry.tan, "tan")
asin = unary(trigonometry.asin, "asin", "arcsin")
acos = unary(trigonometry.acos, "acos", "arccos")
atan = unary(trigonometry.atan, "atan", "arctan")
atan2 = binary(trigonometry.atan2, "atan2", "arctan2", floating=True)
sinh = unary(trigonometry.sinh, "sinh")
cosh = unary(trigonometry.cosh, "cosh")
tanh = unary(trigonometry.tanh, "tanh")
asinh = unary(trigonometry.asinh, "asinh", "arcsinh")
acosh = unary(trigonometry.acosh, "acosh", "arccosh")
atanh = unary(trigonometry.atanh, "atanh", "arctanh")
erf = unary(special.erf, "erf")
erfc = unary(special.erfc, "erfc")
erfinv = unary(special.erfinv, "erfinv")
lgamma = unary(special.lgamma, "lgamma")
digamma = unary(special.digamma, "digamma")
i0 = unary(special.i0, "i0")
xlogy = binary(special.xlogy, "xlogy", floating=True)

_Frexp = returns("frexp", "mantissa exponent")


@export()
def sigmoid(input: Tensor) -> Tensor:
    """Return `1 / (1 + exp(-input))`."""
    if category_of(input) == COMPLEX:
        return algebra.reciprocal(algebra.add(exponentials.exp(algebra.negative(input)), 1))
    return exponentials.sigmoid(input)


@export()
def logit(input: Tensor, eps: float | None = None) -> Tensor:
    """Return the inverse of `sigmoid`. `eps` first limits `input` to [eps, 1 - eps]."""

    def log_odds(p: Tensor) -> Tensor:
        if eps is not None and eps >= 0:
            p = where(less(p, eps), eps, where(greater(p, 1 - eps), 1 - eps, p))
        elif records(p):  # where there is no value there is no gradient either
            p = p * where(bitwise_or(less(p, 0), greater(p, 1)), math.nan, detach(p) * 0 + 1)
        if not records(p):  # one logarithm is quicker, but has no gradient at 1
            return exponentials.log(algebra.divide(p, algebra.subtract(1, p)))
        return exponentials.log(p) - exponentials.log1p(algebra.negative(p))

    return computed(log_odds, input, floating=True)


@export()
def exp2(input: Tensor) -> Tensor:
    """Return 2 to the power `input`."""
    return computed(lambda x: arithmetic.tensor_power(2.0, x), input, floating=True)


@export()
def logaddexp2(input: Tensor, other: Tensor) -> Tensor:
    """Return `log2(2**input + 2**other)`, without overflow."""
    unit = math.log(2)
    return computed(lambda a, b: exponentials.logaddexp(a * unit, b * unit) / unit, input, other)


def _times_power_of_two(x: Tensor, exponent: Tensor) -> Tensor:
    # In two steps, since the power alone can overflow where the product does not.
    half = rounding.trunc(where(isfinite(exponent), detach(exponent), 0) * 0.5)
    return x * arithmetic.tensor_power(2.0, half) * arithmetic.tensor_power(2.0, exponent - half)


@export()
def ldexp(input: Tensor, other: Tensor) -> Tensor:
    """Return `input * 2**other`."""
    if category_of(other) == COMPLEX or category_of(input) == COMPLEX:
        return algebra.multiply(*unified(input, exp2(other)))
    return computed(_times_power_of_two, input, other, floating=True)


@export()
def frexp(input: Tensor) -> Any:
    """Split each value into a mantissa of size [0.5, 1) and an int32 exponent of 2."""
    if category_of(input) != FLOAT:
        raise TypeError("frexp takes a real floating tensor. Cast it first.")
    adapter = adapter_of(input)
    name = name_of(adapter, input)
    x = input if name == "float64" else cast(adapter, input, "float32")
    size = algebra.abs(detach(x))
    size = where(bitwise_and(isfinite(size), greater(size, 0)), size, 0.5)
    # The logarithm only guesses: it rounds near a power of 2, and may flush a subnormal number.
    lift = cast(adapter, less(size, 1e-20), name_of(adapter, x)) * 64
    guess = rounding.floor(exponentials.log2(_times_power_of_two(size, lift))) - lift
    scaled = _times_power_of_two(size, -guess)
    exponent = algebra.add(algebra.add(guess, greater_equal(scaled, 1)), greater_equal(scaled, 2))
    mantissa = _times_power_of_two(x, -exponent)
    return _Frexp(cast(adapter, mantissa, name), cast(adapter, exponent, "int32"))


@export()
def deg2rad(input: Tensor) -> Tensor:
    """Turn degrees into radians."""
    return algebra.multiply(_real_angle(input), math.pi / 180)


@export()
def rad2deg(input: Tensor) -> Tensor:
    """Turn radians into degrees."""
    return algebra.multiply(_real_angle(input), 180 / math.pi)


def _real_angle(x: Tensor) -> Tensor:
    if category_of(x) == COMPLEX:
        raise TypeError("an angle must be real")
    return x


def _sinc(x: Tensor) -> Tensor:
    # The quotient's derivatives cancel near 0, where the series takes its place.
    t = x * math.pi
    near = less(algebra.abs(detach(t)), 0.25)
    far, squared = where(near, 1, t), algebra.square(where(near, t, 0))
    series = squared * 0 + 1
    for n in range(12, 0, -2):
        series = 1 - algebra.multiply(series, squared) / (n * (n + 1))
    return where(near, series, algebra.divide(trigonometry.sin(far), far))


@export()
def sinc(input: Tensor) -> Tensor:
    """Return `sin(pi * input) / (pi * input)`, and 1 at 0."""
    return computed(_sinc, input, floating=True)


@export()
def polygamma(n: int, input: Tensor) -> Tensor:
    """Return the `n`-th derivative of `digamma`."""
    return special.polygamma(n, input)


@method(name="polygamma")
def polygamma_method(self: Tensor, n: int) -> Tensor:
    """Return the `n`-th derivative of `digamma`."""
    return special.polygamma(n, self)


@export()
def mvlgamma(input: Tensor, p: int) -> Tensor:
    """Return the logarithm of the multivariate gamma function of dimension `p`."""
    if p < 1:
        raise ValueError(f"the dimension p must be at least 1, not {p}")

    def total(x: Tensor) -> Tensor:
        return sum(
            [special.lgamma(x - i / 2) for i in range(p)], p * (p - 1) / 4 * math.log(math.pi)
        )

    return computed(total, input, floating=True)


def _gamma_tail(a: Operand, x: Operand, upper: bool) -> Tensor:
    a, x = unified_tensors(a, x, floating=True)
    a = detach(a)
    value = (special.upper_gamma if upper else special.lower_gamma)(x, a)
    a_zero, x_zero, a_huge, x_huge = [equal(y, end) for end in (0, math.inf) for y in (a, x)]
    # The limits, where all of the distribution lies on one side of x.
    value = where(x_zero | a_huge, float(upper), value)
    value = where((a_zero & (x > 0)) | x_huge, float(not upper), value)
    return where((a < 0) | (x < 0) | (a_zero & x_zero) | (a_huge & x_huge), math.nan, value)


@export()
def igamma(input: Tensor, other: Tensor) -> Tensor:
    """Return the regularised lower incomplete gamma function. Only `other` has a gradient."""
    return _gamma_tail(input, other, upper=False)


@export()
def igammac(input: Tensor, other: Tensor) -> Tensor:
    """Return the regularised upper incomplete gamma function. Only `other` has a gradient."""
    return _gamma_tail(input, other, upper=True)
