"""Inverses, determinants and linear systems."""

from __future__ import annotations

from operator import index
from typing import NamedTuple

from compat._dtypes import name_of, real_of
from compat._ops.checks import broadcast_shapes
from compat._ops.complex_parts import conj
from compat._ops.copying import positive
from compat._ops.creation import identity_like
from compat._ops.linalg.checks import full_precision, require_square, solved, square_matrices
from compat._ops.products import matmul, require_multipliable
from compat._ops.promotion import NUMERIC, constant, promoted
from compat._ops.shapes import broadcast_to, expand_dims, matrix_transpose, squeeze
from compat._registry.dispatch import adapter_of
from compat._typing import Tensor

_SINGULAR = "the matrix is singular. compat.linalg.pinv gives a least-squares answer."


class SignAndLog(NamedTuple):
    sign: Tensor
    logabsdet: Tensor


def adjoint(x: Tensor) -> Tensor:
    return conj(matrix_transpose(x))


def inv(x: Tensor, /) -> Tensor:
    """Return the inverse. A singular matrix is a `ValueError`."""
    x = square_matrices("inv", x)
    return positive(x) if 0 in x.shape else solved(adapter_of(x).linalg.inv, _SINGULAR, [x])


def solve(x1: Tensor, x2: Tensor, /) -> Tensor:
    """Return `x` such that `x1 @ x == x2`. Only a 1-d `x2` is taken as a vector."""
    x1, x2 = full_precision("solve", x1, x2)
    require_square("solve", x1)
    require_multipliable(x1, x2)
    if x2.ndim == 1:
        return squeeze(solve(x1, expand_dims(x2, 1)), -1)
    batch = broadcast_shapes(x1.shape[:-2], x2.shape[:-2])
    x1, x2 = [broadcast_to(x, (*batch, *x.shape[-2:])) for x in (x1, x2)]
    return (
        positive(x2) if 0 in x2.shape else solved(adapter_of(x1).linalg.solve, _SINGULAR, [x1, x2])
    )


def det(x: Tensor, /) -> Tensor:
    """Return the determinant."""
    x = square_matrices("det", x)
    return constant(x, 1, x.shape[:-2]) if 0 in x.shape else adapter_of(x).linalg.det(x)


def slogdet(x: Tensor, /) -> SignAndLog:
    """Return the sign of the determinant, and the logarithm of its absolute value."""
    x = square_matrices("slogdet", x)
    adapter = adapter_of(x)
    if 0 in x.shape:
        return SignAndLog(det(x), constant(x, 0, x.shape[:-2], real_of(name_of(adapter, x))))
    return SignAndLog(*adapter.linalg.slogdet(x))


def cholesky(x: Tensor, /, *, upper: bool = False) -> Tensor:
    """Return the Cholesky factor of a positive-definite matrix, of which the lower half is read."""
    x = square_matrices("cholesky", x)
    if 0 in x.shape:
        return positive(x)
    failure = "the matrix is not positive-definite. Adding a little to its diagonal may help."
    lower = solved(adapter_of(x).linalg.cholesky, failure, [x])
    return adjoint(lower) if upper else lower


def matrix_power(x: Tensor, n: int, /) -> Tensor:
    """Return `x` multiplied by itself `n` times. A negative `n` uses the inverse."""
    _, (x,) = promoted("matrix_power", NUMERIC, x)
    require_square("matrix_power", x)
    if index(n) == 0:
        return positive(broadcast_to(identity_like(x), x.shape))
    return _squaring(inv(x) if n < 0 else x, abs(n))


def _squaring(base: Tensor, n: int) -> Tensor:
    if n == 1:
        return positive(base)
    half = _squaring(base, n // 2)
    square = matmul(half, half)
    return matmul(square, base) if n % 2 else square
