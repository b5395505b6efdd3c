"""The error function, the gamma function, modified Bessel functions, and their kin."""

from __future__ import annotations

import math
from functools import cache

from compat._dtypes import name_of
from compat._grad.flags import detach
from compat._grad.higher_order import mode
from compat._ops.algebra import abs, divide, multiply, negative, reciprocal, sign, sqrt, square
from compat._ops.bits import bitwise_and, bitwise_invert
from compat._ops.comparisons import equal, isnan, less, less_equal
from compat._ops.derivatives import with_rule
from compat._ops.exponentials import exp, log, log1p
from compat._ops.pointwise import elementwise, kernels
from compat._ops.promotion import REAL_FLOATING, holds_any, in_float32, promoted
from compat._ops.selection import where
from compat._registry.dispatch import adapter_of
from compat._typing import Operand, Tensor, TensorLike

_ROOT_PI = math.sqrt(math.pi)


@elementwise(REAL_FLOATING, slope=lambda x, y: exp(-(x * x)) * (2 / _ROOT_PI))
def erf(x: TensorLike, /) -> Tensor:
    """Return the error function."""
    return kernels(x).erf(x)


@elementwise(REAL_FLOATING, slope=lambda x, y: exp(y * y) * (_ROOT_PI / 2))
def erfinv(x: TensorLike, /) -> Tensor:
    """Return the inverse of the error function: infinite at -1 and 1, and NaN beyond.

    >>> compat.erfinv(compat.asarray([0.0, 1.0])).tolist()
    [0.0, inf]
    """
    return kernels(x).erfinv(x)


@cache
def _faddeeva_series(terms: int) -> tuple[float, list[float]]:
    """Return the scale and coefficients of Weideman's rational series, the highest first."""
    scale, half = math.sqrt(terms / math.sqrt(2)), 2 * terms
    angles = [k * math.pi / half for k in range(1 - half, half)]
    nodes = [scale * math.tan(angle / 2) for angle in angles]
    samples = [math.exp(-t * t) * (scale * scale + t * t) for t in nodes]
    return scale, [
        math.fsum(f * math.cos(n * angle) for f, angle in zip(samples, angles)) / (2 * half)
        for n in range(terms, 0, -1)
    ]


def _scaled_tail(x: Tensor) -> Tensor:
    """`erfcx` where `x` is not negative."""
    scale, coefficients = _faddeeva_series(40 if name_of(adapter_of(x), x) == "float64" else 18)
    inverse = reciprocal(x + scale)
    total = _polynomial(inverse * (2 * scale) - 1, coefficients)
    return (total * inverse * 2 + 1 / _ROOT_PI) * inverse


@elementwise(REAL_FLOATING, slope=lambda x, y: x * y * 2 - 2 / _ROOT_PI, float32_for="all")
def erfcx(x: Tensor, /) -> Tensor:
    """Return `exp(x**2) * erfc(x)`, which does not underflow."""
    below = less(x, 0)
    tail = _scaled_tail(where(below, negative(x), x))
    return where(below, exp(square(where(below, x, 0))) * 2 - tail, tail)


@elementwise(REAL_FLOATING, slope=lambda x, y: exp(-(x * x)) * (-2 / _ROOT_PI), float32_for="all")
def erfc(x: Tensor, /) -> Tensor:
    """Return `1 - erf(x)`, accurately for large `x`."""
    plain, size = 1 - erf(x), abs(detach(x))
    # Squared after exp, since Paddle's float32 exp stops short of the smallest numbers.
    tail = _scaled_tail(size) * square(exp(square(size) * -0.5))
    # The tail lends its digits, and erf the gradient.
    return where(less(x, 0.5), plain, tail + (plain - detach(plain)))


def _lgamma_slope(x: Tensor, y: Tensor) -> Tensor:
    return digamma(x)


@elementwise(REAL_FLOATING, slope=_lgamma_slope)
def lgamma(x: TensorLike, /) -> Tensor:
    """Return the logarithm of the absolute value of the gamma function."""
    return kernels(x).lgamma(x)


@elementwise(REAL_FLOATING, slope=lambda x, y: polygamma(1, x))
def digamma(x: TensorLike, /) -> Tensor:
    """Return the derivative of `lgamma`."""
    return kernels(x).digamma(x)


def polygamma(n: int, x: Tensor, /) -> Tensor:
    """Return the `n`-th derivative of `digamma`."""
    if n < 0:
        raise ValueError(f"polygamma takes an order of 0 or more, not {n}")
    if n == 0:
        return digamma(x)
    adapter, (x,) = promoted("polygamma", REAL_FLOATING, x)
    kernel = adapter.elementwise.polygamma
    if mode.on:
        return in_float32(with_rule(kernel, lambda g, y, x, n: g * polygamma(n + 1, x)), x, n)
    return in_float32(kernel, x, n)


def _polynomial(x: Tensor, coefficients: list[float]) -> Tensor:
    """The coefficients are the highest first."""
    total = x * coefficients[0] + coefficients[1]
    for coefficient in coefficients[2:]:
        total = total * x + coefficient
    return total


