"""torch's kinds of accelerator. Each is a module with some of the names of `torch.cuda`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Any, ClassVar

import torch

from compat._contract.devices import DeviceFeatures, DeviceProperties, Statistic
from compat._errors import UnsupportedError

from .amp import autocast_on

_HALVES = ("float16", "bfloat16")


class Kind:
    """A kind whose module is `torch.<type>`. Names are looked up at each call, never at import."""

    vendor: ClassVar[str | None] = None

    def __init__(self, type: str) -> None:
        self.type = type

    def _find(self, name: str) -> Any:
        return getattr(getattr(torch, self.type, None), name, None)

    def _call(self, name: str, *args: object, **kwargs: object) -> Any:
        function = self._find(name)
        if function is None:
            raise UnsupportedError(f"torch {torch.__version__} has no {name} for {self.type}.")
        return function(*args, **kwargs)

    def count(self) -> int:
        present = self._find("is_available") and self._call("is_available")
        return int(self._call("device_count")) if present else 0

    # torch.compile cannot trace `device_count`. This is `torch.compiler.assume_constant_result`,
    # without the second that importing the compiler takes.
    count._dynamo_marked_constant = True  # type: ignore[attr-defined]

    def usable(self) -> Sequence[int]:
        return range(self.count())

    def _started(self) -> bool:
        is_initialized = self._find("is_initialized")
        return not is_initialized or bool(is_initialized())

    def current(self) -> int:
        # Asking would start the device, and until it starts the answer is 0.
        return int(self._find("current_device")()) if self._started() else 0

    def set_current(self, index: int) -> None:
        self._call("set_device", index)

    @contextmanager
    def selected(self, index: int) -> Iterator[None]:
        previous = self.current()
        self.set_current(index)
        try:
            yield
        finally:
            self.set_current(previous)

    def place(self, index: int) -> torch.device:
        return torch.device(self.type, index)

    def properties(self, index: int) -> DeviceProperties:
        native = self._call("get_device_properties", index)
        return DeviceProperties(native.name, self.vendor, native.total_memory)

    def features(self, index: int) -> DeviceFeatures:
        return DeviceFeatures(half_kernels=_HALVES)

    def multiprocessors(self, index: int) -> int | None:
        return getattr(self._call("get_device_properties", index), "multi_processor_count", None)

    def synchronize(self, index: int) -> None:
        self._call("synchronize", index)

    def cards_in_use(self) -> Sequence[int]:
        return self.usable() if self._started() else ()

    def empty_cache(self) -> None:
        self._call("empty_cache")

    def memory(self, statistic: Statistic, index: int) -> int:
        return int(self._call(statistic, index))

    def allocator_statistics(self, index: int) -> Mapping[str, int]:
        return self._call("memory_stats", index) if self._find("memory_stats") else {}

    def reset_peaks(self, index: int) -> None:
        if self._started():
            self._call("reset_peak_memory_stats", index)

    def free_and_total(self, index: int) -> tuple[int, int]:
        free, total = self._call("mem_get_info", index)
        return free, total

    def has_streams(self) -> bool:
        return True

    def new_stream(self, index: int, priority: int) -> Any:
        return self._call("Stream", self.place(index), priority=priority)

    def current_stream(self, index: int) -> Any:
        return self._call("current_stream", index)

    def set_stream(self, stream: Any) -> None:
        self._call("set_stream", stream)

    def stream_handle(self, stream: Any) -> int:
        return int(getattr(stream, f"{self.type}_stream"))

    def record_stream(self, x: torch.Tensor, stream: Any) -> None:
        x.record_stream(stream)

    def new_event(self, index: int, timing: bool) -> Any:
        return self._call("Event", enable_timing=timing)

    def times_events(self) -> bool:
        return True

    def is_capturing(self) -> bool:
        name = "is_current_stream_capturing"
        return bool(self._started() and self._find(name) and self._call(name))

    def autocast(self, index: int, dtype: str, enabled: bool) -> AbstractContextManager[object]:
        return autocast_on(self.type, dtype, enabled)

    def seed(self, index: int, seed: int) -> None:
        # Seeding the current device starts none, which choosing another would.
        with nullcontext() if index == self.current() else self.selected(index):
            self._call("manual_seed", seed)

    def initial_seed(self, index: int) -> int:
        with self.selected(index):
            return int(self._call("initial_seed"))

    def rng_state(self, index: int) -> object:
        return bytes(self._call("get_rng_state", self.place(index)).tolist())

    def set_rng_state(self, index: int, state: Any) -> None:
        # Not torch.tensor, which follows torch's default device.
        on_host = torch.frombuffer(bytearray(state), dtype=torch.uint8)
        self._call("set_rng_state", on_host, self.place(index))


class _Gpu(Kind):
    @contextmanager
    def selected(self, index: int) -> Iterator[None]:
        # torch's own block goes back without starting the previous device, as set_device would.
        with self._call("device", index):
            yield


class Cuda(_Gpu):
    """NVIDIA's GPUs, and AMD's in a ROCm build."""

    def features(self, index: int) -> DeviceFeatures:
        return DeviceFeatures(integer_products=False, half_kernels=_HALVES)

    def properties(self, index: int) -> DeviceProperties:
        native = self._call("get_device_properties", index)
        vendor = "AMD" if torch.version.hip else "NVIDIA"
        return DeviceProperties(
            native.name, vendor, native.total_memory, (native.major, native.minor)
        )


class Xpu(_Gpu):
    """Intel's GPUs, some of which have no float64."""

    vendor = "Intel"

    def features(self, index: int) -> DeviceFeatures:
        float64 = bool(self._call("get_device_properties", index).has_fp64)
        return DeviceFeatures(float64, integer_products=False, half_kernels=_HALVES)

    def stream_handle(self, stream: Any) -> int:
        return int(stream.sycl_queue)


