"""Running out of memory, pinned and shared memory, and the module of a kind of device."""

from __future__ import annotations

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

from compat._devices import streams
from compat._devices.accelerators import best_device
from compat._devices.placement import device_of
from compat._errors import DeviceError
from compat._memory.oom import is_framework_oom
from compat._registry.dispatch import adapter_of
from compat._typing import DeviceLike, Tensor
from compat.torch import _streams, _types
from compat.torch._table import FUNCTIONS, export, method


class _AnyOutOfMemory(type):
    def __instancecheck__(cls, instance: object) -> bool:
        if cls is OutOfMemoryError and isinstance(instance, BaseException):
            return is_framework_oom(instance)
        return super().__instancecheck__(instance)


class OutOfMemoryError(RuntimeError, metaclass=_AnyOutOfMemory):
    """The framework ran out of memory. In adopted code, `except` catches Paddle's error by it."""

    __module__ = "compat.torch"


class AcceleratorError(RuntimeError):
    """An accelerator's driver failed."""

    __module__ = "compat.torch"


FUNCTIONS.update(
    OutOfMemoryError=OutOfMemoryError,
    AcceleratorError=AcceleratorError,
    Stream=_streams.Stream,
    Event=_streams.EventOnAnyDevice,
)


def caught(classes: Any) -> Any:
    """Return what an adopted `except classes` is to match the error in flight against.

    Python matches without `__instancecheck__`, and Paddle runs out of memory with a `MemoryError`.
    """
    error = sys.exc_info()[1]
    if not isinstance(error, (MemoryError, OSError, SystemError)) or not is_framework_oom(error):
        return classes
    if not issubclass(OutOfMemoryError, classes):
        return classes
    if "out of memory" not in str(error):  # the words that handlers look for
        kind = next((ours for own, ours in _ALLOCATORS.items() if own in str(error)), "Device")
        error.args = (f"{kind} out of memory. {error}",)
    return type(error)


_ALLOCATORS = {"GPU": "CUDA", "XPU": "XPU", "cpu_allocator": "CPU"}


@export()
def get_device_module(device: DeviceLike = None) -> ModuleType:
    """Return `torch.cuda` or its like for `device`, by default for the best one present."""
    kind = (best_device() if device is None else _types.device(device)).type
    if kind not in ("cpu", "cuda", "xpu", "mps"):
        raise DeviceError(f"there is no torch.{kind}. Use torch.accelerator.")
    return import_module(f"compat.torch.{kind}")


@method()
def pin_memory(self: Tensor, device: DeviceLike = None) -> Tensor:
    """Return a copy for moving to an accelerator: page-locked on torch, ordinary on Paddle."""
    if device_of(self).type != "cpu":
        raise RuntimeError(f"a tensor on {device_of(self)} cannot be pinned. Use x.cpu() first.")
    return self if is_pinned(self) else adapter_of(self).devices.pinned(self)


@method()
def is_pinned(self: Tensor, device: DeviceLike = None) -> bool:
    """Return whether the tensor is in page-locked memory."""
    return adapter_of(self).devices.is_pinned(self)


method()(streams.record_stream)


@method()
def share_memory_(self: Tensor) -> Tensor:
    """Move a CPU tensor to memory that other processes can write, where the framework can."""
    return adapter_of(self).modules.share_memory(self) if device_of(self).type == "cpu" else self
