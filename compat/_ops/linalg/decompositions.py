"""QR, and Householder reflections."""

from __future__ import annotations

from typing import Literal, NamedTuple

from compat._errors import GradError
from compat._ops import reductions
from compat._ops.checks import one_of
from compat._ops.complex_parts import conj, real
from compat._ops.copying import positive
from compat._ops.creation import positions
from compat._ops.derivatives import with_rule
from compat._ops.elementwise import add, copysign, divide, equal, multiply, negative, subtract
from compat._ops.linalg.checks import matrices
from compat._ops.linalg.norms import vector_norm
from compat._ops.linalg.parts import (
    Several,
    adjoint,
    as_scalars,
    columns_of,
    identities,
    mirrored,
    rows_of,
)
from compat._ops.linalg.triangular import over_adjoint
from compat._ops.products import matmul
from compat._ops.promotion import constant
from compat._ops.selection import where
from compat._ops.shapes import concat, expand_dims, tril
from compat._ops.slicing import select
from compat._registry.dispatch import adapter_of
from compat._registry.overrides import overridable
from compat._typing import Tensor, TensorLike


class QR(NamedTuple):
    Q: Tensor
    R: Tensor


@overridable
def qr(x: TensorLike, /, *, mode: Literal["reduced", "complete"] = "reduced") -> QR:
    """Return an orthonormal `Q` and an upper-triangular `R`. With "complete", `Q` is square."""
    one_of("mode", mode, ("reduced", "complete"))
    x = matrices("qr", x)
    if 0 in x.shape:
        rows, columns = x.shape[-2:]
        inner = rows if mode == "complete" else min(rows, columns)
        return QR(identities(x, rows, inner), identities(x, inner, columns))
    return QR(*with_rule(adapter_of(x).linalg.qr, _qr_rule)(x, mode))


def _qr_rule(g: Several, y: Several, x: Tensor, mode: str) -> Tensor:
    (q, r), (gq, gr) = y, g
    rows, columns = x.shape[-2:]
    if rows > columns and mode == "complete":
        raise GradError(
            "qr of a tall matrix has no derivative with mode='complete'. Use 'reduced'."
        )
    if rows < columns:
        # The columns past the square part are that part's Q times the rest of R.
        g_rest, rest = [columns_of(m, rows, columns) for m in (gr, x)]
        gr, r, square = [columns_of(m, 0, rows) for m in (gr, r, x)]
        by_square = _qr_rule((add(gq, matmul(rest, adjoint(g_rest))), gr), (q, r), square, mode)
        return concat([by_square, matmul(q, g_rest)], axis=-1)
    inner = mirrored(subtract(matmul(r, adjoint(gr)), matmul(adjoint(gq), q)))
    return over_adjoint(add(gq, matmul(q, inner)), r, True)


def reflected(packed: Tensor, factors: Tensor, x: Tensor, backwards: bool = True) -> Tensor:
    """Apply to `x` the reflections `I - factor * v * adjoint(v)`, by default the last one first.

    Each `v` is a column of `packed` below the diagonal, with a 1 on it, as LAPACK stores them.
    """
    vectors = add(tril(packed, k=-1), identities(packed, *packed.shape[-2:]))
    for i in range(factors.shape[-1])[:: -1 if backwards else 1]:
        v, factor = columns_of(vectors, i, i + 1), as_scalars(select(factors, factors.ndim - 1, i))
        x = subtract(x, multiply(multiply(v, factor), matmul(adjoint(v), x)))
    return x


def reflections(x: Tensor) -> tuple[Tensor, Tensor]:
    """Return the `packed` matrices and the `factors` for `reflected` that bring `x` to its R."""
    rows, columns = x.shape[-2:]
    down, across = expand_dims(positions(x, rows), 1), positions(x, columns)
    factors = [constant(x, 0, (*x.shape[:-2], 0))]
    for i in range(0 if 0 in x.shape[-2:] else min(rows, columns)):
        column = columns_of(x, i, i + 1)
        head, tail = rows_of(column, i, i + 1), where(down > i, column, 0)
        length = vector_norm(rows_of(column, i, rows), axis=-2, keepdims=True)
        done = ~reductions.any(tail, axis=-2, keepdims=True) & equal(head, real(head))
        # The image lies opposite the head, so that their difference cannot cancel.
        image = where(done, head, negative(copysign(length, real(head))))
        factor = where(done, 0, divide(subtract(image, head), image))
        v = where(down > i, where(done, 0, divide(tail, subtract(head, image))), equal(down, i))
        turned = subtract(x, multiply(multiply(v, conj(factor)), matmul(adjoint(v), x)))
        stored = where(down > i, v, where(down < i, column, image))
        x = where(across > i, turned, where(across < i, x, stored))
        factors.append(select(factor, x.ndim - 1, 0))
    return positive(x), concat(factors, axis=-1)