class Mps(Kind):
    """Apple's GPU: one device, one queue, and no peak statistics."""

    _STATISTICS: ClassVar = {
        "memory_allocated": "current_allocated_memory",
        "memory_reserved": "driver_allocated_memory",
    }

    def current(self) -> int:
        return 0

    def set_current(self, index: int) -> None:
        pass

    def properties(self, index: int) -> DeviceProperties:
        return DeviceProperties(vendor="Apple", total_memory=self._call("recommended_max_memory"))

    def features(self, index: int) -> DeviceFeatures:
        return DeviceFeatures(float64=False, half_kernels=_HALVES)

    def synchronize(self, index: int) -> None:
        self._call("synchronize")

    def memory(self, statistic: Statistic, index: int) -> int:
        return int(self._call(self._STATISTICS.get(statistic, statistic)))

    def free_and_total(self, index: int) -> tuple[int, int]:
        total = self._call("recommended_max_memory")
        return max(0, total - self.memory("memory_reserved", index)), total

    def has_streams(self) -> bool:
        return False


class Plugin(Kind):
    """An out-of-tree device, such as an NPU. `torch.accelerator` serves what its module lacks."""

    _GENERIC_NAMES: ClassVar = {
        "current_device": "current_device_index",
        "set_device": "set_device_index",
        "mem_get_info": "get_memory_info",
    }

    def _find(self, name: str) -> Any:
        own = getattr(getattr(torch, self.type, None), name, None)
        return own or getattr(torch.accelerator, self._GENERIC_NAMES.get(name, name), None)

    def properties(self, index: int) -> DeviceProperties:
        if self._find("get_device_properties"):
            return super().properties(index)
        try:
            return DeviceProperties(total_memory=self.free_and_total(index)[1])
        except RuntimeError:
            return DeviceProperties()

    def features(self, index: int) -> DeviceFeatures:
        return _tried_features(self.place(index))

    def new_stream(self, index: int, priority: int) -> Any:
        return (self._find("Stream") or torch.Stream)(self.place(index), priority=priority)

    def stream_handle(self, stream: Any) -> int:
        for name in (f"{self.type}_stream", "native_handle"):
            if hasattr(stream, name):
                return int(getattr(stream, name))
        raise UnsupportedError(f"torch {torch.__version__} has no stream handle for {self.type}.")

    def new_event(self, index: int, timing: bool) -> Any:
        if self._find("Event"):
            return super().new_event(index, timing)
        return torch.Event(self.place(index), enable_timing=timing)


@cache
def _tried_features(place: torch.device) -> DeviceFeatures:
    """A plugin does not say what it has, so try one product in each dtype."""

    def has(name: str) -> bool:
        try:
            x = torch.ones((1, 1), dtype=getattr(torch, name), device=place)
            x @ x
        except (RuntimeError, TypeError):
            return False
        return bool(x.dtype == getattr(torch, name))  # some narrow float64 unasked

    halves = tuple(filter(has, _HALVES))
    return DeviceFeatures(has("float64"), has("complex64"), has("int64"), halves)
