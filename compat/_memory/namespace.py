"""The functions behind `compat.cuda` and `compat.xpu`: torch's spellings for one kind of device."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import cast

from compat._contract.devices import DeviceProperties
from compat._devices import accelerators, streams
from compat._devices.accelerators import AcceleratorDevice
from compat._memory import stats
from compat._typing import DeviceLike


class DeviceNamespace:
    """Each `device` is an index, a device of this kind, or `None` for the current device."""

    def __init__(self, kind: str, stream_class: type[streams.Stream]) -> None:
        self._kind, self._stream_class = kind, stream_class

    def _accelerator(self, device: DeviceLike = None) -> AcceleratorDevice:
        return cast("AcceleratorDevice", streams.accelerator_of_type(self._kind, device))

    def _statistic(self, read: Callable[[DeviceLike], int], device: DeviceLike) -> int:
        return read(self._accelerator(device).device) if self.is_available() else 0

    def is_available(self) -> bool:
        """Return whether a device of this kind is present."""
        return self.device_count() > 0

    def device_count(self) -> int:
        """Return how many devices of this kind are present."""
        return accelerators.device_count(self._kind)

    def current_device(self) -> int:
        """Return the index of the current device."""
        return self._accelerator().number

    def set_device(self, device: DeviceLike) -> None:
        """Make `device` the current device: for this thread on torch, for the process on Paddle."""
        kind, index = self._accelerator(device)
        kind.set_current(index)

    @contextmanager
    def device(self, device: DeviceLike) -> Iterator[None]:
        """Make `device` the current device until the block ends."""
        kind, index = self._accelerator(device)
        with kind.selected(index):
            yield

    def get_device_properties(self, device: DeviceLike = None) -> DeviceProperties:
        """Return the device's `.name`, `.vendor`, `.total_memory` and `.capability`."""
        kind, index = self._accelerator(device)
        return kind.properties(index)

    def get_device_name(self, device: DeviceLike = None) -> str | None:
        """Return the device's name, or `None` where the framework does not say."""
        return self.get_device_properties(device).name

    def get_device_capability(self, device: DeviceLike = None) -> tuple[int, int] | None:
        """Return the compute capability as (major, minor), or `None` where there is none."""
        return self.get_device_properties(device).capability

    def synchronize(self, device: DeviceLike = None) -> None:
        """Wait for all work on the device."""
        kind, index = self._accelerator(device)
        kind.synchronize(index)

    def current_stream(self, device: DeviceLike = None) -> streams.Stream:
        """Return the stream that work on the device goes to."""
        return self._stream_class._current(self._accelerator(device))

    @contextmanager
    def stream(self, stream: streams.Stream | None) -> Iterator[None]:
        """Make `stream` and its device current until the block ends."""
        self._accelerator(getattr(stream, "device", None))
        with streams.use_stream(stream):
            yield

    def is_current_stream_capturing(self) -> bool:
        """Return whether work on the current stream is being captured into a graph."""
        return self.is_available() and self._accelerator().kind.is_capturing()

    def empty_cache(self) -> int:
        """Give the cache of every device of this kind back, and return the bytes released."""
        return stats.empty_cache(self._kind) if self.is_available() else 0

    def memory_allocated(self, device: DeviceLike = None) -> int:
        """Return the bytes that tensors hold on the device."""
        return self._statistic(stats.memory_allocated, device)

    def memory_reserved(self, device: DeviceLike = None) -> int:
        """Return the bytes that the allocator holds on the device."""
        return self._statistic(stats.memory_reserved, device)

    def max_memory_allocated(self, device: DeviceLike = None) -> int:
        """Return the peak of `memory_allocated`."""
        return self._statistic(stats.max_memory_allocated, device)

    def max_memory_reserved(self, device: DeviceLike = None) -> int:
        """Return the peak of `memory_reserved`."""
        return self._statistic(stats.max_memory_reserved, device)

    def memory_stats(self, device: DeviceLike = None) -> dict[str, int]:
        """Return the allocator's statistics, by torch's keys."""
        return stats.memory_stats(self._accelerator(device).device) if self.is_available() else {}

    def memory_summary(self, device: DeviceLike = None, abbreviated: bool = False) -> str:
        """Return `memory_stats` as a table to print."""
        return stats.memory_summary(self._accelerator(device).device, abbreviated)

    def reset_peak_memory_stats(self, device: DeviceLike = None) -> None:
        """Start both peaks again from the present statistics."""
        if self.is_available():
            stats.reset_peak_memory_stats(self._accelerator(device).device)

    def mem_get_info(self, device: DeviceLike = None) -> tuple[int, int]:
        """Return the free and the total bytes of the device."""
        return (
            stats.mem_get_info(self._accelerator(device).device) if self.is_available() else (0, 0)
        )
