"""Decompositions. The sign or phase of a vector is left as LAPACK gives it."""

from __future__ import annotations

import math
from typing import Any, Literal

from compat._dtypes import COMPLEX
from compat._errors import UnsupportedError
from compat._grad.flags import detach
from compat._ops.checks import one_of
from compat._ops.creation import positions
from compat._ops.datatypes import astype
from compat._ops.derivatives import with_rule
from compat._ops.elementwise import add, equal
from compat._ops.linalg import decompositions, eigen, singular, triangular
from compat._ops.linalg.checks import LinAlgError, matrices, square_matrices
from compat._ops.linalg.parts import (
    adjoint,
    as_row,
    as_scalars,
    columns_of,
    identities,
    rows_of,
)
from compat._ops.linalg.solving import SINGULAR
from compat._ops.promotion import category_of, constant, holds_any
from compat._ops.selection import where
from compat._ops.shapes import expand_dims, reshape, stack, tril, triu, unstack
from compat._typing import Tensor
from compat.torch._operands import inexact, require_one_dtype
from compat.torch._table import returns, spelled

Triangle = Literal["L", "U", "l", "u"]
_CholeskyEx = returns("linalg_cholesky_ex", "L info")
_Eig, _Eigh = (returns(f"linalg_{name}", "eigenvalues eigenvectors") for name in ("eig", "eigh"))
_LU = returns("linalg_lu", "P L U")
_LUFactor = returns("linalg_lu_factor", "LU pivots")
_LUFactorEx = returns("linalg_lu_factor_ex", "LU pivots info")
_QR = returns("linalg_qr", "Q R")
_SVD = returns("linalg_svd", "U S Vh")


@spelled
def cholesky(input: Tensor, *, upper: bool = False) -> Tensor:
    """Return the lower or upper Cholesky factor, reading that triangle alone."""
    x = square_matrices("cholesky", inexact("cholesky", input))
    if upper and category_of(x) == COMPLEX:
        # To torch a Hermitian matrix is its own adjoint, so the gradient is not turned back.
        x = with_rule(adjoint, lambda g, y, x: g)(x)
    elif upper:
        x = adjoint(x)
    return triangular.cholesky(x, upper=upper)


@spelled
def cholesky_ex(input: Tensor, *, upper: bool = False, check_errors: bool = False) -> Any:
    """Return `cholesky`, and the order of the first leading minor that is not positive, or 0.

    The factor of a matrix that has such a minor is NaN.
    """
    try:
        return _CholeskyEx(cholesky(input, upper=upper), no_failures(input))
    except LinAlgError:
        if check_errors:
            raise
    each = unstack(reshape(detach(adjoint(input) if upper else input), (-1, *input.shape[-2:])))
    orders = [constant(input, _first_bad_minor(x), (), "int32") for x in each]
    info = reshape(stack(orders), input.shape[:-2])
    failed = as_scalars(info > 0)
    factors = cholesky(where(failed, identities(input, *input.shape[-2:]), input), upper=upper)
    return _CholeskyEx(where(failed, math.nan, factors), info)


def no_failures(x: Tensor) -> Tensor:
    return constant(x, 0, x.shape[:-2], "int32")


def _first_bad_minor(x: Tensor) -> int:
    good, bad = 0, x.shape[0] + 1
    order = x.shape[0]
    while bad - good > 1:
        try:
            triangular.cholesky(columns_of(rows_of(x, 0, order), 0, order))
            good = order
        except LinAlgError:
            bad = order
        order = (good + bad) // 2
    return bad if bad <= x.shape[0] else 0


def _lower(function: str, input: Tensor, triangle: Triangle) -> Tensor:
    one_of("UPLO", triangle, ("L", "U", "l", "u"))
    x = square_matrices(function, inexact(function, input))
    return x if triangle in "Ll" else adjoint(x)


@spelled
def eigh(input: Tensor, UPLO: Triangle = "L") -> Any:
    """Return the ascending eigenvalues and the eigenvectors of a symmetric or Hermitian matrix."""
    return _Eigh(*eigen.eigh_as_found(_lower("eigh", input, UPLO)))