def _temme(x: Tensor, a: Tensor) -> Tensor:
    """`upper_gamma` by the first terms of Temme's uniform expansion in `1 / a`."""
    excess = divide(x - a, a)
    # eta**2 / 2 is excess - log1p(excess), which would cancel.
    eta = excess * sqrt(_polynomial(-excess, [2 / n for n in range(20, 1, -1)]))
    first = _polynomial(eta, [-139 / 777600, 1 / 2835, 1 / 864, -2 / 135, 1 / 12, -1 / 3])
    second = _polynomial(eta, [1 / 378, -1 / 288, -1 / 540])
    z = eta * sqrt(a * 0.5)
    return erfc(z) * 0.5 + divide(exp(-square(z)) * (first + divide(second, a)), sqrt(a * math.tau))


def _gamma_density(a: Tensor, x: Tensor) -> Tensor:
    return exp((a - 1) * log(x) - x - lgamma(a))


@elementwise(REAL_FLOATING, rule=lambda g, y, x, a: -(g * _gamma_density(a, x)), float32_for="all")
def upper_gamma(x: Operand, a: Operand, /) -> Tensor:
    """Return the regularised upper incomplete gamma function. `a` must take no gradient."""
    # A kernel's series converge too slowly where a huge `a` is near `x`.
    slow = bitwise_and(less(1e5, a), less(abs(x - a), a * 0.125))
    if adapter_of(x).dtypes.is_readable(x) and not holds_any(slow):
        return kernels(x).gammaincc(a, x)
    far = kernels(x).gammaincc(where(slow, 1, a), where(slow, 1, x))
    return where(slow, _temme(where(slow, x, 1), where(slow, a, 1)), far)


@elementwise(REAL_FLOATING, rule=lambda g, y, x, a: g * _gamma_density(a, x), float32_for="all")
def lower_gamma(x: Operand, a: Operand, /) -> Tensor:
    """Return `1 - upper_gamma(x, a)`, accurately where that is small."""
    plain = 1 - upper_gamma(x, a)
    # There `x` is well below `a`, and the terms of the series fall quickly unless both are huge.
    small = bitwise_and(less(plain, 0.01), bitwise_and(less(a, 200), less(0, x)))
    a, x = where(small, detach(a), 2), where(small, detach(x), 1)
    term = total = exp(a * log(x) - x - lgamma(a + 1))
    for n in range(1, 101 if name_of(adapter_of(x), x) == "float64" else 51):
        term = divide(term * x, a + n)
        total = total + term
    return where(small, total + (plain - detach(plain)), plain)


def _i0_slope(x: Tensor, y: Tensor) -> Tensor:
    return i1(x)


@elementwise(REAL_FLOATING, slope=_i0_slope)
def i0(x: TensorLike, /) -> Tensor:
    """Return the modified Bessel function of the first kind, of order 0."""
    return kernels(x).i0(x)


def _i0e_slope(x: Tensor, y: Tensor) -> Tensor:
    return i1e(x) - sign(detach(x)) * y


@elementwise(REAL_FLOATING, slope=_i0e_slope)
def i0e(x: TensorLike, /) -> Tensor:
    """Return `exp(-abs(x)) * i0(x)`."""
    return kernels(x).i0e(x)


def _over(y: Tensor, x: Tensor) -> Tensor:
    """Return `y / x` for `y = i1(x)`, whose limit at 0 is a half."""
    zero = equal(x, 0)
    return where(zero, 0.5, divide(y, where(zero, 1, x)))


@elementwise(REAL_FLOATING, slope=lambda x, y: i0(x) - _over(y, x))
def i1(x: TensorLike, /) -> Tensor:
    """Return the modified Bessel function of the first kind, of order 1."""
    return kernels(x).i1(x)


@elementwise(REAL_FLOATING, slope=lambda x, y: i0e(x) - sign(detach(x)) * y - _over(y, x))
def i1e(x: TensorLike, /) -> Tensor:
    """Return `exp(-abs(x)) * i1(x)`."""
    return kernels(x).i1e(x)


def _weighted(weight: Tensor, y: Tensor, logarithm: Tensor, pole: int) -> Tensor:
    zero = bitwise_and(equal(weight, 0), bitwise_invert(isnan(y)))
    # Without the inner mask the weight's gradient there would be 0 * inf.
    product = multiply(where(bitwise_and(zero, less_equal(y, pole)), 0, weight), logarithm)
    return where(bitwise_and(zero, isnan(product)), 0, product)


@elementwise(REAL_FLOATING, float32_for="all")
def xlogy(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 * log(x2)`, and 0 where `x1` is 0 unless `x2` is NaN."""
    return _weighted(x1, x2, log(x2), 0)


@elementwise(REAL_FLOATING, float32_for="all")
def xlog1py(x1: Operand, x2: Operand, /) -> Tensor:
    """Return `x1 * log1p(x2)`, and 0 where `x1` is 0 unless `x2` is NaN."""
    return _weighted(x1, x2, log1p(x2), -1)
