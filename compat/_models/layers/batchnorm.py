"""Batch and instance norms, which can keep running statistics."""

from __future__ import annotations

from typing import Any, ClassVar

from compat._grad.higher_order import mode
from compat._models import initializers as init
from compat._models.layers.weights import add_norm_weights, reset_norm
from compat._models.module import Module, settings_of
from compat._ops import nn as F
from compat._ops.conversion import assign
from compat._ops.creation import ones, zeros
from compat._ops.elementwise import add
from compat._ops.shapes import expand_dims, squeeze
from compat._typing import DeviceLike, DType, Tensor


class _NormBase(Module):
    _version = 2
    _compat_ranks: ClassVar[tuple[int, ...]]
    weight: Tensor
    bias: Tensor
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
        *,
        bias: bool = True,
    ) -> None:
        super().__init__()
        self.num_features, self.eps, self.momentum = num_features, eps, momentum
        self.affine, self.track_running_stats = affine, track_running_stats
        add_norm_weights(self, num_features, affine, bias, device, dtype)
        statistics = {
            "running_mean": zeros(num_features, dtype=dtype, device=device),
            "running_var": ones(num_features, dtype=dtype, device=device),
            "num_batches_tracked": zeros((), dtype="int64", device=device),
        }
        for name, statistic in statistics.items():
            self.register_buffer(name, statistic if track_running_stats else None)
        self.reset_parameters()

    def reset_running_stats(self) -> None:
        """Forget the batches seen so far."""
        if self.track_running_stats:
            init.zeros_(self.running_mean)
            init.ones_(self.running_var)
            init.zeros_(self.num_batches_tracked)

    def reset_parameters(self) -> None:
        """Set the weight to 1 and the bias to 0, and forget the batches seen so far."""
        self.reset_running_stats()
        reset_norm(self.weight, self.bias)

    def _check_input_dim(self, input: Tensor) -> None:
        if input.ndim not in self._compat_ranks:
            wanted = " or ".join([f"{rank}D" for rank in self._compat_ranks])
            raise ValueError(f"expected {wanted} input, not the shape {tuple(input.shape)}")

    def _load_from_state_dict(
        self,
        state_dict: dict[str, Any],
        prefix: str,
        local_metadata: dict[str, Any],
        *args: Any,
        **kwargs: Any,
    ) -> None:
        if (local_metadata.get("version") or 1) < 2 and self.track_running_stats:
            state_dict.setdefault(prefix + "num_batches_tracked", self.num_batches_tracked)
        super()._load_from_state_dict(state_dict, prefix, local_metadata, *args, **kwargs)

    def extra_repr(self) -> str:
        return (
            f"{self.num_features}, {settings_of(self, 'eps', 'momentum', 'affine')}, "
            f"bias={self.bias is not None}, track_running_stats={self.track_running_stats}"
        )


class _BatchNorm(_NormBase):
    _compat_function: ClassVar[Any] = staticmethod(F.batch_norm)

    def forward(self, input: Tensor) -> Tensor:
        self._check_input_dim(input)
        normalize, momentum = self._compat_function, self.momentum or 0.0
        weight, bias, mean, var = self.weight, self.bias, self.running_mean, self.running_var
        if not self.training:
            return normalize(input, mean, var, weight, bias, mean is None, momentum, self.eps)
        if not self.track_running_stats:
            return normalize(input, None, None, weight, bias, True, momentum, self.eps)
        count = self.num_batches_tracked
        if count is None or mode.recomputing:  # a checkpoint's second run is no new batch
            return normalize(input, mean, var, weight, bias, True, momentum, self.eps)
        seen = add(count, 1)
        if self.momentum is None:
            momentum = 1 / int(seen)
        result = normalize(input, mean, var, weight, bias, True, momentum, self.eps)
        assign(count, seen)
        return result


class BatchNorm1d(_BatchNorm):
    """Normalises each channel of (batch, channels) or (batch, channels, width)."""

    _compat_ranks = (2, 3)


class BatchNorm2d(_BatchNorm):
    """Normalises each channel of (batch, channels, height, width)."""

    _compat_ranks = (4,)


class BatchNorm3d(_BatchNorm):
    """Normalises each channel of (batch, channels, depth, height, width)."""

    _compat_ranks = (5,)


class _InstanceNorm(_NormBase):
    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = False,
        track_running_stats: bool = False,
        device: DeviceLike = None,
        dtype: DType = None,
        *,
        bias: bool = True,
    ) -> None:
        settings = eps, momentum, affine, track_running_stats
        super().__init__(num_features, *settings, device, dtype, bias=bias)

    def _get_no_batch_dim(self) -> int:
        return self._compat_ranks[0]

    def _apply_instance_norm(self, input: Tensor) -> Tensor:
        tensors = self.running_mean, self.running_var, self.weight, self.bias
        from_input = self.training or not self.track_running_stats
        return F.instance_norm(input, *tensors, from_input, self.momentum or 0.0, self.eps)

    def forward(self, input: Tensor) -> Tensor:
        self._check_input_dim(input)
        channels = input.shape[-self._get_no_batch_dim()]
        if self.affine and channels != self.num_features:
            raise ValueError(f"expected {self.num_features} channels, not {channels}")
        if input.ndim > self._get_no_batch_dim():
            return self._apply_instance_norm(input)
        return squeeze(self._apply_instance_norm(expand_dims(input, axis=0)), 0)


class InstanceNorm1d(_InstanceNorm):
    """Normalises each channel of each sample, over its width."""

    _compat_ranks = (2, 3)


class InstanceNorm2d(_InstanceNorm):
    """Normalises each channel of each sample, over its height and width."""

    _compat_ranks = (3, 4)


class InstanceNorm3d(_InstanceNorm):
    """Normalises each channel of each sample, over its depth, height and width."""

    _compat_ranks = (4, 5)
