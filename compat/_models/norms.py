"""Normalisation layers, with torch's signatures, defaults and state-dict keys."""

from __future__ import annotations

from typing import ClassVar

from compat._models.initializers import ones_, zeros_
from compat._models.module import Module
from compat._models.parameter import Parameter
from compat._ops.checks import absent, as_shape
from compat._ops.conversion import assign
from compat._ops.creation import ones, zeros
from compat._ops.elementwise import add
from compat._ops.nn.normalization import batch_norm, group_norm, layer_norm
from compat._typing import DeviceLike, DType, ShapeLike, Tensor


class _Norm(Module):
    weight: Tensor
    bias: Tensor

    def _make(
        self, shape: ShapeLike, weight: bool, bias: bool, device: DeviceLike, dtype: DType
    ) -> None:
        for name, wanted, fill in (("weight", weight, ones), ("bias", weight and bias, zeros)):
            made = Parameter(fill(shape, dtype=dtype, device=device)) if wanted else None
            self.register_parameter(name, made)

    def reset_parameters(self) -> None:
        """Set the weight to 1 and the bias to 0."""
        if self.weight is not None:
            ones_(self.weight)
        if self.bias is not None:
            zeros_(self.bias)


class LayerNorm(_Norm):
    """Normalises over the last axes, which have the shape `normalized_shape`."""

    def __init__(
        self,
        normalized_shape: ShapeLike,
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: DType = None,
    ) -> None:
        super().__init__()
        self.normalized_shape = tuple(as_shape(normalized_shape))
        self.eps, self.elementwise_affine = eps, elementwise_affine
        self._make(self.normalized_shape, elementwise_affine, bias, device, dtype)

    def forward(self, input: Tensor) -> Tensor:
        return layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        return f"{self.normalized_shape}, eps={self.eps}"


class GroupNorm(_Norm):
    """Normalises each sample over each group of channels."""

    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        eps: float = 1e-5,
        affine: bool = True,
        device: DeviceLike = None,
        dtype: DType = None,
    ) -> None:
        super().__init__()
        if num_groups < 1 or num_channels % num_groups:
            raise ValueError(f"cannot cut {num_channels} channels into {num_groups} equal groups")
        self.num_groups, self.num_channels = num_groups, num_channels
        self.eps, self.affine = eps, affine
        self._make(num_channels, affine, True, device, dtype)

    def forward(self, input: Tensor) -> Tensor:
        return group_norm(input, self.num_groups, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        return f"{self.num_groups}, {self.num_channels}, eps={self.eps}"


class _BatchNorm(_Norm):
    _ranks: ClassVar[tuple[int, ...]]
    running_mean: Tensor
    running_var: Tensor
    num_batches_tracked: Tensor

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        device: DeviceLike = None,
        dtype: DType = None,
    ) -> None:
        super().__init__()
        self.num_features, self.eps, self.momentum = num_features, eps, momentum
        self.affine, self.track_running_stats = affine, track_running_stats
        self._make(num_features, affine, True, device, dtype)
        figures = {
            "running_mean": zeros(num_features, dtype=dtype, device=device),
            "running_var": ones(num_features, dtype=dtype, device=device),
            "num_batches_tracked": zeros((), dtype="int64", device=device),
        }
        for name, figure in figures.items():
            self.register_buffer(name, figure if track_running_stats else None)

    def reset_running_stats(self) -> None:
        """Forget the batches seen so far."""
        if self.track_running_stats:
            zeros_(self.running_mean)
            ones_(self.running_var)
            zeros_(self.num_batches_tracked)

    def reset_parameters(self) -> None:
        """Set the weight to 1 and the bias to 0, and forget the batches seen so far."""
        self.reset_running_stats()
        super().reset_parameters()

    def forward(self, input: Tensor) -> Tensor:
        if input.ndim not in self._ranks:
            wanted = " or ".join([str(rank) for rank in self._ranks])
            raise ValueError(f"expected {wanted} axes, not the shape {tuple(input.shape)}")
        weight, bias, mean, var = self.weight, self.bias, self.running_mean, self.running_var
        if self.training and self.track_running_stats:
            seen = add(self.num_batches_tracked, 1)
            momentum = 1 / int(seen) if self.momentum is None else self.momentum
            result = batch_norm(input, mean, var, weight, bias, True, momentum, self.eps)
            assign(self.num_batches_tracked, seen)
            return result
        if self.training or absent(mean):
            return batch_norm(input, None, None, weight, bias, True, 0.0, self.eps)
        return batch_norm(input, mean, var, weight, bias, False, 0.0, self.eps)

    def extra_repr(self) -> str:
        return f"{self.num_features}, eps={self.eps}, momentum={self.momentum}"


class BatchNorm1d(_BatchNorm):
    """Normalises each channel of (batch, channels) or (batch, channels, width)."""

    _ranks = (2, 3)


class BatchNorm2d(_BatchNorm):
    """Normalises each channel of (batch, channels, height, width)."""

    _ranks = (4,)
