"""Looking rows up by index."""

from __future__ import annotations

import math
from operator import index
from typing import Literal

from compat._errors import UnsupportedError
from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.checks import one_of
from compat._ops.conversion import assign
from compat._ops.creation import positions
from compat._ops.elementwise import add, divide, equal, greater, multiply, not_equal, subtract
from compat._ops.indexing import as_indices, index_add, require_in_range, take, take_along_axis
from compat._ops.linalg.norms import vector_norm
from compat._ops.logic import logical_and
from compat._ops.nn.checks import dtype_name, require_axes, require_shape, rounded, widened
from compat._ops.promotion import constant, holds_any
from compat._ops.selection import clip, where
from compat._ops.shapes import concat, expand_dims, narrow, reshape, squeeze
from compat._ops.sorting import searchsorted
from compat._registry.dispatch import adapter_of
from compat._registry.overrides import overridable
from compat._typing import Tensor


def _padding_row(padding_idx: int, count: int) -> int:
    if not -count <= index(padding_idx) < count:
        raise IndexError(f"padding_idx {padding_idx} is out of range for a size of {count}")
    return index(padding_idx) % count


def _occurrences(indices: Tensor, count: int) -> Tensor:
    return index_add(constant(indices, 0, (count,)), reshape(indices, (-1,)), 1)


def _limit_norms(weight: Tensor, indices: Tensor, most: float, order: float) -> None:
    """Scale down, in place, each row that `indices` names and whose norm exceeds `most`."""
    dtype, (rows,) = widened("embedding", detach(weight))
    norms = vector_norm(rows, axis=1, ord=order)
    too_long = logical_and(greater(norms, most), _occurrences(indices, weight.shape[0]) > 0)
    # A needless write would spoil the graph of an earlier lookup.
    if not adapter_of(rows).dtypes.is_readable(rows) or holds_any(too_long):
        factors = where(too_long, divide(most, add(norms, 1e-7)), 1)
        assign(weight, rounded(rows * expand_dims(factors, 1), dtype))


