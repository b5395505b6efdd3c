"""torch's results have torch's layouts, so there is nothing to note."""

from __future__ import annotations

from compat._typing import Shape, Tensor


def is_in_order(x: Tensor, /) -> bool:
    return True


def strides(x: Tensor, /) -> Shape:
    return tuple(x.stride())


def note_strides(x: Tensor, strides: Shape | None, /) -> None:
    pass
