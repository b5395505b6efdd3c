"""Triangular systems, and the two factorisations that lead to them: LU and Cholesky."""

from __future__ import annotations

from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.copying import positive
from compat._ops.creation import identity_like, positions
from compat._ops.datatypes import astype
from compat._ops.derivatives import with_rule
from compat._ops.elementwise import add, equal, isnan, multiply, negative, subtract
from compat._ops.indexing import take_along_axis
from compat._ops.linalg.checks import LinAlgError, matrices, solved, square_matrices, systems
from compat._ops.linalg.parts import adjoint, columns_of, rows_of
from compat._ops.products import matmul
from compat._ops.promotion import constant, holds_any
from compat._ops.reductions.lines import tied_to
from compat._ops.selection import where
from compat._ops.shapes import broadcast_to, concat, expand_dims, reshape, tril, triu
from compat._ops.slicing import diagonal, select
from compat._ops.sorting import argsort
from compat._registry.dispatch import adapter_of
from compat._registry.overrides import overridable
from compat._typing import Tensor, TensorLike

INDEFINITE = "the matrix is not positive-definite. Adding a little to its diagonal may help."


def solve_triangular(a: Tensor, b: Tensor, upper: bool, unit: bool = False) -> Tensor:
    """Return `x` such that `a @ x == b`, from one triangle. `unit` takes its diagonal as 1."""
    a, b = systems("solve_triangular", a, b)
    if 0 in b.shape:
        return tied_to(constant(b, 0, b.shape), [a, b])
    kernel = adapter_of(a).linalg.solve_triangular
    return with_rule(kernel, _solve_triangular_rule)(a, b, bool(upper), bool(unit))


def _solve_triangular_rule(
    g: Tensor, y: Tensor, a: Tensor, b: Tensor, upper: bool, unit: bool
) -> tuple[Tensor, Tensor]:
    by_b = solve_triangular(adjoint(a), g, not upper, unit)
    by_a = negative(matmul(by_b, adjoint(y)))
    return triu(by_a, k=int(unit)) if upper else tril(by_a, k=-int(unit)), by_b


def over_adjoint(b: Tensor, a: Tensor, upper: bool) -> Tensor:
    """Return `b @ inv(adjoint(a))` for a triangular `a`."""
    return adjoint(solve_triangular(a, adjoint(b), upper))


@overridable
def cholesky(x: TensorLike, /, *, upper: bool = False) -> Tensor:
    """Return the Cholesky factor of a positive-definite matrix, of which the lower half is read.

    >>> compat.linalg.cholesky(compat.asarray([[4.0, 2.0], [2.0, 10.0]])).tolist()
    [[2.0, 0.0], [1.0, 3.0]]
    """
    x = square_matrices("cholesky", x)
    lower = positive(x) if 0 in x.shape else with_rule(_cholesky, _cholesky_rule)(x)
    return adjoint(lower) if upper else lower


def _cholesky(x: Tensor) -> Tensor:
    adapter = adapter_of(x)
    lower = solved(adapter.linalg.cholesky, INDEFINITE, [x])
    if adapter.dtypes.is_readable(x) and holds_any(isnan(diagonal(lower))):
        raise LinAlgError(INDEFINITE)
    return lower


def _cholesky_rule(g: Tensor, y: Tensor, x: Tensor) -> Tensor:
    turn = matmul(adjoint(y), g)
    inner = multiply(add(tril(turn), adjoint(tril(turn, k=-1))), 0.5)
    return over_adjoint(solve_triangular(adjoint(y), inner, True), adjoint(y), True)


def lu_factor(x: Tensor) -> tuple[Tensor, Tensor]:
    """Return L and U in one matrix, and LAPACK's row swaps, as int32 counted from 1."""
    x = matrices("lu_factor", x)
    if 0 in x.shape:
        return positive(x), constant(x, 0, (*x.shape[:-2], min(x.shape[-2:])), "int32")
    factors, pivots = adapter_of(x).linalg.lu(detach(x))
    return with_rule(lambda x, found, swaps: positive(found), _lu_rule)(x, factors, pivots), pivots


