"""Inverses, linear systems and functions of a matrix."""

from __future__ import annotations

import math
from operator import index

from compat._grad.flags import detach
from compat._grad.higher_order import mode
from compat._ops import reductions
from compat._ops.arithmetic import pow
from compat._ops.copying import positive
from compat._ops.creation import identity_like
from compat._ops.derivatives import Kernel, with_rule
from compat._ops.elementwise import abs, add, isfinite, log2, maximum, multiply, negative
from compat._ops.linalg.checks import LinAlgError, require_square, solved, square_matrices, systems
from compat._ops.linalg.parts import adjoint, as_scalars, identities
from compat._ops.linalg.triangular import first_zero_pivot, lu_factor, lu_solve
from compat._ops.products import matmul
from compat._ops.promotion import NUMERIC, constant, holds_any, promoted
from compat._ops.reductions.lines import tied_to
from compat._ops.rounding import ceil
from compat._ops.selection import where
from compat._ops.shapes import expand_dims, squeeze
from compat._registry.dispatch import adapter_of, require_tensor
from compat._registry.overrides import overridable
from compat._typing import Tensor, TensorLike

SINGULAR = "the matrix is singular. compat.linalg.pinv gives a least-squares answer."


@overridable
def inv(x: TensorLike, /) -> Tensor:
    """Return the inverse. A singular matrix is a `ValueError`.

    >>> compat.linalg.inv(compat.asarray([[2.0, 2.0], [2.0, 4.0]])).tolist()
    [[1.0, -0.5], [-0.5, 0.5]]
    """
    x = square_matrices("inv", x)
    if 0 in x.shape:
        return positive(x)
    return with_rule(_inverse, _inv_rule)(x) if mode.on else _inverse(x)


def _inverse(x: Tensor) -> Tensor:
    return _solution(adapter_of(x).linalg.inv, x)


def _solution(kernel: Kernel, a: Tensor, *b: Tensor) -> Tensor:
    """Solve with a kernel that may take a matrix with NaN for a singular one."""
    try:
        return solved(kernel, SINGULAR, [a, *b])
    except LinAlgError:
        factors, pivots = lu_factor(a)
        if reductions.all(isfinite(a)) or holds_any(first_zero_pivot(factors) > 0):
            raise
    return lu_solve(factors, pivots, b[0] if b else identity_like(a))


def _inv_rule(g: Tensor, y: Tensor, x: Tensor) -> Tensor:
    return negative(matmul(matmul(adjoint(y), g), adjoint(y)))


@overridable
def solve(x1: Tensor, x2: Tensor, /) -> Tensor:
    """Return `x` such that `x1 @ x == x2`. Only a 1-d `x2` is taken as a vector.

    >>> a = compat.asarray([[2.0, 0.0], [1.0, 1.0]])
    >>> compat.linalg.solve(a, compat.asarray([2.0, 3.0])).tolist()
    [1.0, 2.0]
    """
    require_tensor(x2)
    if x2.ndim == 1:
        return squeeze(solve(x1, expand_dims(x2, 1)), -1)
    a, b = systems("solve", x1, x2)
    if 0 in b.shape:
        return tied_to(constant(b, 0, b.shape), [a, b])
    return with_rule(_solve, _solve_rule)(a, b)


def _solve(a: Tensor, b: Tensor) -> Tensor:
    return _solution(adapter_of(a).linalg.solve, a, b)


def _solve_rule(g: Tensor, y: Tensor, a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    by_b = solve(adjoint(a), g)
    return negative(matmul(by_b, adjoint(y))), by_b


def solve_or_flag(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """Return the solutions and LAPACK's `info`. A singular matrix gives infinities or NaN."""
    factors, pivots = lu_factor(square_matrices("solve", a))
    return lu_solve(factors, pivots, b), first_zero_pivot(factors)


@overridable
def matrix_power(x: TensorLike, n: int, /) -> Tensor:
    """Return `x` multiplied by itself `n` times. A negative `n` uses the inverse."""
    _, (x,) = promoted("matrix_power", NUMERIC, x)
    require_square("matrix_power", x)
    if index(n) == 0:
        return positive(identities(x, *x.shape[-2:]))
    return _squaring(inv(x), -n) if n < 0 else _squaring(x, n)


def _squaring(base: Tensor, n: int) -> Tensor:
    if n == 1:
        return positive(base)
    half = base if n < 4 else _squaring(base, n // 2)
    square = matmul(half, half)
    return matmul(square, base) if n % 2 else square


@overridable
def matrix_exp(x: Tensor) -> Tensor:
    """Halve each matrix to a norm of 1, sum the series, and square back. It reads the norms."""
    x = square_matrices("matrix_exp", x)
    if 0 in x.shape:
        return positive(x)
    norms = as_scalars(reductions.max(reductions.sum(abs(detach(x)), axis=-2), axis=-1))
    halvings = where(isfinite(norms), ceil(log2(maximum(norms, 1))), 0)
    result = _exp_series(multiply(x, pow(0.5, halvings)))
    for done in range(int(reductions.max(halvings).item())):
        pending = halvings > done
        base = where(pending, result, 0)  # a finished matrix must not overflow, for its gradient
        result = where(pending, matmul(base, base), result)
    return result


def _exp_series(x: Tensor) -> Tensor:
    """Sum 20 terms, exact in float64 for a norm up to 1, by Horner's rule in the fourth power."""
    square = matmul(x, x)
    powers, fourth = (identity_like(x), x, square, matmul(square, x)), matmul(square, square)
    total = None
    for first in range(16, -1, -4):
        total = 0 if total is None else matmul(total, fourth)
        for i in (3, 2, 1, 0):
            total = add(total, multiply(powers[i], 1 / math.factorial(first + i)))
    return total
