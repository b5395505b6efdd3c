"""Distinct values. They come in ascending order, and each NaN is distinct."""

from __future__ import annotations

from typing import NamedTuple

from compat._dtypes import COMPLEX
from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.complex_parts import imag, real
from compat._ops.elementwise import equal, minimum, not_equal
from compat._ops.indexing import nonzero, put_along_axis, take
from compat._ops.logic import logical_not
from compat._ops.promotion import ANY, category_of, constant, promoted
from compat._ops.shapes import concat, expand_dims, narrow, reshape
from compat._ops.sorting import argsort, searchsorted, sort
from compat._registry.overrides import overridable
from compat._typing import Scalar, Tensor, TensorLike


class UniqueAll(NamedTuple):
    values: Tensor
    indices: Tensor
    inverse_indices: Tensor
    counts: Tensor


class UniqueCounts(NamedTuple):
    values: Tensor
    counts: Tensor


class UniqueInverse(NamedTuple):
    values: Tensor
    inverse_indices: Tensor


def _runs(x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Return `x` flattened, the order that sorts it, and where in that order a new value starts."""
    flat = reshape(x, -1)
    if category_of(x) == COMPLEX:
        order = argsort(imag(flat))
        order = take(order, argsort(take(real(flat), order)))
    else:
        order = argsort(flat)
    count = flat.shape[0]
    if count < 2:
        return flat, order, constant(x, True, (count,), "bool")
    ordered = take(detach(flat), order)
    changes = not_equal(narrow(ordered, 0, 1, count - 1), narrow(ordered, 0, 0, count - 1))
    return flat, order, concat([constant(changes, True, (1,)), changes])


def unique_all(x: Tensor, /) -> UniqueAll:
    """Return the distinct values, their first indices, the index of each element's, and counts."""
    flat, order, starts = _runs(x)
    (heads,) = nonzero(starts)
    indices = take(order, heads)
    inverse = put_along_axis(order, order, reductions.cumulative_sum(starts) - 1)
    counts = reductions.diff(heads, append=constant(heads, flat.shape[0], (1,)))
    return UniqueAll(take(flat, indices), indices, reshape(inverse, x.shape), counts)


def unique_counts(x: TensorLike, /) -> UniqueCounts:
    """Return the distinct values, and how often each occurs."""
    found = unique_all(x)
    return UniqueCounts(found.values, found.counts)


def unique_inverse(x: TensorLike, /) -> UniqueInverse:
    """Return the distinct values, and for each element of `x` the index of its value."""
    found = unique_all(x)
    return UniqueInverse(found.values, found.inverse_indices)


def unique_values(x: TensorLike, /) -> Tensor:
    """Return the distinct values."""
    flat, order, starts = _runs(x)
    return take(flat, take(order, nonzero(starts)[0]))


@overridable
def isin(x1: TensorLike | Scalar, x2: TensorLike | Scalar, /, *, invert: bool = False) -> Tensor:
    """Return whether each value of `x1` occurs in `x2`, or with `invert` whether it does not."""
    _, (values, pool) = promoted("isin", ANY, detach(x1), detach(x2))
    pool = reshape(pool, -1)
    if pool.shape[0] == 0 or category_of(pool) == COMPLEX:
        found = reductions.any(equal(expand_dims(reshape(values, -1), 1), pool), axis=1)
        found = reshape(found, values.shape)
    else:
        pool = sort(pool)
        found = equal(take(pool, minimum(searchsorted(pool, values), pool.shape[0] - 1)), values)
    return logical_not(found) if invert else found