def first_zero_pivot(factors: Tensor) -> Tensor:
    """Return LAPACK's `info`: the place of the first zero on the diagonal from 1, or else 0."""
    if 0 in factors.shape:
        return constant(factors, 0, factors.shape[:-2], "int32")
    zeros = equal(diagonal(detach(factors)), 0)
    first = add(reductions.argmax(zeros, axis=-1), 1)
    return astype(where(reductions.any(zeros, axis=-1), first, 0), "int32")


def row_order(pivots: Tensor, rows: int) -> Tensor:
    """Return the order that the swaps `pivots` leave the rows in, composing them pairwise."""
    batch, count = pivots.shape[:-1], pivots.shape[-1]
    places = positions(pivots, rows)
    if 0 in pivots.shape:
        return broadcast_to(places, (*batch, rows))
    own = expand_dims(positions(pivots, count), 1)
    other = reshape(subtract(astype(pivots, "int64"), 1), (-1, count, 1))
    orders = where(equal(places, own), other, where(equal(places, other), own, places))
    while count > 1:
        half = count // 2
        pairs = reshape(rows_of(orders, 0, 2 * half), (-1, half, 2, rows))
        composed = take_along_axis(select(pairs, 2, 0), select(pairs, 2, 1))
        orders = (
            concat([composed, rows_of(orders, count - 1, count)], axis=1) if count % 2 else composed
        )
        count -= half
    return reshape(orders, (*batch, rows))


def _reordered(x: Tensor, order: Tensor) -> Tensor:
    order = reshape(order, (*[1] * (x.ndim - 1 - order.ndim), *order.shape, 1))
    return take_along_axis(x, order, axis=-2)


def lu_solve(factors: Tensor, pivots: Tensor, b: Tensor, transposed: bool = False) -> Tensor:
    """Solve with the matrix that `lu_factor` took, or with its adjoint. It may be singular."""
    factors, b = systems("lu_solve", factors, b)
    order = row_order(pivots, factors.shape[-1])
    if not transposed:
        partial = solve_triangular(factors, _reordered(b, order), False, True)
        return solve_triangular(factors, partial, True)
    partial = solve_triangular(adjoint(factors), b, False)
    return _reordered(solve_triangular(adjoint(factors), partial, True, True), argsort(order))


def _lu_rule(g: Tensor, y: Tensor, x: Tensor, found: Tensor, pivots: Tensor) -> Tensor:
    rows, columns = x.shape[-2:]
    rank = min(rows, columns)
    square, g_square = [columns_of(rows_of(m, 0, rank), 0, rank) for m in (y, g)]
    lower, upper = add(tril(square, k=-1), identity_like(square)), triu(square)
    # What lies past the square part is the rest of x, divided by one of that part's factors.
    if columns > rank:
        by_rest = solve_triangular(adjoint(lower), columns_of(g, rank, columns), True)
        spill = tril(matmul(by_rest, adjoint(columns_of(y, rank, columns))), k=-1)
        g_square = subtract(g_square, spill)
    elif rows > rank:
        by_rest = over_adjoint(rows_of(g, rank, rows), upper, True)
        g_square = subtract(g_square, triu(matmul(adjoint(rows_of(y, rank, rows)), by_rest)))
    inner = add(
        tril(matmul(adjoint(lower), tril(g_square, k=-1)), k=-1),
        triu(matmul(triu(g_square), adjoint(upper))),
    )
    result = over_adjoint(solve_triangular(adjoint(lower), inner, True), upper, True)
    if rows != columns:
        result = concat([result, by_rest], axis=-1 if columns > rank else -2)
    return _reordered(result, argsort(row_order(pivots, rows)))
