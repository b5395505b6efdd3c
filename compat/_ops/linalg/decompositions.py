"""Eigenvalues, singular values and QR.

A vector of a decomposition is defined only up to its sign or phase. Here its largest entry is
made real and positive, so that the frameworks agree.
"""

from __future__ import annotations

from typing import NamedTuple

from compat._dtypes import complex_of, name_of, real_of
from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.checks import one_of
from compat._ops.complex_parts import conj
from compat._ops.copying import positive
from compat._ops.creation import identity_like
from compat._ops.datatypes import finfo
from compat._ops.elementwise import abs, greater, greater_equal, multiply, reciprocal, sign
from compat._ops.indexing import take_along_axis
from compat._ops.linalg.checks import matrices, require_finite, solved, square_matrices
from compat._ops.linalg.solving import adjoint
from compat._ops.products import matmul
from compat._ops.promotion import constant
from compat._ops.selection import where
from compat._ops.shapes import broadcast_to, concat, expand_dims, matrix_transpose, narrow
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import Tensor

_DIVERGED = "the decomposition did not converge. Scale the matrix, or use float64."


class Eigen(NamedTuple):
    eigenvalues: Tensor
    eigenvectors: Tensor


class QR(NamedTuple):
    Q: Tensor
    R: Tensor


class SVD(NamedTuple):
    U: Tensor
    S: Tensor
    Vh: Tensor


def _phases(vectors: Tensor) -> Tensor:
    """Return the sign of each column's largest entry, as a row."""
    sizes = abs(detach(vectors))
    # The first of the nearly largest, so that rounding cannot decide between equal entries.
    near_top = greater_equal(sizes, multiply(reductions.max(sizes, axis=-2, keepdims=True), 0.99))
    rows = reductions.argmax(near_top, axis=-2, keepdims=True)
    return sign(take_along_axis(vectors, rows, axis=-2))


def _no_values(x: Tensor, name: str) -> Tensor:
    return constant(x, 0, (*x.shape[:-2], min(x.shape[-2:])), name)


def _basis(x: Tensor, rows: int, columns: int) -> Tensor:
    """Return an orthonormal factor for an empty `x`."""
    square = identity_like(constant(x, 0, (0, max(rows, columns))))
    block = (
        narrow(narrow(square, 0, 0, rows), 1, 0, columns)
        if rows and columns
        else constant(x, 0, (rows, columns))
    )
    return positive(broadcast_to(block, (*x.shape[:-2], rows, columns)))


def _eigen(function: str, x: Tensor) -> Eigen:
    x = square_matrices(function, x)
    adapter = adapter_of(x)
    name = name_of(adapter, x)
    if 0 in x.shape and function == "eigh":
        return Eigen(_no_values(x, real_of(name)), positive(x))
    if 0 in x.shape:
        return Eigen(_no_values(x, complex_of(name)), constant(x, 0, x.shape, complex_of(name)))
    require_finite(function, x)
    values, vectors = solved(getattr(adapter.linalg, function), _DIVERGED, [x])
    return Eigen(values, multiply(vectors, conj(_phases(vectors))))


def eigh(x: Tensor, /) -> Eigen:
    """Return the ascending eigenvalues and the eigenvectors of a symmetric or Hermitian matrix."""
    return _eigen("eigh", x)


def eigvalsh(x: Tensor, /) -> Tensor:
    """Return the ascending eigenvalues of a symmetric or Hermitian matrix."""
    x = square_matrices("eigvalsh", x)
    if 0 in x.shape:
        return eigh(x).eigenvalues
    require_finite("eigvalsh", x)
    return solved(adapter_of(x).linalg.eigvalsh, _DIVERGED, [x])


def eig(x: Tensor, /) -> Eigen:
    """Return the complex eigenvalues and eigenvectors of a square matrix."""
    return _eigen("eig", x)


def eigvals(x: Tensor, /) -> Tensor:
    """Return the complex eigenvalues of a square matrix."""
    return eig(x).eigenvalues


def qr(x: Tensor, /, *, mode: str = "reduced") -> QR:
    """Return an orthonormal `Q` and an upper-triangular `R`. `mode` may also be "complete"."""
    one_of("mode", mode, ("reduced", "complete"))
    x = matrices("qr", x)
    if 0 in x.shape:
        *batch, rows, columns = x.shape
        inner = rows if mode == "complete" else min(rows, columns)
        return QR(_basis(x, rows, inner), constant(x, 0, (*batch, inner, columns)))
    return QR(*adapter_of(x).linalg.qr(x, mode))


def svd(x: Tensor, /, *, full_matrices: bool = True) -> SVD:
    """Return `U`, the descending singular values `S`, and `Vh`."""
    x = matrices("svd", x)
    rows, columns = x.shape[-2:]
    rank = min(rows, columns)
    if 0 in x.shape:
        wide, tall = (rows, columns) if full_matrices else (rank, rank)
        return SVD(_basis(x, rows, wide), svdvals(x), _basis(x, tall, columns))
    require_finite("svd", x)
    u, s, vh = solved(adapter_of(x).linalg.svd, _DIVERGED, [x], bool(full_matrices))
    left, last = _phases(u), x.ndim - 1
    right = narrow(left, last, 0, rank)
    if vh.shape[-2] > rank:
        spare = narrow(_phases(adjoint(vh)), last, rank, columns - rank)
        right = concat([right, spare], axis=last)
    return SVD(multiply(u, conj(left)), s, multiply(vh, matrix_transpose(right)))


def svdvals(x: Tensor, /) -> Tensor:
    """Return the singular values, descending."""
    x = matrices("svdvals", x)
    if 0 in x.shape:
        return _no_values(x, real_of(name_of(adapter_of(x), x)))
    require_finite("svdvals", x)
    return solved(adapter_of(x).linalg.svdvals, _DIVERGED, [x])


def _significant(x: Tensor, values: Tensor, rtol: float | Tensor | None) -> Tensor:
    if rtol is None:
        rtol = max(x.shape[-2:]) * finfo(values).eps
    elif is_tensor(rtol):
        rtol = expand_dims(rtol, -1)
    top = narrow(detach(values), values.ndim - 1, 0, 1) if 0 not in values.shape else values
    return greater(values, multiply(top, rtol))


def matrix_rank(x: Tensor, /, *, rtol: float | Tensor | None = None) -> Tensor:
    """Return how many singular values exceed `rtol` times the largest."""
    return reductions.sum(_significant(x, svdvals(detach(x)), rtol), axis=-1)


def pinv(x: Tensor, /, *, rtol: float | Tensor | None = None) -> Tensor:
    """Return the pseudo-inverse, ignoring singular values up to `rtol` times the largest."""
    u, s, vh = svd(x, full_matrices=False)
    kept = _significant(x, s, rtol)
    inverted = where(kept, reciprocal(where(kept, s, 1)), 0)
    return matmul(multiply(adjoint(vh), expand_dims(inverted, -2)), adjoint(u))
