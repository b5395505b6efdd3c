"""Reductions over consecutive runs of a tensor."""

from __future__ import annotations

import math
from typing import Any, Literal

from compat._ops import reductions, shapes
from compat._ops.checks import as_axis, known, one_of
from compat._ops.copying import positive
from compat._ops.creation import positions
from compat._ops.datatypes import astype
from compat._ops.elementwise import divide
from compat._ops.indexing import as_indices, bounds_of
from compat._ops.padding import pad
from compat._ops.promotion import constant
from compat._ops.scatter import Reduce, scatter_reduce
from compat._ops.selection import where
from compat._registry.dispatch import adapter_of
from compat._typing import Scalar, Tensor
from compat.torch._functions.sorting import searchsorted
from compat.torch._operands import inexact
from compat.torch._table import export

_NEUTRAL = {"sum": 0.0, "mean": 0.0, "prod": 1.0, "max": -math.inf, "min": math.inf}


def _lengths(data: Tensor, lengths: Tensor, axis: int, checks_total: bool) -> Tensor:
    if lengths.ndim != axis + 1 or tuple(lengths.shape[:-1]) != tuple(data.shape[:axis]):
        raise ValueError(
            f"the segments of the shape {tuple(data.shape)} along axis {axis} need the same axes "
            f"before it and one more, not {tuple(lengths.shape)}"
        )
    if (bounds_of(lengths) or (0, 0))[0] < 0:
        raise ValueError("a segment cannot have a negative length")
    totals = bounds_of(reductions.sum(lengths, axis=-1))
    if checks_total and totals not in (None, (data.shape[axis],) * 2):
        raise ValueError(f"the lengths must sum to {data.shape[axis]}, the size of the axis")
    return lengths


@export("_segment_reduce")
def segment_reduce(
    data: Tensor,
    reduce: Reduce | Literal["amax", "amin"],
    *,
    lengths: Tensor | None = None,
    indices: Tensor | None = None,
    offsets: Tensor | None = None,
    axis: int = 0,
    unsafe: bool = False,
    initial: Scalar | None = None,
) -> Tensor:
    """Reduce each run along `axis`. The runs have `lengths`, or lie between `offsets`."""
    how: Any = {"amax": "max", "amin": "min"}.get(reduce, reduce)
    one_of("reduce", how, tuple(_NEUTRAL))
    if indices is not None or (lengths is None and offsets is None):
        raise ValueError("segment_reduce takes the segments as lengths or as offsets")
    axis = as_axis(axis, inexact("segment_reduce", data).ndim)
    given = as_indices(adapter_of(data), "segment_reduce", lengths if offsets is None else offsets)
    if offsets is None:
        counts = _lengths(data, given, axis, not unsafe)
        given = pad(reductions.cumulative_sum(counts, axis=-1), [*[(0, 0)] * axis, (1, 0)])
    else:
        counts = _lengths(data, reductions.diff(given), axis, False)
    # Elements before the first segment and after the last go to two more, which are dropped.
    places = shapes.broadcast_to(positions(data, known(data.shape[axis])), data.shape[: axis + 1])
    trailing = [1] * (data.ndim - axis - 1)
    owners = shapes.reshape(searchsorted(given, places, right=True), (*places.shape, *trailing))
    count = known(counts.shape[-1])
    shape = (*data.shape[:axis], count + 2, *data.shape[axis + 1 :])
    start = constant(data, _NEUTRAL[how] if initial is None else initial, shape)
    spread = shapes.broadcast_to(owners, data.shape)
    result = scatter_reduce(start, spread, data, axis, "sum" if how == "mean" else how, True)
    result = positive(shapes.narrow(result, axis, 1, count))
    if how != "mean":
        return result
    counts = shapes.reshape(counts, (*counts.shape, *trailing))
    means = divide(result, astype(where(counts > 0, counts, 1), data.dtype))
    return means if initial is not None else where(counts > 0, means, math.nan)
