"""`track_memory`.

A device has one peak counter, and each tracker has to reset it. So before any reset, the peak so
far is handed to all who still need it: the open trackers, and `max_memory_allocated`.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, NamedTuple

from compat._devices.accelerators import AcceleratorDevice, find_accelerator
from compat._registry.selection import active_adapter
from compat._typing import DeviceLike

if TYPE_CHECKING:
    from compat._contract.devices import Meter, Statistic

_PEAKS: tuple[Statistic, ...] = ("max_memory_allocated", "max_memory_reserved")
_lock = threading.RLock()
_open: list[MemoryUsage] = []
_hidden_peaks: dict[tuple[AcceleratorDevice, Statistic], int] = {}


class _DeviceMeter(NamedTuple):
    accelerator: AcceleratorDevice

    def allocated(self) -> int:
        return self.accelerator.kind.memory("memory_allocated", self.accelerator.number)

    def peak(self) -> int:
        return self.accelerator.kind.memory("max_memory_allocated", self.accelerator.number)

    def reset_peak(self) -> None:
        for statistic in _PEAKS:
            peak = self.accelerator.kind.memory(statistic, self.accelerator.number)
            _hidden_peaks[self.accelerator, statistic] = max(
                peak, hidden_peak(self.accelerator, statistic)
            )
        self.accelerator.kind.reset_peaks(self.accelerator.number)


class MemoryUsage:
    """Tensor bytes above the start of a `track_memory` block: live inside it, fixed after it."""

    def __init__(self, meter: Meter) -> None:
        self._meter: Meter | None = meter
        self._start = self._now = self._highest = meter.allocated()

    def _refresh(self) -> None:
        if self._meter is not None:
            self._now = self._meter.allocated()
            self._highest = max(self._highest, self._meter.peak())

    @property
    def net(self) -> int:
        """The bytes allocated less the bytes freed."""
        self._refresh()
        return self._now - self._start

    @property
    def peak(self) -> int:
        """The highest that `net` has been."""
        self._refresh()
        return self._highest - self._start

    def __repr__(self) -> str:
        return f"MemoryUsage(net={self.net}, peak={self.peak})"


def hidden_peak(accelerator: AcceleratorDevice, statistic: Statistic) -> int:
    """Return the peak that trackers have erased from the device's own counter."""
    return _hidden_peaks.get((accelerator, statistic), 0)


def _reset(meter: Meter) -> None:
    for usage in _open:
        usage._refresh()
    meter.reset_peak()


def reset_peaks(accelerator: AcceleratorDevice) -> None:
    with _lock:
        _reset(_DeviceMeter(accelerator))
        for statistic in _PEAKS:
            del _hidden_peaks[accelerator, statistic]


@contextmanager
def track_memory(device: DeviceLike = None) -> Iterator[MemoryUsage]:
    """Measure the tensor memory of a block on `device`, by default `best_device()`.

    The result has `.net` and `.peak`, in bytes above the start. Blocks nest. On torch's CPU it
    sees only the tensors that this thread makes inside the block.
    """
    adapter = active_adapter()
    accelerator = find_accelerator(adapter, device)
    with (
        adapter.devices.host_meter()
        if accelerator is None
        else nullcontext(_DeviceMeter(accelerator)) as meter
    ):
        with _lock:
            _reset(meter)
            usage = MemoryUsage(meter)
            _open.append(usage)
        try:
            yield usage
        finally:
            with _lock:
                _open.remove(usage)
                usage._refresh()
                usage._meter = None
