"""What an adapter knows of the order in which a tensor's elements would lie on torch."""

from __future__ import annotations

from typing import Protocol

from compat._typing import Shape, Tensor


class Layouts(Protocol):
    def is_in_order(self, x: Tensor, /) -> bool:
        """Whether what is computed from `x` needs no note. It is asked often, so it is quick."""

    def strides(self, x: Tensor, /) -> Shape | None:
        """Return the strides that torch would give `x`, or `None` for a traced value."""

    def note_strides(self, x: Tensor, strides: Shape | None, /) -> None:
        """Remember torch's strides for the new tensor `x`. `None` says that they are unknown."""
