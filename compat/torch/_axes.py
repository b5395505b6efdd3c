"""torch's ways with the `dim` of a reduction, a scan or a sort."""

from __future__ import annotations

from typing import Any

from compat._ops.checks import as_axis, as_ints
from compat._ops.shapes import reshape
from compat._registry.dispatch import require_tensor
from compat._typing import Axes, Tensor


def axes_of(dim: Any) -> Axes:
    """An empty list means all axes, as `None` does."""
    if dim is None or type(dim) is int:
        return dim
    if isinstance(dim, bool):
        raise TypeError("dim must be an int or a tuple of them, not a bool. Pass keepdim by name.")
    return as_ints(dim) or None


def lines_of(input: Tensor, dim: int) -> tuple[Tensor, int]:
    """Return a 0-d tensor as a line of one value, and `dim` counted from the front."""
    require_tensor(input)
    ndim = input.ndim
    return (input if ndim else reshape(input, (1,))), as_axis(dim, ndim or 1)


def restored(result: Tensor, input: Tensor) -> Tensor:
    """Undo `lines_of`."""
    return result if input.ndim else reshape(result, ())
