"""The derivatives of matrix functions, for real and complex matrices."""

from __future__ import annotations

from collections.abc import Sequence

from compat._dtypes import COMPLEX
from compat._errors import GradError
from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.complex_parts import conj, imag, real
from compat._ops.creation import identity_like
from compat._ops.elementwise import abs, add, divide, multiply, subtract
from compat._ops.linalg.basics import diagonal
from compat._ops.linalg.decompositions import svd
from compat._ops.linalg.solving import adjoint, det, inv, solve
from compat._ops.products import matmul
from compat._ops.promotion import category_of
from compat._ops.selection import where
from compat._ops.shapes import concat, expand_dims, narrow, tril
from compat._registry.dispatch import adapter_of
from compat._typing import Tensor

Pair = Sequence[Tensor]


def _row(values: Tensor) -> Tensor:
    return expand_dims(values, -2)


def _scalars(values: Tensor) -> Tensor:
    return expand_dims(values, (-2, -1))


def _as_diagonal(values: Tensor) -> Tensor:
    return multiply(identity_like(values), _row(values))


def _over_gaps(numerators: Tensor, values: Tensor) -> Tensor:
    """Divide entry (i, j) by `values[j] - values[i]`. The diagonal, and any 0, gives 0."""
    gaps = subtract(_row(values), expand_dims(values, -1))
    # Equal values do no harm as long as the result does not depend on their vectors.
    unused = (real(identity_like(values)) > 0) | (
        (abs(detach(gaps)) <= 0) & (abs(detach(numerators)) <= 0)
    )
    return where(unused, 0, divide(numerators, where(unused, 1, gaps)))


def inv_rule(g: Tensor, y: Tensor, x: Tensor) -> Tensor:
    return -matmul(matmul(adjoint(y), g), adjoint(y))


def solve_rule(g: Tensor, y: Tensor, a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    by_b = solve(adjoint(a), g)
    return -matmul(by_b, adjoint(y)), by_b


def det_rule(g: Tensor, y: Tensor, x: Tensor) -> Tensor:
    try:
        return multiply(_scalars(g * conj(y)), adjoint(inv(x)))
    except ValueError:
        if adapter_of(x).grad.is_enabled():
            raise GradError(
                "the determinant of a singular matrix has no second derivative here"
            ) from None
    # The adjugate, which exists for a singular matrix too.
    u, s, vh = svd(x)
    others = reductions.prod(where(identity_like(s) > 0, 1, _row(s)), axis=-1)
    return multiply(_scalars(g * conj(det(u) * det(vh))), matmul(multiply(u, _row(others)), vh))


def slogdet_rule(g: Pair, y: Pair, x: Tensor) -> Tensor:
    factor = g[1]
    if category_of(x) == COMPLEX:
        factor = add(factor, multiply(imag(g[0] * conj(y[0])), 1j))
    try:
        return multiply(_scalars(factor), adjoint(inv(x)))
    except ValueError:
        raise GradError("the log-determinant of a singular matrix has no derivative") from None


def _mirrored(x: Tensor) -> Tensor:
    """Return the Hermitian matrix with the lower triangle of `x`."""
    below = tril(x, k=-1)
    return add(below + adjoint(below), _as_diagonal(real(diagonal(x))))


def cholesky_rule(g: Tensor, y: Tensor, x: Tensor) -> Tensor:
    inverse = inv(y)
    return matmul(matmul(adjoint(inverse), _mirrored(matmul(adjoint(y), g)) * 0.5), inverse)


def eigh_rule(g: Pair, y: Pair, x: Tensor) -> Tensor:
    values, vectors = y
    turn = matmul(adjoint(vectors), g[1])
    inner = add(_over_gaps((turn - adjoint(turn)) * 0.5, values), _as_diagonal(g[0]))
    return matmul(matmul(vectors, inner), adjoint(vectors))


def eig_rule(g: Pair, y: Pair, x: Tensor) -> Tensor:
    values, vectors = y
    turn = matmul(adjoint(vectors), g[1])
    turn = turn - multiply(matmul(adjoint(vectors), vectors), _row(real(diagonal(turn))))
    inner = _over_gaps(turn, conj(values)) + _as_diagonal(g[0])
    return solve(adjoint(vectors), matmul(inner, adjoint(vectors)))


def svd_rule(g: Pair, y: Pair, x: Tensor, full_matrices: bool) -> Tensor:
    """As in torch, the vectors that only `full_matrices` adds pass on no gradient."""
    rank, last = y[1].shape[-1], x.ndim - 1
    (u, gu), (v, gv) = [
        [narrow(m, last, 0, rank) for m in pair]
        for pair in ((y[0], g[0]), (adjoint(y[2]), adjoint(g[2])))
    ]
    s = y[1]
    left, right = matmul(adjoint(u), gu), matmul(adjoint(v), gv)
    mixed = multiply(left - adjoint(left), _row(s)) + multiply(
        right - adjoint(right), expand_dims(s, -1)
    )
    inner = add(_over_gaps(mixed, s * s), _as_diagonal(g[1]))
    safe = where(s > 0, s, 1)
    if category_of(x) == COMPLEX:
        inner = inner + _as_diagonal(multiply(divide(imag(diagonal(left)), safe), 1j))
    result = matmul(u, inner)
    if x.shape[-2] > rank:
        result = result + divide(gu - matmul(u, left), _row(safe))
    result = matmul(result, adjoint(v))
    if x.shape[-1] > rank:
        result = result + matmul(u, adjoint(divide(gv - matmul(v, right), _row(safe))))
    return result


def qr_rule(g: Pair, y: Pair, x: Tensor, mode: str) -> Tensor:
    (q, r), (gq, gr) = y, g
    (rows, columns), last = x.shape[-2:], x.ndim - 1
    if rows > columns and mode == "complete":
        raise GradError(
            "qr of a tall matrix has no derivative with mode='complete'. Use 'reduced'."
        )
    if rows < columns:
        # The columns past the square part are that part's Q times the rest of R.
        g_rest, rest = (narrow(m, last, rows, columns - rows) for m in (gr, x))
        gr, r, square = (narrow(m, last, 0, rows) for m in (gr, r, x))
        by_square = qr_rule((gq + matmul(rest, adjoint(g_rest)), gr), (q, r), square, mode)
        return concat([by_square, matmul(q, g_rest)], axis=last)
    turned = gq + matmul(q, _mirrored(matmul(r, adjoint(gr)) - matmul(adjoint(gq), q)))
    return adjoint(solve(r, adjoint(turned)))