@overridable
def embedding(
    input: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Tensor:
    """Return the rows of `weight` at the indices `input`. Row `padding_idx` gets no gradient.

    With `max_norm`, longer rows among those read are first scaled down to it, in place.

    >>> compat.nn.functional.embedding(compat.asarray([1]), compat.eye(2)).tolist()
    [[0.0, 1.0]]
    """
    if sparse:
        raise UnsupportedError("sparse gradients are not portable. Leave sparse=True out.")
    indices = as_indices(adapter_of(weight), "embedding", input)
    if weight.ndim != 2:
        raise ValueError(f"weight must have the shape (count, width), not {tuple(weight.shape)}")
    count = weight.shape[0]
    require_in_range(indices, 0, count)
    if padding_idx is None and max_norm is None and not scale_grad_by_freq:
        return take(weight, indices, axis=0)
    if max_norm is not None:
        _limit_norms(weight, indices, max_norm, norm_type)
    rows = embedding(indices, weight)
    if scale_grad_by_freq:
        uses = rounded(take(_occurrences(indices, count), indices), dtype_name(rows))
        rows = add(detach(rows), divide(subtract(rows, detach(rows)), expand_dims(uses, -1)))
    if padding_idx is None:
        return rows
    is_padding = equal(indices, _padding_row(padding_idx, count))
    return where(expand_dims(is_padding, -1), detach(rows), rows)


def _bag_bounds(indices: Tensor, offsets: Tensor | None, include_last: bool) -> Tensor:
    """Return where each bag begins in the flattened `indices`, and where the last one ends."""
    require_axes("embedding_bag", indices, "(bags, length), or (length,) with offsets", 1, 2)
    if (offsets is None) != (indices.ndim == 2):
        raise ValueError("embedding_bag needs offsets for a 1-d input, and none for a 2-d one")
    if offsets is None:
        return positions(indices, indices.shape[0] + 1) * indices.shape[1]
    adapter = adapter_of(indices)
    bounds, total = as_indices(adapter, "embedding_bag", offsets), indices.shape[0]
    require_axes("embedding_bag", bounds, "offsets of one axis", 1)
    if not include_last:
        bounds = concat([bounds, constant(bounds, total, (1,))])
    if not bounds.shape[0]:
        raise ValueError("with include_last_offset=True, offsets needs at least one entry")
    if adapter.dtypes.is_readable(bounds) and bounds.shape[0] > 1:
        listed = bounds.tolist()
        if listed[0] != 0 or listed[-1] > total or listed != sorted(listed):
            raise ValueError(f"offsets must rise from 0 to at most {total}, the input's length")
    return bounds


def _bag_maxima(rows: Tensor, kept: Tensor, bounds: Tensor) -> Tensor:
    bags = bounds.shape[0] - 1
    starts, ends = [expand_dims(narrow(bounds, 0, first, bags), 1) for first in (0, 1)]
    taps = starts + positions(rows, max(int(reductions.max(ends - starts)), 1))
    inside, taps = taps < ends, clip(taps, 0, rows.shape[0] - 1)
    present = expand_dims(logical_and(inside, take(kept, taps)), 2)
    values = where(present, take(rows, taps, axis=0), -math.inf)
    best = reductions.argmax(detach(values), axis=1, keepdims=True)
    largest = squeeze(take_along_axis(values, best, axis=1), 1)
    return where(reductions.any(present, axis=1), largest, 0)


@overridable
def embedding_bag(
    input: Tensor,
    weight: Tensor,
    offsets: Tensor | None = None,
    max_norm: float | None = None,
    norm_type: float = 2,
    scale_grad_by_freq: bool = False,
    mode: Literal["sum", "mean", "max"] = "mean",
    sparse: bool = False,
    per_sample_weights: Tensor | None = None,
    include_last_offset: bool = False,
    padding_idx: int | None = None,
) -> Tensor:
    """Return the sum, mean or maximum of the rows in each bag. An empty bag gives zeros.

    The bags are the rows of a 2-d `input`, or the stretches of a 1-d one that begin at `offsets`.
    """
    one_of("mode", mode, ("sum", "mean", "max"))
    if (per_sample_weights is not None and mode != "sum") or (scale_grad_by_freq and mode == "max"):
        raise ValueError("per_sample_weights needs mode 'sum', and scale_grad_by_freq not 'max'")
    indices = as_indices(adapter_of(weight), "embedding_bag", input)
    require_shape(indices.shape, per_sample_weights=per_sample_weights)
    bounds, flat = _bag_bounds(indices, offsets, include_last_offset), reshape(indices, (-1,))
    rows = embedding(flat, weight, None, max_norm, norm_type, scale_grad_by_freq, sparse)
    dtype, (rows, factors) = widened("embedding_bag", rows, per_sample_weights)
    bags = bounds.shape[0] - 1
    owners = searchsorted(bounds, positions(flat, flat.shape[0]), side="right") - 1
    kept = owners < bags
    if padding_idx is not None:
        kept = logical_and(kept, not_equal(flat, _padding_row(padding_idx, weight.shape[0])))
    if mode == "max" and bags and flat.shape[0]:
        return rounded(_bag_maxima(rows, kept, bounds), dtype)
    owners = where(kept, owners, bags)  # a spare bag collects what is left out
    if factors is not None:
        rows = multiply(rows, reshape(factors, (flat.shape[0], 1)))
    sums = index_add(constant(rows, 0, (bags + 1, weight.shape[1])), owners, rows)
    if mode == "mean":
        sizes = clip(_occurrences(owners, bags + 1), 1)
        sums = divide(sums, expand_dims(rounded(sizes, dtype_name(sums)), 1))
    return rounded(narrow(sums, 0, 0, bags), dtype)


@overridable
def one_hot(tensor: Tensor, num_classes: int = -1) -> Tensor:
    """Return int64 rows with a 1 at each index. By default the largest index sets the width."""
    indices = as_indices(adapter_of(tensor), "one_hot", tensor)
    width = int(reductions.max(indices)) + 1 if num_classes == -1 else index(num_classes)
    if width < 1:
        raise ValueError(f"one_hot needs at least one class, not {width}")
    require_in_range(indices, 0, width)
    return rounded(equal(expand_dims(indices, -1), positions(indices, width)), "int64")
