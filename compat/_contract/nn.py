"""What an adapter provides for layers."""

from __future__ import annotations

from typing import Protocol

from compat._typing import Shape, Tensor


class Nn(Protocol):
    """With torch's meanings. Every other layer function is composed, unless it is overridden."""

    def dropout(self, x: Tensor, p: float, /) -> Tensor:
        """Draw from the generator of the device. `p` is strictly between 0 and 1."""

    def conv2d(
        self,
        x: Tensor,
        weight: Tensor,
        bias: Tensor | None,
        stride: Shape,
        padding: Shape,
        dilation: Shape,
        groups: int,
        /,
    ) -> Tensor:
        """`x` has a batch axis, and the sizes are given for both axes of the image."""
