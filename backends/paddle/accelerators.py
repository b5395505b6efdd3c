"""Paddle's kinds of accelerator.

Building a place for an absent device ends the process before Paddle 3.1, and several calls
segfault in a build without their device. Callers check `count()` and `usable()` first.
"""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any

import paddle
from paddle.base import core

from compat._contract.devices import DeviceFeatures, DeviceProperties, Statistic
from compat._errors import UnsupportedError

from .amp import autocast_here
from .random import native_state, plain_state
from .versions import VERSION, too_old
from .xpu_streams import XpuEvent, XpuStream

_HALVES = ("float16", "bfloat16")


class Kind(ABC):
    def __init__(self, type: str, native_type: str) -> None:
        self.type, self._native_type = type, native_type

    @abstractmethod
    def count(self) -> int: ...
    @abstractmethod
    def place(self, index: int) -> Any: ...
    @abstractmethod
    def _memory_call(self, name: str) -> Any:
        """Return Paddle's memory function `name` for this kind, or raise `UnsupportedError`."""

    @abstractmethod
    def properties(self, index: int) -> DeviceProperties: ...
    @abstractmethod
    def free_and_total(self, index: int) -> tuple[int, int]: ...

    @abstractmethod
    def features(self, index: int) -> DeviceFeatures: ...
    @abstractmethod
    def _generator(self, index: int) -> Any: ...

    def multiprocessors(self, index: int) -> int | None:
        return None

    def _text(self, index: int) -> str:
        # Not a tensor's own place, which most of Paddle's device calls refuse.
        return f"{self._native_type}:{index}"

    def usable(self) -> Sequence[int]:
        # Paddle's launcher sets this. Other devices are still counted, but fail on first use.
        selected = os.environ.get(f"FLAGS_selected_{self._native_type}s", "").split(",")
        chosen = [int(item) for item in selected if item.strip().isdigit()]
        return [index for index in chosen if index < self.count()] or range(self.count())

    def current(self) -> int:
        kind, _, index = paddle.get_device().partition(":")
        return int(index) if kind == self._native_type else self.usable()[0]

    def set_current(self, index: int) -> None:
        paddle.set_device(self._text(index))

    @contextmanager
    def selected(self, index: int) -> Iterator[None]:
        previous = paddle.get_device()
        self.set_current(index)
        try:
            yield
        finally:
            paddle.set_device(previous)

    def _on_the_driver(self, index: int) -> AbstractContextManager[None]:
        """As `selected`, for a call that goes by the driver's current device."""
        return self.selected(index)

    def synchronize(self, index: int) -> None:
        paddle.device.synchronize(self._text(index))

    def cards_in_use(self) -> Sequence[int]:
        # Emptying an idle device starts it, which takes hundreds of megabytes.
        try:
            return [index for index in self.usable() if self.memory("memory_reserved", index)]
        except (RuntimeError, ValueError, AssertionError):
            return self.usable()

    def empty_cache(self) -> None:
        self._memory_call("empty_cache")()

    def memory(self, statistic: Statistic, index: int) -> int:
        # Always with an index: without one, Paddle reads device 0 of a plugin.
        return int(self._memory_call(statistic)(index))

    def allocator_statistics(self, index: int) -> Mapping[str, int]:
        return {}

    def reset_peaks(self, index: int) -> None:
        # Not reset_peak_memory_stats, which ignores its device and the reserved peak.
        self._memory_call("reset_max_memory_allocated")(index)
        self._memory_call("reset_max_memory_reserved")(index)

    def has_streams(self) -> bool:
        return True

    def new_stream(self, index: int, priority: int) -> Any:
        return paddle.device.Stream(self._text(index), 1 if priority < 0 else 2)

    def current_stream(self, index: int) -> Any:
        return paddle.device.current_stream(self._text(index))

    def set_stream(self, stream: Any) -> None:
        paddle.device.set_stream(stream)

    def stream_handle(self, stream: Any) -> int:
        return int(stream._as_parameter_.value or 0)

    def record_stream(self, x: Any, stream: Any) -> None:
        # Paddle has no call for a given stream on every device. Waiting is as safe, and slower.
        stream.synchronize()

    def new_event(self, index: int, timing: bool) -> Any:
        # From 3.3 an event takes no device, and belongs to the current one.
        with self._on_the_driver(index):
            return paddle.device.Event(enable_timing=timing)

    def times_events(self) -> bool:
        return False

    def is_capturing(self) -> bool:
        return False

    @contextmanager
    def autocast(self, index: int, dtype: str, enabled: bool) -> Iterator[None]:
        # Paddle casts for its current device, whichever the tensors are on.
        with self.selected(index), autocast_here(dtype, enabled):
            yield

    def seed(self, index: int, seed: int) -> None:
        self._generator(index).manual_seed(seed % 2**63)

    def initial_seed(self, index: int) -> int:
        return int(self._generator(index).initial_seed())

    def rng_state(self, index: int) -> object:
        with self.selected(index):  # on 2.6 these calls fail when they are given a device
            return plain_state(paddle.get_rng_state()[index])

    def set_rng_state(self, index: int, state: Any) -> None:
        with self.selected(index):
            states = paddle.get_rng_state()
            states[index] = native_state(state)
            paddle.set_rng_state(states)


