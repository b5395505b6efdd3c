"""The top-level spellings of linear algebra, most of them older than `torch.linalg`."""

from __future__ import annotations

import math
from typing import Any

from compat._dtypes import COMPLEX
from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.complex_parts import conj
from compat._ops.copying import positive
from compat._ops.creation import identity_like
from compat._ops.derivatives import with_rule
from compat._ops.elementwise import add, log, negative, subtract
from compat._ops.linalg.checks import LinAlgError, matrices, square_matrices, systems
from compat._ops.linalg.decompositions import reflected, reflections
from compat._ops.linalg.parts import adjoint
from compat._ops.linalg.triangular import solve_triangular
from compat._ops.products import matmul
from compat._ops.promotion import category_of, constant
from compat._ops.random import normal
from compat._ops.reductions.lines import tied_to
from compat._ops.selection import where
from compat._ops.shapes import broadcast_to, flip, matrix_transpose
from compat._ops.slicing import diagonal, narrow
from compat._registry.dispatch import adapter_of
from compat._typing import Tensor
from compat.torch import linalg
from compat.torch._operands import inexact, require_one_dtype
from compat.torch._table import export, returns
from compat.torch.linalg._decompositions import permutation, triangles
from compat.torch.linalg._solving import require_pivots

_GeQRF = returns("geqrf", "a tau")
_LUUnpack = returns("lu_unpack", "P L U")
_QR = returns("qr", "Q R")
_SlogDet = returns("slogdet", "sign logabsdet")
_SVD = returns("svd", "U S V")
_TriangularSolve = returns("triangular_solve", "solution cloned_coefficient")


@export()
def inverse(input: Tensor) -> Tensor:
    """Return `linalg.inv`."""
    return linalg.inv(input)


@export()
def pinverse(input: Tensor, rcond: float = 1e-15) -> Tensor:
    """Return `linalg.pinv`, with a smaller default tolerance."""
    return linalg.pinv(input, rcond)


@export()
def det(input: Tensor) -> Tensor:
    """Return `linalg.det`."""
    return linalg.det(input)


@export()
def slogdet(input: Tensor) -> Any:
    """Return `linalg.slogdet`."""
    return _SlogDet(*linalg.slogdet(input))


@export()
def logdet(input: Tensor) -> Tensor:
    """Return the logarithm of the determinant: NaN if that is negative."""
    sign, size = linalg.slogdet(input)
    return (
        add(log(sign), size) if category_of(input) == COMPLEX else where(sign < 0, math.nan, size)
    )


@export()
def matrix_power(input: Tensor, n: int) -> Tensor:
    """Return `linalg.matrix_power`."""
    return linalg.matrix_power(input, n)


@export()
def matrix_exp(input: Tensor) -> Tensor:
    """Return `linalg.matrix_exp`."""
    return linalg.matrix_exp(input)


@export()
def cholesky(input: Tensor, upper: bool = False) -> Tensor:
    """Return `linalg.cholesky`."""
    return linalg.cholesky(input, upper=upper)


@export()
def cholesky_solve(input: Tensor, input2: Tensor, upper: bool = False) -> Tensor:
    """Solve for the right-hand side `input`, with the matrix whose Cholesky factor is `input2`."""
    require_one_dtype("cholesky_solve", inexact("cholesky_solve", input2), input)
    lower, b = systems("cholesky_solve", adjoint(input2) if upper else input2, input)
    if 0 in b.shape:
        return _cholesky_solve(b, lower)
    return with_rule(_cholesky_solve, _cholesky_solve_rule)(b, lower)


def _cholesky_solve(b: Tensor, lower: Tensor) -> Tensor:
    return solve_triangular(adjoint(lower), solve_triangular(lower, b, False), True)


def _cholesky_solve_rule(g: Tensor, y: Tensor, b: Tensor, lower: Tensor) -> tuple[Tensor, Tensor]:
    """As in torch, the triangle of the factor that is not read gets a gradient too."""
    by_b = cholesky_solve(g, lower)
    outer = matmul(by_b, adjoint(y))
    return by_b, negative(matmul(add(outer, adjoint(outer)), lower))


@export()
def cholesky_inverse(input: Tensor, upper: bool = False) -> Tensor:
    """Return the inverse of the matrix whose Cholesky factor is `input`."""
    factor = square_matrices("cholesky_inverse", input)
    if adapter_of(factor).dtypes.is_readable(factor) and not reductions.all(diagonal(factor)):
        raise LinAlgError("a Cholesky factor with a zero on its diagonal has no inverse")
    return cholesky_solve(identity_like(factor), input, upper)


@export()
def triangular_solve(
    input: Tensor,
    A: Tensor,
    upper: bool = True,
    transpose: bool = False,
    unitriangular: bool = False,
) -> Any:
    """Solve for the right-hand side `input` with one triangle of `A`, and copy `A` too."""
    a = matrix_transpose(A) if transpose else A
    solution = linalg.solve_triangular(
        a, input, upper=bool(upper) != bool(transpose), unitriangular=unitriangular
    )
    copy = tied_to(broadcast_to(A, (*solution.shape[:-2], *A.shape[-2:])), [input])
    return _TriangularSolve(solution, copy)


@export()
def qr(input: Tensor, some: bool = True) -> Any:
    """Return `linalg.qr`: reduced if `some`, and otherwise complete."""
    return _QR(*linalg.qr(input, "reduced" if some else "complete"))