@spelled
def eigvalsh(input: Tensor, UPLO: Triangle = "L") -> Tensor:
    """Return the ascending eigenvalues of a symmetric or Hermitian matrix."""
    return eigen.eigvalsh(_lower("eigvalsh", input, UPLO))


@spelled
def eig(input: Tensor) -> Any:
    """Return the complex eigenvalues and eigenvectors of a square matrix."""
    return _Eig(*eigen.eig_as_found(inexact("eig", input)))


@spelled
def eigvals(input: Tensor) -> Tensor:
    """Return the complex eigenvalues of a square matrix."""
    return eigen.eigvals(inexact("eigvals", input))


def _require_known_driver(driver: str | None) -> None:
    one_of("driver", driver, (None, "gesvd", "gesvdj", "gesvda"))  # the framework chooses


@spelled
def svd(A: Tensor, full_matrices: bool = True, *, driver: str | None = None) -> Any:
    """Return `U`, the descending singular values `S`, and `Vh`."""
    _require_known_driver(driver)
    return _SVD(*singular.svd_as_found(inexact("svd", A), bool(full_matrices)))


@spelled
def svdvals(A: Tensor, *, driver: str | None = None) -> Tensor:
    """Return the singular values, descending."""
    _require_known_driver(driver)
    return singular.svdvals(inexact("svdvals", A))


@spelled
def qr(A: Tensor, mode: Literal["reduced", "complete", "r"] = "reduced") -> Any:
    """Return an orthonormal `Q` and an upper-triangular `R`. With "r", `Q` is empty."""
    one_of("mode", mode, ("reduced", "complete", "r"))
    q, r = decompositions.qr(inexact("qr", A), mode="reduced" if mode == "r" else mode)
    return _QR(constant(r, 0, (0,)) if mode == "r" else q, r)


@spelled
def householder_product(input: Tensor, tau: Tensor) -> Tensor:
    """Return the first columns of the product of the reflections that `geqrf` packed."""
    require_one_dtype("householder_product", inexact("householder_product", input), tau)
    x = matrices("householder_product", input)
    rows, columns = x.shape[-2:]
    if (
        not tau.ndim
        or tuple(tau.shape[:-1]) != tuple(x.shape[:-2])
        or not rows >= columns >= tau.shape[-1]
    ):
        raise ValueError(
            "householder_product takes the shapes (..., m, n) and (..., k) with m >= n >= k, "
            f"not {tuple(x.shape)} and {tuple(tau.shape)}"
        )
    return decompositions.reflected(x, tau, identities(x, rows, columns))


@spelled
def lu_factor_ex(A: Tensor, *, pivot: bool = True, check_errors: bool = False) -> Any:
    """Return L and U in one matrix, the row swaps, and the place of the first zero pivot, or 0."""
    if not pivot:
        raise UnsupportedError("LU without pivoting is not supported. Leave out pivot=False.")
    factors, pivots = triangular.lu_factor(inexact("lu_factor", A))
    info = triangular.first_zero_pivot(factors)
    if check_errors and holds_any(info > 0):
        raise LinAlgError(SINGULAR)
    return _LUFactorEx(factors, pivots, info)


@spelled
def lu_factor(A: Tensor, *, pivot: bool = True) -> Any:
    """Return L and U in one matrix, and the row swaps, for `lu_solve`."""
    return _LUFactor(*lu_factor_ex(A, pivot=pivot, check_errors=True)[:2])


@spelled
def lu(A: Tensor, *, pivot: bool = True) -> Any:
    """Return a permutation `P` and triangular `L` and `U`, whose product is `A`."""
    factors, pivots, _ = lu_factor_ex(A, pivot=pivot)
    return _LU(permutation(factors, pivots), *triangles(factors))


def permutation(factors: Tensor, pivots: Tensor) -> Tensor:
    rows = factors.shape[-2]
    order = as_row(triangular.row_order(pivots, rows))
    return astype(equal(expand_dims(positions(factors, rows), 1), order), factors.dtype)


def triangles(factors: Tensor) -> tuple[Tensor, Tensor]:
    rows, rank = factors.shape[-2], min(factors.shape[-2:])
    lower = add(tril(columns_of(factors, 0, rank), k=-1), identities(factors, rows, rank))
    return lower, triu(rows_of(factors, 0, rank))
