"""Convolutions, plain and transposed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

from compat._models.layers.weights import as_tuple, new_parameter, reset_affine
from compat._models.module import Module, settings_of
from compat._ops import nn as F
from compat._ops.checks import known, one_of
from compat._typing import DeviceLike, DType, Shape, ShapeLike, Tensor


def _sizes(name: str, value: ShapeLike, rank: int, least: int) -> Shape:
    sizes = as_tuple(value, rank)
    if len(sizes) not in (1, rank) or min(sizes) < least:
        raise ValueError(f"{name} takes 1 or {rank} sizes of at least {least}, not {value}")
    return sizes * (rank // len(sizes))


class _ConvNd(Module):
    weight: Tensor
    bias: Tensor
    _compat_rank: ClassVar[int]
    _compat_function: ClassVar[Any]

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Shape,
        stride: Shape,
        padding: Shape | str,
        dilation: Shape,
        transposed: bool,
        output_padding: Shape,
        groups: int,
        bias: bool,
        padding_mode: str,
        device: DeviceLike = None,
        dtype: DType = None,
    ) -> None:
        super().__init__()
        one_of("padding_mode", padding_mode, ("zeros", "reflect", "replicate", "circular"))
        if groups < 1 or in_channels % groups or out_channels % groups:
            raise ValueError(f"groups={groups} must divide both {in_channels} and {out_channels}")
        if isinstance(padding, str):
            one_of("padding", padding, ("valid", "same"))
            if padding == "same" and max(stride) > 1:
                raise ValueError("padding='same' needs a stride of 1")
        self.in_channels, self.out_channels, self.groups = in_channels, out_channels, groups
        self.kernel_size, self.stride, self.dilation = kernel_size, stride, dilation
        self.padding = padding
        self.padding_mode: Any = padding_mode
        self.transposed, self.output_padding = transposed, output_padding
        self._reversed_padding_repeated_twice = _pad_widths(self)
        first, second = (in_channels, out_channels) if transposed else (out_channels, in_channels)
        self.weight = new_parameter((first, second // groups, *kernel_size), device, dtype)
        self.register_parameter("bias", new_parameter(out_channels, device, dtype, bias))
        self.reset_parameters()

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "transposed" not in state:  # pickled by a release without transposed convolutions
            self.transposed, self.output_padding = False, (0,) * len(self.kernel_size)
            self._reversed_padding_repeated_twice = _pad_widths(self)

    def reset_parameters(self) -> None:
        """Draw the weight and bias evenly within `1 / sqrt(fan_in)`."""
        reset_affine(self.weight, self.bias)

    def extra_repr(self) -> str:
        zeros, ones = (0,) * len(self.kernel_size), (1,) * len(self.kernel_size)
        usual = {"padding": zeros, "dilation": ones, "output_padding": zeros, "groups": 1}
        unusual = [name for name, value in usual.items() if getattr(self, name) != value]
        text = settings_of(self, "kernel_size", "stride", *unusual)
        text += ", bias=False" if self.bias is None else ""
        text += f", padding_mode={self.padding_mode}" if self.padding_mode != "zeros" else ""
        return f"{self.in_channels}, {self.out_channels}, {text}"


def _pad_widths(conv: _ConvNd) -> Shape:
    """Return the layer's padding as `functional.pad` takes it."""
    if not isinstance(conv.padding, str):
        totals = [2 * n for n in conv.padding]
    else:
        spans = [d * (k - 1) for d, k in zip(conv.dilation, conv.kernel_size, strict=False)]
        totals = [span if conv.padding == "same" else 0 for span in spans]
    return tuple(width for n in reversed(totals) for width in (n // 2, n - n // 2))


class _Conv(_ConvNd):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: ShapeLike,
        stride: ShapeLike = 1,
        padding: ShapeLike | str = 0,
        dilation: ShapeLike = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: DeviceLike = None,
        dtype: DType = None,
    ) -> None:
        rank = self._compat_rank
        super().__init__(
            in_channels,
            out_channels,
            _sizes("kernel_size", kernel_size, rank, 1),
            _sizes("stride", stride, rank, 1),
            padding if isinstance(padding, str) else _sizes("padding", padding, rank, 0),
            _sizes("dilation", dilation, rank, 1),
            False,
            (0,) * rank,
            groups,
            bias,
            padding_mode,
            device,
            dtype,
        )

    def _conv_forward(self, input: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        padding: ShapeLike | str = self.padding
        if self.padding_mode != "zeros":
            input = F.pad(input, self._reversed_padding_repeated_twice, self.padding_mode)
            padding = 0
        convolve = self._compat_function
        return convolve(input, weight, bias, self.stride, padding, self.dilation, self.groups)

    def forward(self, input: Tensor) -> Tensor:
        return self._conv_forward(input, self.weight, self.bias)


class Conv1d(_Conv):
    """Correlates (batch, channels, width) with learned kernels."""

    _compat_rank, _compat_function = 1, staticmethod(F.conv1d)


class Conv2d(_Conv):
    """Correlates (batch, channels, height, width) with learned kernels.

    >>> layer = compat.nn.Conv2d(3, 8, kernel_size=3, padding="same")
    >>> tuple(layer(compat.ones((1, 3, 5, 5))).shape)
    (1, 8, 5, 5)
    """

    _compat_rank, _compat_function = 2, staticmethod(F.conv2d)


class Conv3d(_Conv):
    """Correlates (batch, channels, depth, height, width) with learned kernels."""

    _compat_rank, _compat_function = 3, staticmethod(F.conv3d)


class _ConvTransposeNd(_ConvNd):
    def _output_padding(
        self,
        input: Tensor,
        output_size: Sequence[int] | None,
        stride: Shape,
        padding: Any,
        kernel_size: Shape,
        num_spatial_dims: int,
        dilation: Shape | None = None,
    ) -> list[int]:
        """Return the `output_padding` that makes the result's last sizes `output_size`."""
        if output_size is None:
            return list(self.output_padding)
        if len(output_size) not in (num_spatial_dims, input.ndim):
            raise ValueError(
                f"output_size takes {num_spatial_dims} or {input.ndim} sizes, not {output_size}"
            )
        found = []
        for axis in range(-num_spatial_dims, 0):
            span = (dilation[axis] if dilation else 1) * (kernel_size[axis] - 1) + 1
            least = (known(input.shape[axis]) - 1) * stride[axis] - 2 * padding[axis] + span
            if not least <= output_size[axis] < least + stride[axis]:
                raise ValueError(
                    f"axis {axis} of the output can have {least} to {least + stride[axis] - 1} "
                    f"elements, not {output_size[axis]}"
                )
            found.append(output_size[axis] - least)
        return found


class _ConvTranspose(_ConvTransposeNd):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: ShapeLike,
        stride: ShapeLike = 1,
        padding: ShapeLike = 0,
        output_padding: ShapeLike = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: ShapeLike = 1,
        padding_mode: Literal["zeros"] = "zeros",
        device: DeviceLike = None,
        dtype: DType = None,
    ) -> None:
        one_of("padding_mode", padding_mode, ("zeros",))
        rank = self._compat_rank
        super().__init__(
            in_channels,
            out_channels,
            _sizes("kernel_size", kernel_size, rank, 1),
            _sizes("stride", stride, rank, 1),
            _sizes("padding", padding, rank, 0),
            _sizes("dilation", dilation, rank, 1),
            True,
            _sizes("output_padding", output_padding, rank, 0),
            groups,
            bias,
            padding_mode,
            device,
            dtype,
        )

    def forward(self, input: Tensor, output_size: Sequence[int] | None = None) -> Tensor:
        stride, padding, dilation = self.stride, self.padding, self.dilation
        extra = self._output_padding(
            input, output_size, stride, padding, self.kernel_size, self._compat_rank, dilation
        )
        convolve = self._compat_function
        return convolve(
            input, self.weight, self.bias, stride, padding, extra, self.groups, dilation
        )


class ConvTranspose1d(_ConvTranspose):
    """The gradient of `Conv1d` by its input, as a layer that enlarges."""

    _compat_rank, _compat_function = 1, staticmethod(F.conv_transpose1d)


class ConvTranspose2d(_ConvTranspose):
    """The gradient of `Conv2d` by its input, as a layer that enlarges."""

    _compat_rank, _compat_function = 2, staticmethod(F.conv_transpose2d)


class ConvTranspose3d(_ConvTranspose):
    """The gradient of `Conv3d` by its input, as a layer that enlarges."""

    _compat_rank, _compat_function = 3, staticmethod(F.conv_transpose3d)
