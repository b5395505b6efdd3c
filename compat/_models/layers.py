"""Layers with weights. They keep torch's signatures, layouts, defaults and state-dict keys."""

from __future__ import annotations

import math
from typing import ClassVar

from compat._errors import UnsupportedError
from compat._models import initializers
from compat._models.module import Module
from compat._models.parameter import Parameter
from compat._ops.checks import count_of, one_of
from compat._ops.conversion import assign
from compat._ops.creation import empty
from compat._ops.indexing import pad
from compat._ops.nn.conv import conv1d, conv2d, per_axis
from compat._ops.nn.layers import embedding, linear
from compat._typing import DeviceLike, DType, Shape, ShapeLike, Tensor

_PAD_MODES = {"reflect": "reflect", "replicate": "edge", "circular": "wrap"}


class _Affine(Module):
    weight: Tensor
    bias: Tensor

    def _make(self, shape: Shape, bias: bool, device: DeviceLike, dtype: DType) -> None:
        self.weight = Parameter(empty(shape, dtype=dtype, device=device))
        made = Parameter(empty(shape[:1], dtype=dtype, device=device)) if bias else None
        self.register_parameter("bias", made)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draw the weight and bias evenly within `1 / sqrt(fan_in)`."""
        fan_in = count_of(self.weight.shape[1:])
        bound = 1 / math.sqrt(fan_in) if fan_in else 0.0
        for parameter in (self.weight, self.bias):
            if parameter is not None:
                initializers.uniform_(parameter, -bound, bound)


class Linear(_Affine):
    """`input @ weight.T + bias`, with `weight` of shape (out_features, in_features)."""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: DType = None,
    ) -> None:
        super().__init__()
        self.in_features, self.out_features = in_features, out_features
        self._make((out_features, in_features), bias, device, dtype)

    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)

    def extra_repr(self) -> str:
        return (
            f"in_features={self.in_features}, out_features={self.out_features}, "
            f"bias={self.bias is not None}"
        )


class _Conv(_Affine):
    _rank: ClassVar[int]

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
        super().__init__()
        one_of("padding_mode", padding_mode, ("zeros", *_PAD_MODES))
        if groups < 1 or in_channels % groups or out_channels % groups:
            raise ValueError(f"groups={groups} must divide both {in_channels} and {out_channels}")
        self.in_channels, self.out_channels, self.groups = in_channels, out_channels, groups
        self.kernel_size = per_axis("kernel_size", kernel_size, self._rank, 1)
        self.stride = per_axis("stride", stride, self._rank, 1)
        self.dilation = per_axis("dilation", dilation, self._rank, 1)
        self.padding_mode = padding_mode
        if isinstance(padding, str):
            one_of("padding", padding, ("valid", "same"))
            if padding == "same" and max(self.stride) > 1:
                raise ValueError("padding='same' needs a stride of 1")
        self.padding = (
            padding if isinstance(padding, str) else per_axis("padding", padding, self._rank, 0)
        )
        self._make((out_channels, in_channels // groups, *self.kernel_size), bias, device, dtype)

    def _padded(self, x: Tensor) -> Tensor:
        if self.padding == "same":
            totals = [self.dilation[i] * (self.kernel_size[i] - 1) for i in range(self._rank)]
        else:
            totals = (
                [0] * self._rank if isinstance(self.padding, str) else [2 * n for n in self.padding]
            )
        widths = [(0, 0)] * (x.ndim - self._rank) + [(n // 2, n - n // 2) for n in totals]
        return pad(x, widths, mode=_PAD_MODES[self.padding_mode])

    def forward(self, input: Tensor) -> Tensor:
        convolve = conv1d if self._rank == 1 else conv2d
        padding: ShapeLike | str = self.padding
        if self.padding_mode != "zeros":
            input, padding = self._padded(input), 0
        return convolve(
            input, self.weight, self.bias, self.stride, padding, self.dilation, self.groups
        )

    def extra_repr(self) -> str:
        return (
            f"{self.in_channels}, {self.out_channels}, kernel_size={self.kernel_size}, "
            f"stride={self.stride}, padding={self.padding!r}"
        )


class Conv1d(_Conv):
    """Correlates (batch, channels, width) with learned kernels."""

    _rank = 1


class Conv2d(_Conv):
    """Correlates (batch, channels, height, width) with learned kernels."""

    _rank = 2


class Embedding(Module):
    """A table of vectors. Row `padding_idx` starts as zeros, and gets no gradient."""

    weight: Tensor

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
        *,
        device: DeviceLike = None,
        dtype: DType = None,
    ) -> None:
        super().__init__()
        if max_norm is not None or scale_grad_by_freq or sparse:
            raise UnsupportedError(
                "max_norm, scale_grad_by_freq and sparse are not portable. Leave them out."
            )
        if padding_idx is not None and not -num_embeddings <= padding_idx < num_embeddings:
            raise ValueError(f"padding_idx {padding_idx} is out of range for {num_embeddings} rows")
        self.num_embeddings, self.embedding_dim = num_embeddings, embedding_dim
        self.padding_idx = None if padding_idx is None else padding_idx % num_embeddings
        self.weight = Parameter(empty((num_embeddings, embedding_dim), dtype=dtype, device=device))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draw the table from the standard normal distribution."""
        initializers.normal_(self.weight)
        if self.padding_idx is not None:
            table = self.weight.detach().clone()
            table[self.padding_idx] = 0
            assign(self.weight, table)

    def forward(self, input: Tensor) -> Tensor:
        return embedding(input, self.weight, self.padding_idx)

    def extra_repr(self) -> str:
        return f"{self.num_embeddings}, {self.embedding_dim}"