class Cuda(Kind):
    """NVIDIA's devices, and AMD's in a ROCm build."""

    def count(self) -> int:
        return int(paddle.device.cuda.device_count()) if paddle.is_compiled_with_cuda() else 0

    def place(self, index: int) -> Any:
        return paddle.CUDAPlace(index)

    def _generator(self, index: int) -> Any:
        return core.default_cuda_generator(index)

    @contextmanager
    def _on_the_driver(self, index: int) -> Iterator[None]:
        # Choosing a device does not tell the driver. Running an operation there does.
        with self.selected(index):
            paddle.empty([1])
            yield

    def features(self, index: int) -> DeviceFeatures:
        is_old = paddle.device.cuda.get_device_properties(index).major < 8
        return DeviceFeatures(half_kernels=("float16",) if is_old else _HALVES)

    def multiprocessors(self, index: int) -> int | None:
        return int(paddle.device.cuda.get_device_properties(index).multi_processor_count)

    def _memory_call(self, name: str) -> Any:
        if not hasattr(paddle.device.cuda, name):
            raise too_old(f"{name} on CUDA", "3.0")
        return getattr(paddle.device.cuda, name)

    def properties(self, index: int) -> DeviceProperties:
        native = paddle.device.cuda.get_device_properties(index)
        vendor = "AMD" if paddle.is_compiled_with_rocm() else "NVIDIA"
        return DeviceProperties(
            native.name, vendor, native.total_memory, (native.major, native.minor)
        )

    def free_and_total(self, index: int) -> tuple[int, int]:
        if VERSION >= (3, 3):
            free, total = paddle.cuda.mem_get_info(index)
            return free, total
        with self._on_the_driver(index):
            total = paddle.device.cuda.get_device_properties(index).total_memory
            return core.gpu_memory_available(), total

    def times_events(self) -> bool:
        return VERSION >= (3, 0)  # before, elapsed_time is always 0

    def is_capturing(self) -> bool:
        return bool(core.is_cuda_graph_capturing())


