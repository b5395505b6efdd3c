"""Eigenvalues and eigenvectors.

A vector is defined only up to its sign or phase. The public functions make its largest entry real
and positive, so that the frameworks agree. The `*_as_found` ones leave it as LAPACK does.
"""

from __future__ import annotations

from typing import NamedTuple

from compat._dtypes import COMPLEX, complex_of, name_of
from compat._ops.complex_parts import conj, real
from compat._ops.copying import positive
from compat._ops.derivatives import with_rule
from compat._ops.elementwise import add, multiply, subtract
from compat._ops.linalg.checks import DIVERGED, require_finite, solved, square_matrices
from compat._ops.linalg.parts import (
    Several,
    adjoint,
    as_diagonal,
    as_row,
    differences,
    no_values,
    over_pairs,
    phases,
    unused_columns,
)
from compat._ops.linalg.solving import solve
from compat._ops.products import matmul
from compat._ops.promotion import cast, category_of
from compat._ops.shapes import tril
from compat._ops.slicing import diagonal
from compat._registry.dispatch import adapter_of
from compat._registry.overrides import overridable
from compat._typing import Tensor, TensorLike


class Eigen(NamedTuple):
    eigenvalues: Tensor
    eigenvectors: Tensor


def _normalised(values: Tensor, vectors: Tensor) -> Eigen:
    return Eigen(
        values, vectors if 0 in vectors.shape else multiply(vectors, conj(phases(vectors)))
    )


def eigh(x: TensorLike, /) -> Eigen:
    """Return the ascending eigenvalues and the eigenvectors of a symmetric or Hermitian matrix.

    >>> compat.linalg.eigh(compat.asarray([[3.0, 0.0], [0.0, 1.0]])).eigenvalues.tolist()
    [1.0, 3.0]
    """
    return _normalised(*eigh_as_found(x))


@overridable
def eigh_as_found(x: Tensor) -> Several:
    x = square_matrices("eigh", x)
    if 0 in x.shape:
        return no_values(x), positive(x)
    return with_rule(_eigh, _eigh_rule)(x)  # type: ignore[no-any-return]


def _eigh(x: Tensor) -> Several:
    require_finite("eigh", tril(x))
    return tuple(solved(adapter_of(x).linalg.eigh, DIVERGED, [x]))


def _eigh_rule(g: Several, y: Several, x: Tensor) -> Tensor:
    values, vectors = y
    turn = matmul(adjoint(vectors), g[1])
    skew = multiply(subtract(turn, adjoint(turn)), 0.5)
    inner = add(over_pairs(skew, differences(values), unused_columns(g[1])), as_diagonal(g[0]))
    return matmul(matmul(vectors, inner), adjoint(vectors))


@overridable
def eigvalsh(x: TensorLike, /) -> Tensor:
    """Return the ascending eigenvalues of a symmetric or Hermitian matrix."""
    return eigh_as_found(square_matrices("eigvalsh", x))[0]


def eig(x: TensorLike, /) -> Eigen:
    """Return the complex eigenvalues and eigenvectors of a square matrix."""
    return _normalised(*eig_as_found(x))


def eig_as_found(x: Tensor) -> Several:
    x = square_matrices("eig", x)
    adapter = adapter_of(x)
    if 0 in x.shape:
        name = complex_of(name_of(adapter, x))
        return cast(adapter, no_values(x), name), cast(adapter, positive(x), name)
    require_finite("eig", x)
    return with_rule(_eig, _eig_rule)(x)  # type: ignore[no-any-return]


def _eig(x: Tensor) -> Several:
    return tuple(solved(adapter_of(x).linalg.eig, DIVERGED, [x]))


def _eig_rule(g: Several, y: Several, x: Tensor) -> Tensor:
    values, vectors = y
    turn = matmul(adjoint(vectors), g[1])
    stretch = multiply(matmul(adjoint(vectors), vectors), as_row(real(diagonal(turn))))
    inner = over_pairs(subtract(turn, stretch), differences(conj(values)), unused_columns(g[1]))
    result = solve(adjoint(vectors), matmul(add(inner, as_diagonal(g[0])), adjoint(vectors)))
    return result if category_of(x) == COMPLEX else real(result)


def eigvals(x: TensorLike, /) -> Tensor:
    """Return the complex eigenvalues of a square matrix."""
    return eig_as_found(x)[0]
