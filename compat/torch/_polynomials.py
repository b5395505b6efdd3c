"""Orthogonal polynomials, each by its recurrence of three terms. As in torch, with no gradient."""

from __future__ import annotations

from collections.abc import Callable

from compat._errors import UnsupportedError
from compat._grad.flags import detach
from compat._ops.comparisons import equal, greater, isfinite
from compat._ops.promotion import constant, holds_any
from compat._ops.rounding import trunc
from compat._ops.selection import where
from compat._typing import Operand, Tensor
from compat.torch._promotion import computed, unified_tensors
from compat.torch._table import spelled

Step = Callable[[Tensor, int, Tensor, Tensor], Tensor]
"""Takes x, k, and the polynomials of degrees k and k - 1. Gives that of degree k + 1."""
Polynomial = Callable[[Operand, Operand], Tensor]
_HIGHEST_DEGREE = 10_000


def _family(first: Callable[[Tensor], Tensor], step: Step, shifted: bool = False) -> Polynomial:
    def evaluated(x: Tensor, n: Tensor) -> Tensor:
        x, degree = x * 2 - 1 if shifted else x, where(isfinite(n), trunc(n), -1)
        if holds_any(greater(degree, _HIGHEST_DEGREE)):
            raise UnsupportedError(
                f"compat takes polynomials up to degree {_HIGHEST_DEGREE:,}, a step for each. "
                "Use scipy.special for a higher one."
            )
        before, current, k = constant(x, 1), first(x), 1
        result = where(equal(degree, 1), current, where(equal(degree, 0), before, 0))
        while holds_any(greater(degree, k)):
            before, current, k = current, step(x, k, current, before), k + 1
            result = where(equal(degree, k), current, result)
        return result

    @spelled
    def polynomial(x: Operand, n: Operand) -> Tensor:
        """Return the polynomial of degree `n`, up to 10,000, at `x`. A negative degree gives 0."""
        return computed(evaluated, *detach(unified_tensors(x, n, floating=True)))

    return polynomial


def chebyshev(slope: int, offset: int, shifted: bool = False) -> Polynomial:
    """The four kinds differ only in degree 1, which is `slope * x + offset`."""
    return _family(lambda x: x * slope + offset, lambda x, k, p, q: x * p * 2 - q, shifted)


def hermite(scale: int) -> Polynomial:
    """A scale of 2 gives the physicists' polynomials, and 1 the probabilists'."""
    return _family(lambda x: x * scale, lambda x, k, p, q: (x * p - q * k) * scale)


laguerre = _family(lambda x: 1 - x, lambda x, k, p, q: ((2 * k + 1 - x) * p - q * k) / (k + 1))
legendre = _family(lambda x: x, lambda x, k, p, q: (x * p * (2 * k + 1) - q * k) / (k + 1))