class Xpu(Kind):
    """Kunlunxin's accelerators."""

    def __init__(self, type: str, native_type: str) -> None:
        super().__init__(type, native_type)
        self._streams: dict[int, XpuStream] = {}

    def count(self) -> int:
        return int(paddle.device.xpu.device_count()) if paddle.is_compiled_with_xpu() else 0

    def place(self, index: int) -> Any:
        return paddle.XPUPlace(index)

    def _generator(self, index: int) -> Any:
        return core.default_xpu_generator(index)

    def features(self, index: int) -> DeviceFeatures:
        # It holds float64 and complex tensors, but computes on them by way of the host.
        has_bfloat16 = core.is_bfloat16_supported(self.place(index))
        return DeviceFeatures(False, False, False, _HALVES if has_bfloat16 else ("float16",))

    def _memory_call(self, name: str) -> Any:
        # Never the generic paddle.device.empty_cache, which fails on an XPU build of 3.2.
        if not hasattr(paddle.device.xpu, name):
            raise too_old(f"{name} on XPU", "3.0" if name == "empty_cache" else "3.2")
        return getattr(paddle.device.xpu, name)

    def properties(self, index: int) -> DeviceProperties:
        total = getattr(paddle.device.xpu, "memory_total", None)
        return DeviceProperties(vendor="Kunlunxin", total_memory=total(index) if total else None)

    def free_and_total(self, index: int) -> tuple[int, int]:
        total = self._memory_call("memory_total")(index)
        return total - self._memory_call("memory_used")(index), total

    def has_streams(self) -> bool:
        return VERSION >= (3, 2)

    def new_stream(self, index: int, priority: int) -> Any:
        return XpuStream(super().new_stream(index, priority), index)

    def current_stream(self, index: int) -> Any:
        # Asking Paddle waits for the device, and gives an object that follows each later change.
        if index not in self._streams:
            self._streams[index] = XpuStream(super().current_stream(index), index)
        return self._streams[index]

    def set_stream(self, stream: Any) -> None:
        super().set_stream(stream.native)
        self._streams[stream.index] = stream

    def new_event(self, index: int, timing: bool) -> Any:
        return XpuEvent(super().new_event(index, timing))


class Plugin(Kind):
    """A CustomDevice plugin, such as an NPU.

    Its statistics come from Paddle's core: the public functions are missing or broken before 3.3,
    and serve another kind in a CUDA or XPU build.
    """

    def count(self) -> int:
        return int(core.get_custom_device_count(self._native_type))

    def place(self, index: int) -> Any:
        return paddle.CustomPlace(self._native_type, index)

    def _generator(self, index: int) -> Any:
        return core.default_custom_device_generator(self.place(index))

    def features(self, index: int) -> DeviceFeatures:
        return _registered_features(self._native_type)

    def _memory_call(self, name: str) -> Any:
        if name == "empty_cache":
            if not hasattr(core, "device_empty_cache"):
                raise too_old(f"empty_cache on {self.type}", "3.2")
            return core.device_empty_cache
        if VERSION < (3, 0):
            raise too_old(f"{name} on {self.type}", "3.0")
        counter = "Allocated" if name.endswith("allocated") else "Reserved"
        call = {
            "memory": core.device_memory_stat_current_value,
            "max": core.device_memory_stat_peak_value,
            "reset": core.device_memory_stat_reset_peak_value,
        }[name.partition("_")[0]]
        return lambda index: call(counter, index)

    def properties(self, index: int) -> DeviceProperties:
        try:
            native = paddle.device.get_device_properties(self._text(index))
        except (AttributeError, RuntimeError, ValueError):  # optional, in Paddle and in a plugin
            return DeviceProperties()
        return DeviceProperties(native.name or None, None, native.total_memory or None)

    def free_and_total(self, index: int) -> tuple[int, int]:
        raise UnsupportedError(
            f"Paddle cannot report the free memory of {self.type}. "
            "Use memory_reserved(), or the vendor's own tool."
        )


@cache
def _registered_features(plugin: str) -> DeviceFeatures:
    """Go by the plugin's matrix products. With none of its own, it borrows all from the CPU."""
    kernels = core._get_all_register_op_kernels("phi").get("matmul_v2", ())
    own = " ".join(kernel for kernel in kernels if f"Place({plugin}:" in kernel)
    if not own:
        return DeviceFeatures()
    halves = tuple(name for name in _HALVES if f"::{name}]" in own)
    return DeviceFeatures("[double]" in own, "complex<" in own, "[int64_t]" in own, halves)
