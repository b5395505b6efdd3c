"""Layers that take the number of their inputs from the first call, or from a state dict."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from compat._devices.placement import device_of
from compat._models.layers import batchnorm, conv
from compat._models.layers.linear import Linear
from compat._models.parameter import (
    UninitializedBuffer,
    UninitializedParameter,
    is_lazy,
    is_parameter,
)
from compat._typing import DeviceLike, DType, ShapeLike, Tensor


class LazyModuleMixin:
    """Calls `initialize_parameters` with the first input, and then becomes `cls_to_become`."""

    cls_to_become: ClassVar[type[Any] | None] = None

    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._load_hook = self._register_load_state_dict_pre_hook(self._lazy_load_hook)
        self._initialize_hook = self.register_forward_pre_hook(
            self._infer_parameters, with_kwargs=True
        )

    def initialize_parameters(self, *args: Any, **kwargs: Any) -> None:
        """Define this to give each uninitialized tensor its shape and values."""
        raise NotImplementedError(f"{type(self).__name__} must define initialize_parameters")

    def has_uninitialized_params(self: Any) -> bool:
        """Return whether any of the module's own tensors still waits for its shape."""
        return any(map(is_lazy, [*self._parameters.values(), *self._buffers.values()]))

    def _lazy_load_hook(self: Any, state_dict: Mapping[str, Any], prefix: str, *args: Any) -> None:
        for name, x in [*self._parameters.items(), *self._buffers.items()]:
            shape = tuple(getattr(state_dict.get(prefix + name), "shape", (0,)))
            if is_lazy(x) and shape != (0,):
                x.materialize(shape)

    def _infer_parameters(
        self: Any, module: Any, args: Any, kwargs: dict[str, Any] | None = None
    ) -> None:
        module.initialize_parameters(*args, **(kwargs or {}))
        if module.has_uninitialized_params():
            raise RuntimeError(f"{type(module).__name__} left some of its tensors without a shape")
        for handle in ("_initialize_hook", "_load_hook"):
            vars(module).pop(handle).remove()
        if module.cls_to_become is not None:
            module.__class__ = module.cls_to_become


class _Lazy(LazyModuleMixin):
    """A layer is built with 0 inputs, and these names of it then hold uninitialized tensors."""

    _compat_lazy = ("weight", "bias")

    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        self.__dict__["_compat_is_built"] = False
        super().__init__(*args, **kwargs)
        del self._compat_is_built
        self._compat_mark(is_new=True)

    def _compat_mark(self, is_new: bool = False) -> None:
        """Mark the empty tensors as uninitialized. A buffer loses its mark in a cast or a copy."""
        for name in self._compat_lazy:
            if (
                (x := getattr(self, name)) is not None
                and not is_lazy(x)
                and (is_new or 0 in x.shape)
            ):
                kind = UninitializedParameter if is_parameter(x) else UninitializedBuffer
                setattr(self, name, kind(device=device_of(x), dtype=x.dtype))

    def reset_parameters(self: Any) -> None:
        """Draw the weights, once they have shapes."""
        if vars(self).get("_compat_is_built", True) and not self.has_uninitialized_params():
            super().reset_parameters()  # type: ignore[misc]

    def _lazy_load_hook(self, *args: Any) -> None:
        self._compat_mark()
        super()._lazy_load_hook(*args)

    def _compat_materialize(self, *shapes: Sequence[int]) -> None:
        self._compat_mark()
        if self.has_uninitialized_params():
            for name, shape in zip(self._compat_lazy, shapes, strict=True):
                if is_lazy(x := getattr(self, name)):
                    x.materialize(shape)
            self.reset_parameters()


class LazyLinear(_Lazy, Linear):
    """A `Linear` that finds its `in_features`."""

    cls_to_become = Linear

    def __init__(
        self, out_features: int, bias: bool = True, device: DeviceLike = None, dtype: DType = None
    ) -> None:
        super().__init__(0, out_features, bias, device, dtype)

    def initialize_parameters(self, input: Tensor) -> None:
        self.in_features = input.shape[-1]
        self._compat_materialize((self.out_features, self.in_features), (self.out_features,))


