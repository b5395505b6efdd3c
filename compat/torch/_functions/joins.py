"""Joining tensors."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from compat._ops import shapes
from compat._ops.checks import known
from compat._ops.creation import empty
from compat._ops.padding import pad
from compat._typing import Tensor
from compat.torch._functions.broadcasting import atleast_1d, atleast_2d, atleast_3d
from compat.torch._sizes import shape_of
from compat.torch._table import export


@export("concat", "concatenate")
def cat(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Join tensors along an existing axis. One of shape (0,) fits anywhere.

    >>> compat.torch.cat([compat.torch.arange(2), compat.torch.arange(3)]).tolist()
    [0, 1, 0, 1, 2]
    """
    return shapes.concat(tensors, axis=dim)


@export()
def stack(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Join tensors of one shape along a new axis."""
    return shapes.stack(tensors, axis=dim)


@export()
def hstack(tensors: Sequence[Tensor]) -> Tensor:
    """Join tensors along their second axis, or vectors along their only one."""
    parts = atleast_1d([*tensors])
    return shapes.concat(parts, axis=1 if parts and parts[0].ndim > 1 else 0)


@export("row_stack")
def vstack(tensors: Sequence[Tensor]) -> Tensor:
    """Join tensors along their first axis. A vector counts as a row."""
    return shapes.concat(atleast_2d([*tensors]), axis=0)


@export()
def dstack(tensors: Sequence[Tensor]) -> Tensor:
    """Join tensors along their third axis, after `atleast_3d`."""
    return shapes.concat(atleast_3d([*tensors]), axis=2)


@export()
def column_stack(tensors: Sequence[Tensor]) -> Tensor:
    """Join tensors along their second axis. A vector counts as a column."""
    columns = [x if len(shape_of(x)) > 1 else shapes.reshape(x, (-1, 1)) for x in tensors]
    return shapes.concat(columns, axis=1)


@export()
def block_diag(*tensors: Tensor) -> Tensor:
    """Return a matrix with the given ones along its diagonal. A vector counts as a row."""
    blocks = atleast_2d([*tensors])
    if not blocks:
        return empty((1, 0))
    if max(block.ndim for block in blocks) > 2:
        raise ValueError("block_diag takes tensors of at most 2 axes")
    ends = list(accumulate(known(block.shape[1]) for block in blocks))
    rows = [
        pad(block, [(0, 0), (end - block.shape[1], ends[-1] - end)])
        for block, end in zip(blocks, ends, strict=True)
    ]
    return shapes.concat(rows, axis=0)