@export()
def geqrf(input: Tensor) -> Any:
    """Return R with the reflections that make Q below it, and their factors. It has no gradient."""
    return _GeQRF(*reflections(detach(matrices("geqrf", inexact("geqrf", input)))))


@export()
def orgqr(input: Tensor, input2: Tensor) -> Tensor:
    """Return `linalg.householder_product`."""
    return linalg.householder_product(input, input2)


@export()
def ormqr(
    input: Tensor, input2: Tensor, input3: Tensor, left: bool = True, transpose: bool = False
) -> Tensor:
    """Multiply `input3` by the reflections in `input` and `input2`, or by their adjoint."""
    require_one_dtype("ormqr", inexact("ormqr", input), input2, input3)
    packed, other = matrices("ormqr", input), matrices("ormqr", input3)
    other = other if left else adjoint(other)
    batch = tuple(packed.shape[:-2])
    fits = tuple(other.shape[:-1]) == tuple(packed.shape[:-1]) and input2.ndim == packed.ndim - 1
    if not fits or tuple(input2.shape[:-1]) != batch or input2.shape[-1] != min(packed.shape[-2:]):
        shapes = ", ".join([str(tuple(x.shape)) for x in (input, input2, input3)])
        raise ValueError(f"the shapes {shapes} do not fit a product with reflections")
    forwards = bool(left) == bool(transpose)
    result = reflected(packed, conj(input2) if forwards else input2, positive(other), not forwards)
    return result if left else adjoint(result)


@export()
def svd(input: Tensor, some: bool = True, compute_uv: bool = True) -> Any:
    """Return `U`, `S` and `V`, the adjoint of what `linalg.svd` gives: reduced if `some`."""
    if compute_uv:
        u, s, vh = linalg.svd(input, not some)
        return _SVD(u, s, adjoint(vh))
    s = linalg.svdvals(input)
    u, v = [constant(input, 0, (*input.shape[:-2], size, size)) for size in input.shape[-2:]]
    return _SVD(u, s, v)


@export()
def svd_lowrank(
    A: Tensor, q: int | None = 6, niter: int | None = 2, M: Tensor = None
) -> tuple[Tensor, Tensor, Tensor]:
    """Return `U`, `S` and `V` of rank `q` for `A - M`, by Halko's randomised subspace iteration."""
    x = matrices("svd_lowrank", A if M is None else subtract(A, M))
    if x.shape[-2] < x.shape[-1]:
        return svd_lowrank(adjoint(x), q, niter)[::-1]
    sketch = normal(constant(x, 0, (x.shape[-1], 6 if q is None else q)), 0.0, 1.0, None)
    basis = linalg.qr(matmul(x, sketch)).Q
    for _ in range(2 if niter is None else niter):
        basis = linalg.qr(matmul(x, linalg.qr(matmul(adjoint(x), basis)).Q)).Q
    u, s, v = svd(matmul(adjoint(basis), x))
    return matmul(basis, u), s, v


@export()
def pca_lowrank(
    A: Tensor, q: int | None = None, center: bool = True, niter: int = 2
) -> tuple[Tensor, Tensor, Tensor]:
    """Return `svd_lowrank` of observations in rows, by default less their mean."""
    x = matrices("pca_lowrank", A)
    most = min(x.shape[-2:])
    if niter < 0 or (q is not None and not 0 <= q <= most):
        raise ValueError(f"q must be from 0 to {most}, and niter cannot be negative")
    mean = reductions.mean(x, axis=-2, keepdims=True) if center else None
    return svd_lowrank(x, min(6, most) if q is None else q, niter, mean)


@export()
def lu(A: Tensor, pivot: bool = True, get_infos: bool = False) -> tuple[Tensor, ...]:
    """Return `linalg.lu_factor_ex`, without its last result unless `get_infos`."""
    return tuple(linalg.lu_factor_ex(A, pivot=pivot))[: 3 if get_infos else 2]


@export()
def lu_solve(input: Tensor, LU_data: Tensor, LU_pivots: Tensor) -> Tensor:
    """Return `linalg.lu_solve`, for the right-hand side `input`."""
    return linalg.lu_solve(LU_data, LU_pivots, input)


@export()
def lu_unpack(
    LU_data: Tensor, LU_pivots: Tensor, unpack_data: bool = True, unpack_pivots: bool = True
) -> Any:
    """Return the `P`, `L` and `U` in what `lu_factor` gives. Those not asked for are empty."""
    p, lower, upper = [constant(LU_data, 0, (0,)) for _ in range(3)]
    if unpack_pivots:
        require_pivots(LU_data, LU_pivots)
        p = permutation(LU_data, LU_pivots)
    if unpack_data:
        lower, upper = triangles(matrices("lu_unpack", LU_data))
    return _LUUnpack(p, lower, upper)


@export()
def vander(x: Tensor, N: int | None = None, increasing: bool = False) -> Tensor:
    """Return `N` powers of each value of the 1-d `x` in a row, by default the highest first."""
    if x.ndim != 1 or (N is not None and N < 0):
        raise ValueError(f"vander takes one axis and a count from 0, not {tuple(x.shape)} and {N}")
    count = x.shape[0] if N is None else N
    powers = narrow(linalg.vander(x, N=max(count, 2)), 1, 0, count)
    return powers if increasing else flip(powers, axis=1)
