"""Small pieces of matrix algebra, for decompositions and their derivatives."""

from __future__ import annotations

from collections.abc import Sequence

from compat._dtypes import name_of, real_of
from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.complex_parts import conj, real
from compat._ops.creation import positions
from compat._ops.elementwise import (
    abs,
    add,
    divide,
    equal,
    greater_equal,
    multiply,
    sign,
    subtract,
)
from compat._ops.indexing import take_along_axis
from compat._ops.promotion import cast, constant
from compat._ops.reductions.lines import tied_to
from compat._ops.selection import where
from compat._ops.shapes import broadcast_to, expand_dims, matrix_transpose, narrow, tril
from compat._ops.slicing import diagonal
from compat._registry.dispatch import adapter_of
from compat._typing import Tensor

Several = Sequence[Tensor]


def adjoint(x: Tensor) -> Tensor:
    return conj(matrix_transpose(x))


def as_row(values: Tensor) -> Tensor:
    return expand_dims(values, -2)


def as_scalars(values: Tensor) -> Tensor:
    return expand_dims(values, (-2, -1))


def as_diagonal(values: Tensor) -> Tensor:
    return where(on_diagonal(values), as_row(values), 0)


def on_diagonal(x: Tensor) -> Tensor:
    """Return a square mask with the last size of `x`."""
    places = positions(x, x.shape[-1])
    return equal(expand_dims(places, 1), places)


def rows_of(x: Tensor, start: int, stop: int) -> Tensor:
    return narrow(x, x.ndim - 2, start, stop - start)


def columns_of(x: Tensor, start: int, stop: int) -> Tensor:
    return narrow(x, x.ndim - 1, start, stop - start)


def mirrored(x: Tensor) -> Tensor:
    """Return the Hermitian matrix with the lower triangle of `x`."""
    below = tril(x, k=-1)
    return add(add(below, adjoint(below)), as_diagonal(real(diagonal(x))))


def identities(x: Tensor, rows: int, columns: int) -> Tensor:
    """Return matrices with ones on the diagonal, in the batch shape and the graph of `x`."""
    adapter = adapter_of(x)
    ones = equal(expand_dims(positions(x, rows), 1), positions(x, columns))
    block = cast(adapter, ones, name_of(adapter, x))
    return tied_to(broadcast_to(block, (*x.shape[:-2], rows, columns)), [x])


def no_values(x: Tensor) -> Tensor:
    """Return the real eigenvalues or singular values of an empty `x`."""
    name = real_of(name_of(adapter_of(x), x))
    return tied_to(constant(x, 0, (*x.shape[:-2], min(x.shape[-2:])), name), [x])


def phases(vectors: Tensor) -> Tensor:
    """Return the sign of each column's largest entry, as a row."""
    sizes = abs(detach(vectors))
    # The first of the nearly largest, so that rounding cannot decide between equal entries.
    near_top = greater_equal(sizes, multiply(reductions.max(sizes, axis=-2, keepdims=True), 0.99))
    rows = reductions.argmax(near_top, axis=-2, keepdims=True)
    return sign(take_along_axis(vectors, rows, axis=-2))


def unused_columns(gradient: Tensor) -> Tensor:
    return ~reductions.any(detach(gradient), axis=-2)


def over_pairs(numerators: Tensor, denominators: Tensor, unused: Tensor) -> Tensor:
    """Divide entry (i, j), for the vectors i and j of a decomposition. The diagonal gives 0.

    Vectors of equal values have no derivative, and give NaN as in torch, unless both are `unused`.
    """
    harmless = expand_dims(unused, -1) & as_row(unused) & equal(detach(denominators), 0)
    skipped = on_diagonal(numerators) | harmless
    return where(skipped, 0, divide(numerators, where(skipped, 1, denominators)))


def differences(values: Tensor) -> Tensor:
    """Return `values[j] - values[i]` at (i, j)."""
    return subtract(as_row(values), expand_dims(values, -1))
