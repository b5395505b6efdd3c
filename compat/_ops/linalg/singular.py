"""Singular values, and the rank and pseudo-inverse that they give."""

from __future__ import annotations

from typing import NamedTuple

from compat._dtypes import COMPLEX
from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.complex_parts import conj, imag
from compat._ops.copying import positive
from compat._ops.datatypes import finfo
from compat._ops.derivatives import with_rule
from compat._ops.elementwise import (
    add,
    divide,
    equal,
    greater,
    maximum,
    multiply,
    reciprocal,
    subtract,
)
from compat._ops.linalg.checks import DIVERGED, matrices, require_finite, solved
from compat._ops.linalg.parts import (
    Several,
    adjoint,
    as_diagonal,
    as_row,
    columns_of,
    differences,
    identities,
    mirrored,
    no_values,
    over_pairs,
    phases,
    unused_columns,
)
from compat._ops.products import matmul
from compat._ops.promotion import category_of
from compat._ops.selection import where
from compat._ops.shapes import concat, expand_dims, matrix_transpose
from compat._ops.slicing import diagonal
from compat._registry.dispatch import adapter_of, is_tensor
from compat._registry.overrides import overridable
from compat._typing import Tensor, TensorLike

Tolerance = float | Tensor | None


class SVD(NamedTuple):
    U: Tensor
    S: Tensor
    Vh: Tensor


def svd(x: Tensor, /, *, full_matrices: bool = True) -> SVD:
    """Return `U`, the descending singular values `S`, and `Vh`.

    The largest entry of each column of `U` is real and positive, so that the frameworks agree.

    >>> compat.linalg.svd(compat.asarray([[0.0, 2.0], [-3.0, 0.0]])).S.tolist()
    [3.0, 2.0]
    """
    u, s, vh = svd_as_found(x, bool(full_matrices))
    if 0 in x.shape:
        return SVD(u, s, vh)
    rank, left = s.shape[-1], phases(u)
    right = columns_of(left, 0, rank)
    if vh.shape[-2] > rank:
        right = concat([right, columns_of(phases(adjoint(vh)), rank, vh.shape[-2])], axis=-1)
    return SVD(multiply(u, conj(left)), s, multiply(vh, matrix_transpose(right)))


@overridable
def svd_as_found(x: Tensor, full_matrices: bool) -> Several:
    """`svd`, with the signs and phases that LAPACK chose."""
    x = matrices("svd", x)
    if 0 in x.shape:
        rows, columns = x.shape[-2:]
        wide, tall = (rows, columns) if full_matrices else (min(rows, columns),) * 2
        return identities(x, rows, wide), no_values(x), identities(x, tall, columns)
    require_finite("svd", x)
    return with_rule(_svd, _svd_rule)(x, full_matrices)  # type: ignore[no-any-return]


def _svd(x: Tensor, full_matrices: bool) -> Several:
    return tuple(solved(adapter_of(x).linalg.svd, DIVERGED, [x], full_matrices))


def _svd_rule(g: Several, y: Several, x: Tensor, full_matrices: bool) -> Tensor:
    """As in torch, the vectors that only `full_matrices` adds pass on no gradient."""
    s, rank = y[1], y[1].shape[-1]
    u, gu, v, gv = [columns_of(m, 0, rank) for m in (y[0], g[0], adjoint(y[2]), adjoint(g[2]))]
    left, right = matmul(adjoint(u), gu), matmul(adjoint(v), gv)
    mixed = add(
        multiply(subtract(left, adjoint(left)), as_row(s)),
        multiply(subtract(right, adjoint(right)), expand_dims(s, -1)),
    )
    unused = unused_columns(gu) & unused_columns(gv)
    inner = add(over_pairs(mixed, differences(multiply(s, s)), unused), as_diagonal(g[1]))
    divisors = where(unused & equal(detach(s), 0), 1, s)
    if category_of(x) == COMPLEX:
        inner = add(inner, as_diagonal(multiply(divide(imag(diagonal(left)), divisors), 1j)))
    result = matmul(u, inner)
    if x.shape[-2] > rank:
        result = add(result, divide(subtract(gu, matmul(u, left)), as_row(divisors)))
    result = matmul(result, adjoint(v))
    if x.shape[-1] > rank:
        outside = divide(subtract(gv, matmul(v, right)), as_row(divisors))
        result = add(result, matmul(u, adjoint(outside)))
    return result


@overridable
def svdvals(x: TensorLike, /) -> Tensor:
    """Return the singular values, descending."""
    return svd_as_found(matrices("svdvals", x), False)[1]


def significant(x: Tensor, values: Tensor, atol: Tolerance, rtol: Tolerance) -> Tensor:
    """Return which singular `values` of `x` exceed both `atol` and `rtol` times the largest."""
    atol, rtol = [expand_dims(tol, -1) if is_tensor(tol) else tol for tol in (atol, rtol)]
    if rtol is None:
        rtol = max(x.shape[-2:]) * finfo(values).eps
        if atol is not None:  # which then stands alone
            rtol = where(atol > 0, 0, rtol) if is_tensor(atol) else 0 if atol > 0 else rtol
    limit = multiply(values if 0 in values.shape else columns_of(values, 0, 1), rtol)
    return greater(values, limit if atol is None else maximum(limit, atol))


def matrix_rank(x: TensorLike, /, *, rtol: Tolerance = None) -> Tensor:
    """Return how many singular values exceed `rtol` times the largest."""
    return reductions.sum(significant(x, svdvals(detach(x)), None, rtol), axis=-1)


def pinv(x: TensorLike, /, *, rtol: Tolerance = None) -> Tensor:
    """Return the pseudo-inverse, ignoring singular values up to `rtol` times the largest.

    >>> compat.linalg.pinv(compat.asarray([[2.0, 0.0], [0.0, 0.0]])).tolist()
    [[0.5, 0.0], [0.0, 0.0]]
    """
    return pseudo_inverse(x, None, rtol, False)


@overridable
def pseudo_inverse(x: Tensor, atol: Tolerance, rtol: Tolerance, hermitian: bool) -> Tensor:
    x = matrices("pinv", x)
    if 0 in x.shape:
        return positive(matrix_transpose(x))
    return with_rule(_pinv, _pinv_rule)(x, detach(atol), detach(rtol), hermitian)


def _pinv(x: Tensor, atol: Tolerance, rtol: Tolerance, hermitian: bool) -> Tensor:
    u, s, vh = svd_as_found(mirrored(x) if hermitian else x, False)
    inverted = where(significant(x, s, atol, rtol), reciprocal(s), 0)
    return matmul(multiply(adjoint(vh), as_row(inverted)), adjoint(u))


def _pinv_rule(g: Tensor, y: Tensor, x: Tensor, *options: object) -> Tensor:
    """Golub and Pereyra's formula. It needs no singular vectors, so equal values do no harm."""
    if x.shape[-2] < x.shape[-1]:  # keep every square product at the smaller size
        return adjoint(_pinv_rule(adjoint(g), adjoint(y), adjoint(x)))
    yh, gh = adjoint(y), adjoint(g)
    by_columns, by_rows = matmul(gh, matmul(y, yh)), matmul(y, gh)
    outside_columns = subtract(by_columns, matmul(x, matmul(y, by_columns)))
    outside_rows = subtract(by_rows, matmul(by_rows, matmul(y, x)))
    return add(outside_columns, matmul(yh, subtract(outside_rows, matmul(g, yh))))
