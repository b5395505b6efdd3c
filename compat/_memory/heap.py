"""The CPU's memory statistics: the C heap and the resident size of the process."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

from compat._devices import host

if TYPE_CHECKING:
    from compat._contract.devices import Statistic


@cache
def _glibc() -> Any:
    """Return the C library if it is glibc 2.33 or later, which can report on its heap."""
    import ctypes

    class Usage(ctypes.Structure):
        _fields_ = [
            (name, ctypes.c_size_t)
            for name in (
                *("arena", "ordblks", "smblks", "hblks", "hblkhd"),
                *("usmblks", "fsmblks", "uordblks", "fordblks", "keepcost"),
            )
        ]

    try:
        libc = ctypes.CDLL("libc.so.6")
    except OSError:
        return None
    if hasattr(libc, "mallinfo2"):
        libc.mallinfo2.restype = Usage
    return libc


def _heap_in_use() -> int:
    if not hasattr(_glibc(), "mallinfo2"):
        return host.resident()
    usage = _glibc().mallinfo2()
    return int(usage.uordblks + usage.hblkhd)


def trim() -> int:
    """Give the heap's free pages back to the system, and return how many bytes that was."""
    if not hasattr(_glibc(), "malloc_trim"):
        return 0
    before = host.resident()
    _glibc().malloc_trim(0)
    return max(0, before - host.resident())


class _Process:
    """The four statistics. The C library keeps no peak, so that one is an estimate."""

    def __init__(self) -> None:
        self._peaks = {"memory_allocated": 0, "memory_reserved": 0}
        self._outside_heap: int | None = None
        self._kernel_peak_holds = True

    def read(self, statistic: Statistic) -> int:
        present = statistic.removeprefix("max_")
        value = _heap_in_use() if present == "memory_allocated" else host.resident()
        peak = self._peaks[present] = max(self._peaks[present], value)
        if statistic == present:
            return value
        if not self._kernel_peak_holds:
            return peak
        if present == "memory_reserved":
            return max(peak, host.resident_peak())
        # Resident memory that came and went between two readings was most likely heap.
        outside = host.resident() - value if self._outside_heap is None else self._outside_heap
        self._peaks[present] = max(peak, host.resident_peak() - outside)
        return self._peaks[present]

    def reset_peaks(self) -> None:
        self._kernel_peak_holds = host.reset_resident_peak()
        allocated, reserved = _heap_in_use(), host.resident()
        self._peaks = {"memory_allocated": allocated, "memory_reserved": reserved}
        self._outside_heap = reserved - allocated


process = _Process()
