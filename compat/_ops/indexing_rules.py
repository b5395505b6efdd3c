"""The derivatives of indexing."""

from __future__ import annotations

from compat._ops.indexing import put_along_axis, take_along_axis
from compat._typing import Tensor


def scatter_rule(
    g: Tensor, y: Tensor, x: Tensor, values: Tensor, indices: Tensor, axis: int
) -> tuple[Tensor, Tensor]:
    return put_along_axis(g, indices, 0, axis), take_along_axis(g, indices, axis=axis)
