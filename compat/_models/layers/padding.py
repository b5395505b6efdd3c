"""Padding of the last one, two or three axes. Widths come in pairs, from the last axis back."""

from __future__ import annotations

from typing import Any, ClassVar

from compat._models.layers.weights import as_tuple
from compat._models.module import Module, settings_of
from compat._ops import nn as F
from compat._typing import ShapeLike, Tensor


class _Pad(Module):
    _compat_rank: ClassVar[int]
    _compat_mode: ClassVar[Any]

    def __init__(self, padding: ShapeLike) -> None:
        super().__init__()
        self.padding = as_tuple(padding, 2 * self._compat_rank)

    def forward(self, input: Tensor) -> Tensor:
        return F.pad(input, self.padding, self._compat_mode)

    def extra_repr(self) -> str:
        return str(self.padding)


class _ConstantPadNd(_Pad):
    def __init__(self, padding: ShapeLike, value: float) -> None:
        super().__init__(padding)
        self.value = value

    def forward(self, input: Tensor) -> Tensor:
        return F.pad(input, self.padding, "constant", self.value)

    def extra_repr(self) -> str:
        return settings_of(self, "padding", "value")


class _ZeroPadNd(_ConstantPadNd):
    def __init__(self, padding: ShapeLike) -> None:
        super().__init__(padding, 0.0)

    def extra_repr(self) -> str:
        return str(self.padding)


class _ReflectionPadNd(_Pad):
    _compat_mode = "reflect"


class _ReplicationPadNd(_Pad):
    _compat_mode = "replicate"


class _CircularPadNd(_Pad):
    _compat_mode = "circular"


class ConstantPad1d(_ConstantPadNd):
    """Pads the last axis with `value`."""

    _compat_rank = 1


class ConstantPad2d(_ConstantPadNd):
    """Pads the last two axes with `value`."""

    _compat_rank = 2


class ConstantPad3d(_ConstantPadNd):
    """Pads the last three axes with `value`."""

    _compat_rank = 3


class ReflectionPad1d(_ReflectionPadNd):
    """Pads the last axis with the mirror image, less its edge."""

    _compat_rank = 1


class ReflectionPad2d(_ReflectionPadNd):
    """Pads the last two axes with the mirror image, less its edge."""

    _compat_rank = 2


class ReflectionPad3d(_ReflectionPadNd):
    """Pads the last three axes with the mirror image, less its edge."""

    _compat_rank = 3


class ReplicationPad1d(_ReplicationPadNd):
    """Pads the last axis by repeating the edge."""

    _compat_rank = 1


class ReplicationPad2d(_ReplicationPadNd):
    """Pads the last two axes by repeating the edge."""

    _compat_rank = 2


class ReplicationPad3d(_ReplicationPadNd):
    """Pads the last three axes by repeating the edge."""

    _compat_rank = 3


class CircularPad1d(_CircularPadNd):
    """Pads the last axis with elements from the other end."""

    _compat_rank = 1


class CircularPad2d(_CircularPadNd):
    """Pads the last two axes with elements from the other end."""

    _compat_rank = 2


class CircularPad3d(_CircularPadNd):
    """Pads the last three axes with elements from the other end."""

    _compat_rank = 3


class ZeroPad1d(_ZeroPadNd, ConstantPad1d):
    """Pads the last axis with zeros."""


class ZeroPad2d(_ZeroPadNd, ConstantPad2d):
    """Pads the last two axes with zeros."""


class ZeroPad3d(_ZeroPadNd, ConstantPad3d):
    """Pads the last three axes with zeros."""
