"""Inverses and linear systems."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal

from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.checks import one_of
from compat._ops.complex_parts import conj, real
from compat._ops.creation import identity_like
from compat._ops.datatypes import finfo
from compat._ops.elementwise import multiply, subtract
from compat._ops.indexing import as_indices, require_in_range
from compat._ops.linalg import parts, singular, solving, triangular
from compat._ops.linalg.checks import LinAlgError, matrices, require_square, square_matrices
from compat._ops.linalg.singular import Tolerance
from compat._ops.products import matmul
from compat._ops.promotion import constant, holds_any
from compat._ops.shapes import (
    broadcast_to,
    expand_dims,
    moveaxis,
    require_matrices,
    reshape,
    squeeze,
)
from compat._registry.dispatch import adapter_of
from compat._typing import Tensor
from compat.torch._operands import inexact, require_one_dtype
from compat.torch._table import returns, spelled
from compat.torch.linalg._decompositions import no_failures

_InvEx = returns("linalg_inv_ex", "inverse info")
_SolveEx = returns("linalg_solve_ex", "result info")
_LstSq = returns("linalg_lstsq", "solution residuals rank singular_values")


@spelled
def inv(A: Tensor) -> Tensor:
    """Return the inverse. A singular matrix is a `LinAlgError`."""
    return solving.inv(inexact("inv", A))


@spelled
def inv_ex(A: Tensor, *, check_errors: bool = False) -> Any:
    """Return `inv`, and for a singular matrix the place of its first zero pivot, or else 0."""
    try:
        return _InvEx(inv(A), no_failures(A))
    except LinAlgError:
        if check_errors:
            raise
    return _InvEx(*solving.solve_or_flag(A, identity_like(A)))


def _holds_vectors(a: Tensor, b: Tensor) -> bool:
    return bool(b.ndim == 1 or tuple(b.shape) == tuple(a.shape[:-1]))


def _solved(solver: Callable[[Tensor, Tensor], Tensor], a: Tensor, b: Tensor, left: bool) -> Tensor:
    require_one_dtype("solve", inexact("solve", a), b)
    require_square("solve", a)
    if not _holds_vectors(a, b):
        return solver(a, b) if left else parts.adjoint(solver(parts.adjoint(a), parts.adjoint(b)))
    if not left:
        raise ValueError("with left=False, solve takes matrices. Use B.unsqueeze(-2) for vectors.")
    return squeeze(solver(a, expand_dims(b, -1)), -1)


@spelled
def solve(A: Tensor, B: Tensor, *, left: bool = True) -> Tensor:
    """Return `X` such that `A @ X == B`, or `X @ A == B`. `B` may be a batch of vectors."""
    return _solved(solving.solve, A, B, left)


@spelled
def solve_ex(A: Tensor, B: Tensor, *, left: bool = True, check_errors: bool = False) -> Any:
    """Return `solve`, and for a singular matrix the place of its first zero pivot, or else 0."""
    try:
        return _SolveEx(solve(A, B, left=left), no_failures(A))
    except LinAlgError:
        if check_errors:
            raise
    result = _solved(lambda a, b: solving.solve_or_flag(a, b)[0], A, B, left)
    return _SolveEx(result, triangular.first_zero_pivot(triangular.lu_factor(detach(A))[0]))


@spelled
def solve_triangular(
    input: Tensor, B: Tensor, *, upper: bool, left: bool = True, unitriangular: bool = False
) -> Tensor:
    """Solve with one triangle of `input`. `unitriangular` takes its diagonal as ones."""
    require_one_dtype("solve_triangular", inexact("solve_triangular", input), B)
    if left:
        return triangular.solve_triangular(input, B, upper, unitriangular)
    return parts.adjoint(
        triangular.solve_triangular(
            parts.adjoint(input), parts.adjoint(B), not upper, unitriangular
        )
    )


def require_pivots(factors: Tensor, pivots: Tensor) -> None:
    require_matrices("an LU factorisation", factors)
    shape = (*factors.shape[:-2], min(factors.shape[-2:]))
    if tuple(pivots.shape) != shape:
        raise ValueError(f"these factors have pivots of shape {shape}, not {tuple(pivots.shape)}")
    require_in_range(as_indices(adapter_of(factors), "pivots", pivots), 1, factors.shape[-2] + 1)


@spelled
def lu_solve(
    LU: Tensor, pivots: Tensor, B: Tensor, *, left: bool = True, adjoint: bool = False
) -> Tensor:
    """Solve with the matrix that `lu_factor` took, or with its adjoint."""
    require_one_dtype("lu_solve", inexact("lu_solve", LU), B)
    require_pivots(LU, pivots)
    if left:
        return triangular.lu_solve(LU, pivots, B, adjoint)
    return parts.adjoint(triangular.lu_solve(LU, pivots, parts.adjoint(B), not adjoint))


@spelled
def pinv(
    input: Tensor,
    rcond: Tolerance = None,
    hermitian: bool = False,
    *,
    atol: Tolerance = None,
    rtol: Tolerance = None,
) -> Tensor:
    """Return the pseudo-inverse, less singular values up to `atol` or `rtol` times the first."""
    x = (square_matrices if hermitian else matrices)("pinv", inexact("pinv", input))
    return singular.pseudo_inverse(x, atol, rtol if rcond is None else rcond, bool(hermitian))


@spelled
def lstsq(
    input: Tensor,
    b: Tensor,
    rcond: float | None = None,
    *,
    driver: Literal["gels", "gelsy", "gelsd", "gelss"] | None = None,
) -> Any:
    """Return the least-squares solution of least norm, and what else `driver` gives in torch.

    Whichever is named, the solution comes from a singular value decomposition.
    """
    one_of("driver", driver, (None, "gels", "gelsy", "gelsd", "gelss"))
    require_one_dtype("lstsq", inexact("lstsq", input), b)
    a = matrices("lstsq", input)
    if a.ndim - b.ndim not in (0, 1):
        raise ValueError(
            f"lstsq takes b with the axes of {tuple(a.shape)} or one fewer, not {tuple(b.shape)}"
        )
    targets = expand_dims(b, -1) if _holds_vectors(a, b) else b
    if rcond is not None and rcond < 0:
        rcond = finfo(a).eps
    rcond = 0.0 if driver == "gels" else rcond
    solution = matmul(singular.pseudo_inverse(a, None, rcond, False), targets)
    batched = broadcast_to(detach(a), (*solution.shape[:-2], *a.shape[-2:]))
    values = singular.svdvals(batched)
    rank = reductions.sum(singular.significant(a, values, None, rcond), axis=-1)
    rows, columns = a.shape[-2:]
    residuals = constant(values, 0, (0,))
    if driver not in (None, "gelsy") and rows > columns and not holds_any(rank < columns):
        errors = subtract(matmul(a, solution), targets)
        residuals = reductions.sum(real(multiply(conj(errors), errors)), axis=-2)
    return _LstSq(
        solution if targets is b else squeeze(solution, -1),
        residuals,
        constant(rank, 0, (0,)) if driver == "gels" else rank,
        values if driver in ("gelsd", "gelss") else constant(values, 0, (0,)),
    )


def _as_square(function: str, x: Tensor, leading: int) -> Tensor:
    rows, columns = math.prod(x.shape[:leading]), math.prod(x.shape[leading:])
    if rows != columns:
        raise ValueError(
            f"{function} needs as many elements in the first {leading} axes of {tuple(x.shape)} "
            "as in the rest"
        )
    return reshape(x, (rows, columns))


@spelled
def tensorinv(input: Tensor, ind: int = 2) -> Tensor:
    """Return the inverse for `tensordot` over `ind` axes."""
    if ind < 1:
        raise ValueError(f"ind must be positive, not {ind}")
    inverse = inv(_as_square("tensorinv", input, ind))
    return reshape(inverse, (*input.shape[ind:], *input.shape[:ind]))


@spelled
def tensorsolve(input: Tensor, other: Tensor, dims: Sequence[int] | None = None) -> Tensor:
    """Return `x` such that `tensordot(input, x, x.ndim) == other`. `dims` first move to the end."""
    a = input if dims is None else moveaxis(input, dims, range(-len(dims), 0))
    solution = solve(_as_square("tensorsolve", a, other.ndim), reshape(other, (-1,)))
    return reshape(solution, a.shape[other.ndim :])
