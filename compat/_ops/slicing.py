"""Regular parts of a tensor: ranges, diagonals and windows. They may share its memory.

Axes count from the front here, and the caller has checked the bounds.
"""

from __future__ import annotations

from operator import index

from compat._ops.checks import UNKNOWN, known, require_rank
from compat._ops.reshaping import expand_dims, moveaxis, require_matrices, reshape, squeeze
from compat._registry.dispatch import adapter_of
from compat._registry.overrides import overridable
from compat._typing import Tensor

_PAST_ANY_SIZE = 2**31 - 1


@overridable
def narrow(x: Tensor, axis: int, start: int, length: int) -> Tensor:
    """Return `length` entries of `x` from `start` along `axis`."""
    adapter = adapter_of(x)
    known(x.shape[axis])  # the bounds were computed from it
    return adapter.shapes.narrow(x, axis, start, length)


@overridable
def select(x: Tensor, axis: int, position: int) -> Tensor:
    """Return entry `position` of `x` along `axis`, without that axis."""
    return squeeze(narrow(x, axis, position, 1), axis)


@overridable
def strided_slice(x: Tensor, axis: int, start: int, count: int, step: int) -> Tensor:
    """Return `count` entries of `x` from `start` along `axis`, a positive `step` apart."""
    if step == 1 or count <= 1 or 0 in x.shape:
        return narrow(x, axis, start if count else 0, count)
    adapter = adapter_of(x)
    known(x.shape[axis])
    return adapter.indexing.take(x, adapter.creation.arange_beside(x, count) * step + start, axis)


@overridable
def unfold(x: Tensor, axis: int, size: int, step: int) -> Tensor:
    """Return the windows of `size` along `axis`, `step` apart. A new last axis runs along each."""
    adapter = adapter_of(x)
    shape = tuple(x.shape)
    require_rank(len(shape) + 1)
    count = (known(shape[axis]) - size) // step + 1
    if size == 0 or 0 in shape:
        windows = narrow(x, axis, 0, 0)
    elif size == step:
        windows = narrow(x, axis, 0, count * size)
    else:
        starts = expand_dims(adapter.creation.arange_beside(x, count) * step, 1)
        places = reshape(starts + adapter.creation.arange_beside(x, size), -1)
        windows = adapter.indexing.take(x, places, axis)
    windows = reshape(windows, (*shape[:axis], count, size, *shape[axis + 1 :]))
    return moveaxis(windows, axis + 1, -1)


@overridable
def diagonal(x: Tensor, offset: int = 0, axis1: int = -2, axis2: int = -1) -> Tensor:
    """Return a diagonal of two axes of `x`, as the last axis."""
    adapter = adapter_of(x)
    require_matrices("diagonal", x)
    if (axis1, axis2) != (-2, -1):
        x = moveaxis(x, (axis1, axis2), (-2, -1))
    return adapter.shapes.diagonal(x, clamped_offset("diagonal", x, offset))


def clamped_offset(function: str, x: Tensor, offset: int) -> int:
    """Return the offset of a diagonal, brought into the range that kernels take."""
    require_matrices(function, x)
    rows, columns = [_PAST_ANY_SIZE if size == UNKNOWN else size for size in x.shape[-2:]]
    return int(min(max(index(offset), -rows), columns))
