"""Determinants."""

from __future__ import annotations

from typing import NamedTuple

from compat._dtypes import COMPLEX
from compat._errors import GradError
from compat._ops import reductions
from compat._ops.complex_parts import conj, from_parts, imag, real
from compat._ops.creation import identity_like, positions
from compat._ops.derivatives import with_rule
from compat._ops.elementwise import abs, add, equal, isnan, log, multiply, negative, sign
from compat._ops.linalg.checks import LinAlgError, square_matrices
from compat._ops.linalg.parts import Several, adjoint, as_row, as_scalars, on_diagonal
from compat._ops.linalg.singular import svd
from compat._ops.linalg.solving import inv, solve_or_flag
from compat._ops.linalg.triangular import lu_factor
from compat._ops.products import matmul
from compat._ops.promotion import category_of, constant
from compat._ops.reductions.lines import tied_to
from compat._ops.selection import where
from compat._ops.slicing import diagonal
from compat._registry.dispatch import adapter_of
from compat._registry.overrides import overridable
from compat._typing import Tensor, TensorLike


class SignAndLog(NamedTuple):
    sign: Tensor
    logabsdet: Tensor


@overridable
def det(x: TensorLike, /) -> Tensor:
    """Return the determinant.

    >>> compat.linalg.det(compat.asarray([[2.0, 1.0], [0.0, 4.0]])).tolist()
    8.0
    """
    x = square_matrices("det", x)
    if 0 in x.shape:
        return tied_to(constant(x, 1, x.shape[:-2]), [x])
    return with_rule(adapter_of(x).linalg.det, _det_rule)(x)


def _det_rule(g: Tensor, y: Tensor, x: Tensor) -> Tensor:
    try:
        return multiply(as_scalars(multiply(g, conj(y))), adjoint(inv(x)))
    except LinAlgError:
        if adapter_of(x).grad.is_enabled():
            raise GradError(
                "the determinant of a singular matrix has no second derivative here"
            ) from None
    # The adjugate, which exists for a singular matrix too.
    u, s, vh = svd(x)
    others = reductions.prod(where(on_diagonal(s), 1, as_row(s)), axis=-1)
    factor = multiply(g, conj(multiply(det(u), det(vh))))
    return multiply(as_scalars(factor), matmul(multiply(u, as_row(others)), vh))


@overridable
def slogdet(x: TensorLike, /) -> SignAndLog:
    """Return the sign of the determinant, and the logarithm of its absolute value."""
    x = square_matrices("slogdet", x)
    if 0 in x.shape:
        return SignAndLog(det(x), log(real(det(x))))
    return SignAndLog(*with_rule(_slogdet, _slogdet_rule)(x))


def _slogdet(x: Tensor) -> Several:
    factors, swaps = lu_factor(x)
    pivots = diagonal(factors)
    signs = sign(pivots) if category_of(x) == COMPLEX else where(isnan(pivots), 0, sign(pivots))
    signs = where(equal(swaps, add(positions(x, x.shape[-1]), 1)), signs, negative(signs))
    return reductions.prod(signs, axis=-1), reductions.sum(log(abs(pivots)), axis=-1)


def _slogdet_rule(g: Several, y: Several, x: Tensor) -> Tensor:
    factor = g[1]
    if category_of(x) == COMPLEX:
        factor = from_parts(factor, imag(multiply(g[0], conj(y[0]))))
    try:
        inverse = inv(x)
    except LinAlgError:  # as in torch, only the singular matrices of a batch get no number
        inverse = solve_or_flag(x, identity_like(x))[0]
    return multiply(as_scalars(factor), adjoint(inverse))