class _LazyConvXdMixin(_Lazy):
    def __init__(
        self, out_channels: int, kernel_size: ShapeLike, *args: Any, **kwargs: Any
    ) -> None:
        super().__init__(0, out_channels, kernel_size, *args, **kwargs)

    def initialize_parameters(self: Any, input: Tensor, *args: Any, **kwargs: Any) -> None:
        rank = self._compat_rank
        if input.ndim not in (rank + 1, rank + 2):
            raise ValueError(f"expected {rank + 1} or {rank + 2} axes, not {tuple(input.shape)}")
        self.in_channels = input.shape[-rank - 1]
        if self.in_channels % self.groups:
            raise ValueError(f"groups={self.groups} must divide the {self.in_channels} channels")
        channels = self.out_channels, self.in_channels
        first, second = reversed(channels) if self.transposed else channels
        self._compat_materialize((first, second // self.groups, *self.kernel_size), channels[:1])


class _LazyNormBase(_Lazy):
    _compat_lazy = ("weight", "bias", "running_mean", "running_var")  # type: ignore[assignment]

    def __init__(
        self,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        device: DeviceLike = None,
        dtype: DType = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__(0, eps, momentum, affine, track_running_stats, device, dtype, bias=bias)

    def initialize_parameters(self, input: Tensor) -> None:
        self.num_features = input.shape[1]
        self._compat_materialize(*[(self.num_features,)] * 4)


class LazyConv1d(_LazyConvXdMixin, conv.Conv1d):
    """A `Conv1d` that finds its `in_channels`."""

    cls_to_become = conv.Conv1d


class LazyConv2d(_LazyConvXdMixin, conv.Conv2d):
    """A `Conv2d` that finds its `in_channels`."""

    cls_to_become = conv.Conv2d


class LazyConv3d(_LazyConvXdMixin, conv.Conv3d):
    """A `Conv3d` that finds its `in_channels`."""

    cls_to_become = conv.Conv3d


class LazyConvTranspose1d(_LazyConvXdMixin, conv.ConvTranspose1d):
    """A `ConvTranspose1d` that finds its `in_channels`."""

    cls_to_become = conv.ConvTranspose1d


class LazyConvTranspose2d(_LazyConvXdMixin, conv.ConvTranspose2d):
    """A `ConvTranspose2d` that finds its `in_channels`."""

    cls_to_become = conv.ConvTranspose2d


class LazyConvTranspose3d(_LazyConvXdMixin, conv.ConvTranspose3d):
    """A `ConvTranspose3d` that finds its `in_channels`."""

    cls_to_become = conv.ConvTranspose3d


class LazyBatchNorm1d(_LazyNormBase, batchnorm.BatchNorm1d):
    """A `BatchNorm1d` that finds its `num_features`."""

    cls_to_become = batchnorm.BatchNorm1d


class LazyBatchNorm2d(_LazyNormBase, batchnorm.BatchNorm2d):
    """A `BatchNorm2d` that finds its `num_features`."""

    cls_to_become = batchnorm.BatchNorm2d


class LazyBatchNorm3d(_LazyNormBase, batchnorm.BatchNorm3d):
    """A `BatchNorm3d` that finds its `num_features`."""

    cls_to_become = batchnorm.BatchNorm3d


class LazyInstanceNorm1d(_LazyNormBase, batchnorm.InstanceNorm1d):
    """An `InstanceNorm1d` that finds its `num_features`."""

    cls_to_become = batchnorm.InstanceNorm1d


class LazyInstanceNorm2d(_LazyNormBase, batchnorm.InstanceNorm2d):
    """An `InstanceNorm2d` that finds its `num_features`."""

    cls_to_become = batchnorm.InstanceNorm2d


class LazyInstanceNorm3d(_LazyNormBase, batchnorm.InstanceNorm3d):
    """An `InstanceNorm3d` that finds its `num_features`."""

    cls_to_become = batchnorm.InstanceNorm3d
