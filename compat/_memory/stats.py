"""Memory statistics and `empty_cache`. Everywhere here, `device=None` means `best_device()`."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from compat._devices import host
from compat._devices.accelerators import device_name, find_accelerator, present_kinds
from compat._errors import UnsupportedError, warn_once
from compat._memory import heap, tracking
from compat._registry.selection import active_adapter
from compat._typing import DeviceLike

if TYPE_CHECKING:
    from compat._contract.devices import Accelerator, Statistic

_KEYS: dict[str, Statistic] = {
    "allocated_bytes.all.current": "memory_allocated",
    "allocated_bytes.all.peak": "max_memory_allocated",
    "reserved_bytes.all.current": "memory_reserved",
    "reserved_bytes.all.peak": "max_memory_reserved",
}


def empty_cache(device: DeviceLike = None) -> int:
    """Give unused memory back, and return the bytes released.

    On an accelerator that is the framework's cache; on the CPU it is the C heap. Without a
    device it covers every accelerator in use, or the CPU if there is none. With one, others of
    its kind may be emptied too, and count towards the result. If none is in use, none is started.

    The result is 0 where the framework has no statistics. Where it lacks the call, this warns once.
    """
    adapter = active_adapter()
    accelerator = find_accelerator(adapter, device)
    if accelerator is None:
        return heap.trim()
    return sum(map(_empty, present_kinds(adapter) if device is None else [accelerator.kind]))


def _empty(kind: Accelerator) -> int:
    in_use = kind.cards_in_use()
    if not in_use:
        return 0

    def reserved() -> int:
        try:
            return sum(kind.memory("memory_reserved", index) for index in in_use)
        except (RuntimeError, ValueError, AssertionError):
            return 0  # missing statistics must not stop the call

    before = reserved()
    try:
        kind.empty_cache()
    except UnsupportedError as error:
        warn_once(f"empty_cache released nothing: {error}")
        return 0
    return max(0, before - reserved())


def _read(statistic: Statistic, device: DeviceLike) -> int:
    accelerator = find_accelerator(active_adapter(), device)
    if accelerator is None:
        return heap.process.read(statistic)
    return max(
        accelerator.kind.memory(statistic, accelerator.number),
        tracking.hidden_peak(accelerator, statistic),
    )


def memory_allocated(device: DeviceLike = None) -> int:
    """Return the bytes that tensors hold. On the CPU: the C heap in use by the process."""
    return _read("memory_allocated", device)


def memory_reserved(device: DeviceLike = None) -> int:
    """Return the bytes that the allocator holds. On the CPU: the resident memory."""
    return _read("memory_reserved", device)


def max_memory_allocated(device: DeviceLike = None) -> int:
    """Return the peak of `memory_allocated`. On the CPU it is an estimate."""
    return _read("max_memory_allocated", device)


def max_memory_reserved(device: DeviceLike = None) -> int:
    """Return the peak of `memory_reserved`."""
    return _read("max_memory_reserved", device)


def memory_stats(device: DeviceLike = None) -> dict[str, int]:
    """Return the allocator's statistics by torch's keys, less those that the device lacks.

    Both frameworks have `allocated_bytes.all.current` and `.peak`, and the same two of
    `reserved_bytes`. torch's allocators add their other counters.

    >>> import compat
    >>> compat.memory_stats("cpu")["reserved_bytes.all.current"] > 0
    True
    """
    accelerator = find_accelerator(active_adapter(), device)
    statistics: dict[str, int] = {}
    if accelerator is not None and hasattr(accelerator.kind, "allocator_statistics"):
        statistics.update(accelerator.kind.allocator_statistics(accelerator.number))
    for key, statistic in _KEYS.items():
        with suppress(UnsupportedError):
            statistics[key] = _read(statistic, device)
    return statistics


def memory_summary(device: DeviceLike = None, abbreviated: bool = False) -> str:
    """Return `memory_stats` as a table to print. `abbreviated` leaves out the other counters."""
    statistics = memory_stats(device)
    title = f"Memory of {device_name(find_accelerator(active_adapter(), device))}"
    lines = [f"{title:<24}{'current':>16}{'peak':>16}"]
    for key in _KEYS if abbreviated else statistics:
        counter, found, _ = key.partition(".all.current")
        if found:
            cells = [statistics.get(f"{counter}.all.{when}") for when in ("current", "peak")]
            row = "".join(f"{_cell(cell, counter.endswith('_bytes')):>16}" for cell in cells)
            lines.append(f"{counter.removesuffix('_bytes').replace('_', ' '):<24}{row}")
    return "\n".join(lines)


def _cell(value: int | None, in_bytes: bool) -> str:
    if value is None:
        return "unknown"
    return f"{value / 2**20:,.1f} MiB" if in_bytes else f"{value:,}"


def reset_peak_memory_stats(device: DeviceLike = None) -> None:
    """Start both peaks again from the present statistics."""
    accelerator = find_accelerator(active_adapter(), device)
    if accelerator is None:
        heap.process.reset_peaks()
    else:
        tracking.reset_peaks(accelerator)


def mem_get_info(device: DeviceLike = None) -> tuple[int, int]:
    """Return the free and the total bytes of the device, over all processes."""
    accelerator = find_accelerator(active_adapter(), device)
    return (
        host.free_and_total()
        if accelerator is None
        else accelerator.kind.free_and_total(accelerator.number)
    )
