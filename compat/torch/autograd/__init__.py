"""`torch.autograd`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from compat._grad import flags
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import Tensor
from compat.torch import _modules
from compat.torch._functions import grad_modes
from compat.torch.autograd._passes import backward as backward, grad as grad
from compat.torch.autograd.function import Function as Function
from compat.torch.autograd.gradcheck import gradcheck as gradcheck, gradgradcheck as gradgradcheck


class _AnyTensor(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return is_tensor(instance)

    def __call__(cls, data: Tensor, requires_grad: bool = False, volatile: bool = False) -> Tensor:
        return flags.set_requires_grad(
            adapter_of(data).aliasing.detached(data, True), requires_grad
        )


class Variable(metaclass=_AnyTensor):
    """The old way to make a leaf that shares a tensor's memory. Every tensor is an instance."""


class set_detect_anomaly:
    """Set the flag of `torch.is_anomaly_enabled`, for good or for a block. Nothing is checked."""

    def __init__(self, mode: bool, check_nan: bool = True) -> None:
        self._before = grad_modes.is_anomaly_enabled(), grad_modes.is_anomaly_check_nan_enabled()
        grad_modes.set_anomaly_enabled(mode, check_nan)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *error: object) -> None:
        grad_modes.set_anomaly_enabled(*self._before)


@contextmanager
def detect_anomaly(check_nan: bool = True) -> Iterator[None]:
    """As `set_detect_anomaly(True)`, for a block."""
    with set_detect_anomaly(True, check_nan):
        yield


__getattr__ = _modules.complete(__name__)
