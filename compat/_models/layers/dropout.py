"""Dropout, which works in training only."""

from __future__ import annotations

from typing import Any, ClassVar

from compat._models.module import Module, settings_of
from compat._ops import nn as F
from compat._typing import Tensor


class _DropoutNd(Module):
    inplace = False  # for the pickles of a release without it
    _compat_function: ClassVar[Any]

    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        super().__init__()
        if not 0 <= p <= 1:
            raise ValueError(f"p is a probability from 0 to 1, not {p}")
        self.p, self.inplace = p, inplace

    def forward(self, input: Tensor) -> Tensor:
        return self._compat_function(input, self.p, self.training, self.inplace)

    def extra_repr(self) -> str:
        return settings_of(self, "p", "inplace")


class Dropout(_DropoutNd):
    """Zeroes each element with probability `p`, and scales up the rest."""

    _compat_function = staticmethod(F.dropout)


class Dropout1d(_DropoutNd):
    """Zeroes whole channels of sequences with probability `p`."""

    _compat_function = staticmethod(F.dropout1d)


class Dropout2d(_DropoutNd):
    """Zeroes whole channels of images with probability `p`."""

    _compat_function = staticmethod(F.dropout2d)


class Dropout3d(_DropoutNd):
    """Zeroes whole channels of volumes with probability `p`."""

    _compat_function = staticmethod(F.dropout3d)


class AlphaDropout(_DropoutNd):
    """`functional.alpha_dropout` as a layer."""

    def forward(self, input: Tensor) -> Tensor:
        return F.alpha_dropout(input, self.p, self.training)


class FeatureAlphaDropout(_DropoutNd):
    """`functional.feature_alpha_dropout` as a layer."""

    def forward(self, input: Tensor) -> Tensor:
        return F.feature_alpha_dropout(input, self.p, self.training)
