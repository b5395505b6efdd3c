"""What an adapter provides for rearranging tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

from compat._contract.kernels import (
    AlongAxis,
    WithShape,
)
from compat._typing import DType, Shape, Tensor


class Shapes(Protocol):
    """These take every dtype, and raise on arguments that do not fit."""

    permute: WithShape
    broadcast_to: WithShape
    tile: WithShape
    flip: WithShape
    squeeze: WithShape
    expand_dims: AlongAxis
    tril: AlongAxis
    triu: AlongAxis

    def reshape(self, x: Tensor, shape: Shape, /) -> Tensor:
        """A 0 in `shape` comes only with an empty `x`, and then without a -1."""

    def concat(self, tensors: Any, axis: int, /) -> Tensor: ...
    def stack(self, tensors: Any, axis: int, /) -> Tensor: ...
    def split(self, x: Tensor, sizes: list[int], axis: int, /) -> Sequence[Tensor]: ...
    def unstack(self, x: Tensor, axis: int, /) -> Sequence[Tensor]: ...
    def narrow(self, x: Tensor, axis: int, start: int, length: int, /) -> Tensor: ...
    def roll(self, x: Tensor, shifts: Shape, axes: Shape, /) -> Tensor: ...
    def diagonal(self, x: Tensor, offset: int, /) -> Tensor:
        """Of the last two axes."""

    def view_dtype(self, x: Tensor, dtype: DType, /) -> Tensor:
        """Read the same bytes as another dtype. `x` is dense, and its last axis changes to fit."""

    def layout(self, x: Tensor, /) -> tuple[Shape, int]:
        """Return the strides of `x` and its offset in its storage, in elements."""
