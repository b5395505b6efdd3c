"""Pooling. `stride` defaults to `kernel_size`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from compat._models.layers.weights import as_tuple
from compat._models.module import Module, settings_of
from compat._ops import nn as F
from compat._typing import ShapeLike, Tensor


class _Pool(Module):
    _compat_function: ClassVar[Any]


class _MaxPoolNd(_Pool):
    def __init__(
        self,
        kernel_size: ShapeLike,
        stride: ShapeLike | None = None,
        padding: ShapeLike = 0,
        dilation: ShapeLike = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
    ) -> None:
        super().__init__()
        self.kernel_size, self.stride = kernel_size, kernel_size if stride is None else stride
        self.padding, self.dilation = padding, dilation
        self.return_indices, self.ceil_mode = return_indices, ceil_mode

    def forward(self, input: Tensor) -> Any:
        window = self.kernel_size, self.stride, self.padding, self.dilation
        return self._compat_function(input, *window, self.ceil_mode, self.return_indices)

    def extra_repr(self) -> str:
        return settings_of(self, "kernel_size", "stride", "padding", "dilation", "ceil_mode")


class _AvgPoolNd(_Pool):
    def __init__(
        self,
        kernel_size: ShapeLike,
        stride: ShapeLike | None = None,
        padding: ShapeLike = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> None:
        super().__init__()
        self.kernel_size, self.stride = kernel_size, kernel_size if stride is None else stride
        self.padding, self.ceil_mode = padding, ceil_mode
        self.count_include_pad, self.divisor_override = count_include_pad, divisor_override

    def forward(self, input: Tensor) -> Tensor:
        window = self.kernel_size, self.stride, self.padding, self.ceil_mode
        return self._compat_function(input, *window, self.count_include_pad, self.divisor_override)

    def extra_repr(self) -> str:
        return settings_of(self, "kernel_size", "stride", "padding")


class _MaxUnpoolNd(_Pool):
    _compat_rank: ClassVar[int]

    def __init__(
        self, kernel_size: ShapeLike, stride: ShapeLike | None = None, padding: ShapeLike = 0
    ) -> None:
        super().__init__()
        self.kernel_size = as_tuple(kernel_size, self._compat_rank)
        self.stride = as_tuple(kernel_size if stride is None else stride, self._compat_rank)
        self.padding = as_tuple(padding, self._compat_rank)

    def forward(
        self, input: Tensor, indices: Tensor, output_size: Sequence[int] | None = None
    ) -> Tensor:
        window = self.kernel_size, self.stride, self.padding
        return self._compat_function(input, indices, *window, output_size)

    def extra_repr(self) -> str:
        return settings_of(self, "kernel_size", "stride", "padding")


class _LPPoolNd(_Pool):
    def __init__(
        self,
        norm_type: float,
        kernel_size: ShapeLike,
        stride: ShapeLike | None = None,
        ceil_mode: bool = False,
    ) -> None:
        super().__init__()
        self.norm_type, self.kernel_size = norm_type, kernel_size
        self.stride, self.ceil_mode = stride, ceil_mode

    def forward(self, input: Tensor) -> Tensor:
        window = self.kernel_size, self.stride, self.ceil_mode
        return self._compat_function(input, float(self.norm_type), *window)

    def extra_repr(self) -> str:
        return settings_of(self, "norm_type", "kernel_size", "stride", "ceil_mode")


class _AdaptiveAvgPoolNd(_Pool):
    def __init__(self, output_size: int | Sequence[int | None] | None) -> None:
        super().__init__()
        self.output_size = output_size

    def forward(self, input: Tensor) -> Tensor:
        return self._compat_function(input, self.output_size)

    def extra_repr(self) -> str:
        return settings_of(self, "output_size")


class _AdaptiveMaxPoolNd(_Pool):
    def __init__(
        self, output_size: int | Sequence[int | None] | None, return_indices: bool = False
    ) -> None:
        super().__init__()
        self.output_size, self.return_indices = output_size, return_indices

    def forward(self, input: Tensor) -> Any:
        return self._compat_function(input, self.output_size, self.return_indices)

    def extra_repr(self) -> str:
        return settings_of(self, "output_size")


class _FractionalMaxPoolNd(_Pool):
    _compat_rank: ClassVar[int]

    def __init__(
        self,
        kernel_size: ShapeLike,
        output_size: ShapeLike | None = None,
        output_ratio: float | Sequence[float] | None = None,
        return_indices: bool = False,
        _random_samples: Tensor | None = None,
    ) -> None:
        super().__init__()
        if (output_size is None) == (output_ratio is None):
            raise ValueError("give one of output_size and output_ratio")
        rank = self._compat_rank
        self.kernel_size, self.return_indices = as_tuple(kernel_size, rank), return_indices
        self.output_size = None if output_size is None else as_tuple(output_size, rank)
        self.output_ratio = None if output_ratio is None else as_tuple(output_ratio, rank)
        if min(self.kernel_size) < 1 or not all(0 < ratio < 1 for ratio in self.output_ratio or ()):
            raise ValueError("kernel_size must be positive, and output_ratio between 0 and 1")
        self.register_buffer("_random_samples", _random_samples)

    def forward(self, input: Tensor) -> Any:
        sizes = self.kernel_size, self.output_size, self.output_ratio
        return self._compat_function(input, *sizes, self.return_indices, self._random_samples)


class AvgPool1d(_AvgPoolNd):
    """`functional.avg_pool1d` as a layer."""

    def __init__(
        self,
        kernel_size: ShapeLike,
        stride: ShapeLike | None = None,
        padding: ShapeLike = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
    ) -> None:
        step = as_tuple(kernel_size if stride is None else stride, 1)
        super().__init__(
            as_tuple(kernel_size, 1), step, as_tuple(padding, 1), ceil_mode, count_include_pad
        )

    def forward(self, input: Tensor) -> Tensor:
        window = self.kernel_size, self.stride, self.padding, self.ceil_mode
        return F.avg_pool1d(input, *window, self.count_include_pad)


class AvgPool2d(_AvgPoolNd):
    """`functional.avg_pool2d` as a layer."""

    _compat_function = staticmethod(F.avg_pool2d)


class AvgPool3d(_AvgPoolNd):
    """`functional.avg_pool3d` as a layer."""

    _compat_function = staticmethod(F.avg_pool3d)


class MaxPool1d(_MaxPoolNd):
    """`functional.max_pool1d` as a layer."""

    _compat_function = staticmethod(F.max_pool1d)


class MaxPool2d(_MaxPoolNd):
    """`functional.max_pool2d` as a layer."""

    _compat_function = staticmethod(F.max_pool2d)


class MaxPool3d(_MaxPoolNd):
    """`functional.max_pool3d` as a layer."""

    _compat_function = staticmethod(F.max_pool3d)


class LPPool1d(_LPPoolNd):
    """`functional.lp_pool1d` as a layer."""

    _compat_function = staticmethod(F.lp_pool1d)


class LPPool2d(_LPPoolNd):
    """`functional.lp_pool2d` as a layer."""

    _compat_function = staticmethod(F.lp_pool2d)


class LPPool3d(_LPPoolNd):
    """`functional.lp_pool3d` as a layer."""

    _compat_function = staticmethod(F.lp_pool3d)


class AdaptiveAvgPool1d(_AdaptiveAvgPoolNd):
    """`functional.adaptive_avg_pool1d` as a layer."""

    _compat_function = staticmethod(F.adaptive_avg_pool1d)


class AdaptiveAvgPool2d(_AdaptiveAvgPoolNd):
    """`functional.adaptive_avg_pool2d` as a layer."""

    _compat_function = staticmethod(F.adaptive_avg_pool2d)


class AdaptiveAvgPool3d(_AdaptiveAvgPoolNd):
    """`functional.adaptive_avg_pool3d` as a layer."""

    _compat_function = staticmethod(F.adaptive_avg_pool3d)


class AdaptiveMaxPool1d(_AdaptiveMaxPoolNd):
    """`functional.adaptive_max_pool1d` as a layer."""

    _compat_function = staticmethod(F.adaptive_max_pool1d)


class AdaptiveMaxPool2d(_AdaptiveMaxPoolNd):
    """`functional.adaptive_max_pool2d` as a layer."""

    _compat_function = staticmethod(F.adaptive_max_pool2d)


class AdaptiveMaxPool3d(_AdaptiveMaxPoolNd):
    """`functional.adaptive_max_pool3d` as a layer."""

    _compat_function = staticmethod(F.adaptive_max_pool3d)


class MaxUnpool1d(_MaxUnpoolNd):
    """`functional.max_unpool1d` as a layer."""

    _compat_rank, _compat_function = 1, staticmethod(F.max_unpool1d)


class MaxUnpool2d(_MaxUnpoolNd):
    """`functional.max_unpool2d` as a layer."""

    _compat_rank, _compat_function = 2, staticmethod(F.max_unpool2d)


class MaxUnpool3d(_MaxUnpoolNd):
    """`functional.max_unpool3d` as a layer."""

    _compat_rank, _compat_function = 3, staticmethod(F.max_unpool3d)


class FractionalMaxPool2d(_FractionalMaxPoolNd):
    """`functional.fractional_max_pool2d` as a layer."""

    _compat_rank, _compat_function = 2, staticmethod(F.fractional_max_pool2d)


class FractionalMaxPool3d(_FractionalMaxPoolNd):
    """`functional.fractional_max_pool3d` as a layer."""

    _compat_rank, _compat_function = 3, staticmethod(F.fractional_max_pool3d)
