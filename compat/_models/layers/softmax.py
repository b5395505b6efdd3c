"""Layers that give probabilities along an axis."""

from __future__ import annotations

from compat._models.module import Module, settings_of
from compat._ops import nn as F
from compat._typing import Tensor


class _AlongAxis(Module):
    def __init__(self, dim: int | None = None) -> None:
        super().__init__()
        self.dim = dim

    def extra_repr(self) -> str:
        return settings_of(self, "dim")


class Softmax(_AlongAxis):
    """`functional.softmax` as a layer."""

    def forward(self, input: Tensor) -> Tensor:
        return F.softmax(input, self.dim)


class Softmin(_AlongAxis):
    """`functional.softmin` as a layer."""

    def forward(self, input: Tensor) -> Tensor:
        return F.softmin(input, self.dim)


class LogSoftmax(_AlongAxis):
    """`functional.log_softmax` as a layer."""

    def forward(self, input: Tensor) -> Tensor:
        return F.log_softmax(input, self.dim)


class Softmax2d(Module):
    """The softmax over the channels of images, at each pixel."""

    def forward(self, input: Tensor) -> Tensor:
        if input.ndim not in (3, 4):
            raise ValueError(f"expected 3 or 4 axes, not the shape {tuple(input.shape)}")
        return F.softmax(input, -3)
