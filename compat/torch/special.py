"""Special functions, as in `torch.special`."""

from __future__ import annotations

import math

from compat._grad.flags import detach
from compat._ops import algebra, arithmetic, comparisons, exponentials, rounding, selection, special
from compat._ops.promotion import holds_any
from compat._registry.dispatch import adapter_of
from compat._typing import DType, Operand, Tensor
from compat.torch import _bessel, _polynomials
from compat.torch._functions import arithmetic as _arithmetic, transcendental as _top
from compat.torch._modules import complete
from compat.torch._promotion import computed, unified, unified_tensors
from compat.torch._table import FUNCTIONS, spelled

digamma = psi = _top.digamma
erf = _top.erf
erfc = _top.erfc
erfinv = _top.erfinv
exp2 = _top.exp2
expit = _top.sigmoid
expm1 = _top.expm1
gammainc = _top.igamma
gammaincc = _top.igammac
gammaln = _top.lgamma
i0 = modified_bessel_i0 = _top.i0
log1p = _top.log1p
logit = _top.logit
multigammaln = _top.mvlgamma
polygamma = _top.polygamma
round = _arithmetic.round
sinc = _top.sinc
xlogy = _top.xlogy

bessel_j0, bessel_j1, bessel_y0, bessel_y1 = _bessel.j0, _bessel.j1, _bessel.y0, _bessel.y1
modified_bessel_k0, modified_bessel_k1 = _bessel.k0, _bessel.k1
scaled_modified_bessel_k0, scaled_modified_bessel_k1 = _bessel.scaled_k0, _bessel.scaled_k1
spherical_bessel_j0 = _bessel.spherical_j0

chebyshev_polynomial_t = _polynomials.chebyshev(1, 0)
chebyshev_polynomial_u = _polynomials.chebyshev(2, 0)
chebyshev_polynomial_v = _polynomials.chebyshev(2, -1)
chebyshev_polynomial_w = _polynomials.chebyshev(2, 1)
shifted_chebyshev_polynomial_t = _polynomials.chebyshev(1, 0, shifted=True)
shifted_chebyshev_polynomial_u = _polynomials.chebyshev(2, 0, shifted=True)
shifted_chebyshev_polynomial_v = _polynomials.chebyshev(2, -1, shifted=True)
shifted_chebyshev_polynomial_w = _polynomials.chebyshev(2, 1, shifted=True)
hermite_polynomial_h = _polynomials.hermite(2)
hermite_polynomial_he = _polynomials.hermite(1)
laguerre_polynomial_l = _polynomials.laguerre
legendre_polynomial_p = _polynomials.legendre

_ROOT_HALF = math.sqrt(0.5)
# B(2k) / (2k)!, for the Euler-Maclaurin formula.
_BERNOULLI = [
    number / math.factorial(2 * k)
    for k, number in enumerate((1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6), 1)
]


@spelled
def erfcx(input: Tensor) -> Tensor:
    """Return `exp(input**2) * erfc(input)`, which does not underflow."""
    return special.erfcx(input)


@spelled
def i0e(input: Tensor) -> Tensor:
    """Return `exp(-abs(input)) * i0(input)`."""
    return special.i0e(input)


@spelled
def i1(input: Tensor) -> Tensor:
    """Return the modified Bessel function of the first kind, of order 1."""
    return special.i1(input)


modified_bessel_i1 = i1


@spelled
def i1e(input: Tensor) -> Tensor:
    """Return `exp(-abs(input)) * i1(input)`."""
    return special.i1e(input)


@spelled
def xlog1py(input: Operand, other: Operand) -> Tensor:
    """Return `input * log1p(other)`, and 0 where `input` is 0 unless `other` is NaN."""
    return special.xlog1py(*unified(input, other, floating=True))


@spelled
def entr(input: Tensor) -> Tensor:
    """Return `-input * log(input)`: 0 at 0, and `-inf` below."""

    def entropy(x: Tensor) -> Tensor:
        zero, huge = comparisons.equal(x, 0), comparisons.equal(x, math.inf)
        rest = selection.where(zero | huge, 1, x)
        # At both ends these have the value and the infinite slope that the product has as limits.
        root = algebra.sqrt(selection.where(zero, x, 1) + 0.0)  # the sum drops the sign of -0
        value = selection.where(zero, root, -(rest * exponentials.log(rest)))
        value = selection.where(huge, -algebra.square(selection.where(huge, x, 0)), value)
        return selection.where(x < 0, -math.inf, value)

    return computed(entropy, input, floating=True)


