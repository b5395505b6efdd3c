"""Layers that rearrange or resample their input."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from compat._models.module import Module, settings_of
from compat._ops import nn as F
from compat._ops.checks import as_axis, known, merged
from compat._ops.shapes import reshape
from compat._typing import ShapeLike, Tensor


class Flatten(Module):
    """Joins the axes from `start_dim` to `end_dim`."""

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        super().__init__()
        self.start_dim, self.end_dim = start_dim, end_dim

    def forward(self, input: Tensor) -> Tensor:
        shape = tuple(input.shape) or (1,)
        start, end = as_axis(self.start_dim, len(shape)), as_axis(self.end_dim, len(shape)) + 1
        if start >= end:
            raise ValueError(f"start_dim {self.start_dim} comes after end_dim {self.end_dim}")
        return reshape(input, (*shape[:start], merged(shape[start:end]), *shape[end:]))

    def extra_repr(self) -> str:
        return settings_of(self, "start_dim", "end_dim")


class Unflatten(Module):
    """Cuts the axis `dim` into axes of the sizes `unflattened_size`, of which one may be -1."""

    def __init__(self, dim: int, unflattened_size: Sequence[int]) -> None:
        super().__init__()
        if not isinstance(unflattened_size, (tuple, list)):
            raise TypeError(f"unflattened_size is a tuple of sizes, not {unflattened_size!r}")
        self.dim, self.unflattened_size = dim, unflattened_size

    def forward(self, input: Tensor) -> Tensor:
        shape, axis = tuple(input.shape), as_axis(self.dim, input.ndim)
        rest = abs(math.prod(self.unflattened_size)) or 1
        sizes = [known(shape[axis]) // rest if n == -1 else n for n in self.unflattened_size]
        if math.prod(sizes) != known(shape[axis]):
            raise ValueError(f"cannot cut an axis of {shape[axis]} into {self.unflattened_size}")
        return reshape(input, (*shape[:axis], *sizes, *shape[axis + 1 :]))

    def extra_repr(self) -> str:
        return settings_of(self, "dim", "unflattened_size")


class PixelShuffle(Module):
    """`functional.pixel_shuffle` as a layer."""

    def __init__(self, upscale_factor: int) -> None:
        super().__init__()
        self.upscale_factor = upscale_factor

    def forward(self, input: Tensor) -> Tensor:
        return F.pixel_shuffle(input, self.upscale_factor)

    def extra_repr(self) -> str:
        return settings_of(self, "upscale_factor")


class PixelUnshuffle(Module):
    """`functional.pixel_unshuffle` as a layer."""

    def __init__(self, downscale_factor: int) -> None:
        super().__init__()
        self.downscale_factor = downscale_factor

    def forward(self, input: Tensor) -> Tensor:
        return F.pixel_unshuffle(input, self.downscale_factor)

    def extra_repr(self) -> str:
        return settings_of(self, "downscale_factor")


class ChannelShuffle(Module):
    """`functional.channel_shuffle` as a layer."""

    def __init__(self, groups: int) -> None:
        super().__init__()
        self.groups = groups

    def forward(self, input: Tensor) -> Tensor:
        return F.channel_shuffle(input, self.groups)

    def extra_repr(self) -> str:
        return settings_of(self, "groups")


class Unfold(Module):
    """`functional.unfold` as a layer."""

    def __init__(
        self,
        kernel_size: ShapeLike,
        dilation: ShapeLike = 1,
        padding: ShapeLike = 0,
        stride: ShapeLike = 1,
    ) -> None:
        super().__init__()
        self.kernel_size, self.dilation, self.padding = kernel_size, dilation, padding
        self.stride = stride

    def forward(self, input: Tensor) -> Tensor:
        return F.unfold(input, self.kernel_size, self.dilation, self.padding, self.stride)

    def extra_repr(self) -> str:
        return settings_of(self, "kernel_size", "dilation", "padding", "stride")


class Fold(Module):
    """`functional.fold` as a layer."""

    def __init__(
        self,
        output_size: ShapeLike,
        kernel_size: ShapeLike,
        dilation: ShapeLike = 1,
        padding: ShapeLike = 0,
        stride: ShapeLike = 1,
    ) -> None:
        super().__init__()
        self.output_size, self.kernel_size, self.dilation = output_size, kernel_size, dilation
        self.padding, self.stride = padding, stride

    def forward(self, input: Tensor) -> Tensor:
        return F.fold(
            input, self.output_size, self.kernel_size, self.dilation, self.padding, self.stride
        )

    def extra_repr(self) -> str:
        return settings_of(self, "output_size", "kernel_size", "dilation", "padding", "stride")


class Upsample(Module):
    """`functional.interpolate` as a layer."""

    def __init__(
        self,
        size: ShapeLike | None = None,
        scale_factor: float | Sequence[float] | None = None,
        mode: str = "nearest",
        align_corners: bool | None = None,
        recompute_scale_factor: bool | None = None,
    ) -> None:
        super().__init__()
        self.name, self.size = type(self).__name__, size
        self.scale_factor: Any = (
            float(scale_factor) if isinstance(scale_factor, int) else scale_factor
        )
        if isinstance(scale_factor, Sequence):
            self.scale_factor = tuple(map(float, scale_factor))
        self.mode: Any = mode
        self.align_corners, self.recompute_scale_factor = align_corners, recompute_scale_factor

    def forward(self, input: Tensor) -> Tensor:
        settings = self.mode, self.align_corners, self.recompute_scale_factor
        return F.interpolate(input, self.size, self.scale_factor, *settings)

    def extra_repr(self) -> str:
        extent = settings_of(self, "size" if self.scale_factor is None else "scale_factor")
        return f"{extent}, mode={self.mode!r}"


class UpsamplingNearest2d(Upsample):
    """Enlarges images by repeating their pixels."""

    def __init__(
        self, size: ShapeLike | None = None, scale_factor: float | Sequence[float] | None = None
    ) -> None:
        super().__init__(size, scale_factor, "nearest")


class UpsamplingBilinear2d(Upsample):
    """Enlarges images by linear interpolation, with the corners aligned."""

    def __init__(
        self, size: ShapeLike | None = None, scale_factor: float | Sequence[float] | None = None
    ) -> None:
        super().__init__(size, scale_factor, "bilinear", align_corners=True)