@spelled
def ndtr(input: Tensor) -> Tensor:
    """Return the standard normal distribution function."""
    return computed(lambda x: special.erfc(x * -_ROOT_HALF) * 0.5, input, floating=True)


def _log_ndtr(x: Tensor) -> Tensor:
    far = x < -1
    t, rest = selection.where(far, x, -1) * -_ROOT_HALF, selection.where(far, 0, x) * _ROOT_HALF
    tail = exponentials.log(special.erfcx(t) * 0.5) - t * t
    return selection.where(far, tail, exponentials.log1p(special.erfc(rest) * -0.5))


@spelled
def log_ndtr(input: Tensor) -> Tensor:
    """Return the logarithm of `ndtr`, accurately far into both tails."""
    return computed(_log_ndtr, input, floating=True)


def _ndtri(p: Tensor) -> Tensor:
    # 2 * p - 1 loses the digits of a small p, so Newton's method finds that tail.
    small = (p > 0) & (p < 0.01)
    goal = exponentials.log(selection.where(small, p, 0.005))
    x = -algebra.sqrt(goal * -2 - exponentials.log(goal * (-4 * math.pi)))
    for _ in range(4):
        ratio = special.erfcx(x * -_ROOT_HALF)
        error = exponentials.log(ratio * 0.5) - x * x * 0.5 - goal
        x = x - error * ratio * math.sqrt(math.pi / 2)
    middle = special.erfinv(selection.where(small, 0.5, p) * 2 - 1) * math.sqrt(2)
    return selection.where(small, x, middle)


@spelled
def ndtri(input: Tensor) -> Tensor:
    """Return the inverse of `ndtr`."""
    return computed(_ndtri, input, floating=True)


def _positive_zeta(s: Tensor, q: Tensor) -> Tensor:
    power, terms = algebra.negative(s), 12
    end = q + terms
    last = arithmetic.tensor_power(end, power)
    total = sum([arithmetic.tensor_power(q + n, power) for n in range(terms)], last * 0.5)
    total = total + algebra.divide(last * end, s - 1)
    term = algebra.divide(last * s, end)
    for k, coefficient in enumerate(_BERNOULLI):
        total = total + term * coefficient
        term = algebra.divide(term * (s + 2 * k + 1) * (s + 2 * k + 2), end * end)
    alone = comparisons.equal(s, math.inf) & (q <= 1)  # there the first term is all
    return selection.where(alone, arithmetic.tensor_power(detach(q), power), total)


def _zeta(s: Tensor, q: Tensor) -> Tensor:
    s, whole = detach(s), rounding.floor(detach(q))
    below, at_pole = q < 0, (q <= 0) & comparisons.equal(whole, q)
    start = selection.where(below, q - whole, q)
    total = _positive_zeta(s, start)
    if not adapter_of(q).dtypes.is_readable(q) or holds_any(below):
        # Mirrored, the terms with a negative base are the difference of two such sums.
        near, far = [_positive_zeta(s, 1 - selection.where(below, x, 0.5)) for x in (start, q)]
        mirrored = (near - far) * arithmetic.pow(-1.0, selection.where(below, s, 2))
        # Where both parts overflow, the one with the smaller base prevails.
        prevailing = selection.where(start < 0.5, total, mirrored)
        overflow = comparisons.isinf(total) & comparisons.isinf(mirrored)
        total = selection.where(
            below, selection.where(overflow, prevailing, total + mirrored), total
        )
    total = selection.where(at_pole | comparisons.equal(s, 1), math.inf, total)
    return selection.where(s < 1, math.nan, total)


@spelled
def zeta(input: Operand, other: Operand) -> Tensor:
    """Return the sum of `(other + n) ** -input` over n from 0. Only `other` has a gradient."""
    return computed(_zeta, *unified_tensors(input, other, floating=True))


@spelled
def logsumexp(input: Tensor, dim: int | tuple[int, ...], keepdim: bool = False) -> Tensor:
    """Return `log(sum(exp(input)))` along `dim`, without overflow."""
    return FUNCTIONS["logsumexp"](input, dim, keepdim)


@spelled
def softmax(input: Tensor, dim: int, dtype: DType = None) -> Tensor:
    """Return `exp(input)`, scaled to sum to 1 along `dim`."""
    return FUNCTIONS["softmax"](input, dim, dtype=dtype)


@spelled
def log_softmax(input: Tensor, dim: int, *, dtype: DType = None) -> Tensor:
    """Return the logarithm of `softmax`, without overflow."""
    return FUNCTIONS["log_softmax"](input, dim, dtype=dtype)


__getattr__ = complete(__name__)
