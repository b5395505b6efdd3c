"""What the operating system says about the CPU and its memory."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from compat._contract.devices import DeviceProperties
from compat._errors import warn_once

_VENDORS = {"GenuineIntel": "Intel", "AuthenticAMD": "AMD"}


def _read(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def _field(path: str, name: str) -> str | None:
    for line in _read(path).splitlines():
        key, _, value = line.partition(":")
        if key.strip() == name:
            return value.strip()
    return None


def _bytes(path: str, name: str) -> int | None:
    kibibytes = _field(path, name)
    return int(kibibytes.split()[0]) * 1024 if kibibytes else None


def _psutil() -> Any:
    try:
        return import_module("psutil")
    except ImportError:
        warn_once("CPU memory statistics are 0 on this platform until you install psutil.")
        return None


def resident() -> int:
    size = _bytes("/proc/self/status", "VmRSS")
    if size is None and (psutil := _psutil()):
        size = psutil.Process().memory_info().rss
    return size or 0


def resident_peak() -> int:
    """Return the kernel's high-water mark, or the present statistic where it keeps none."""
    return _bytes("/proc/self/status", "VmHWM") or resident()


def reset_resident_peak() -> bool:
    """Reset the high-water mark, and return whether the system allowed it."""
    try:
        with open("/proc/self/clear_refs", "w", encoding="ascii") as file:
            file.write("5")
    except OSError:
        return False
    return True


def free_and_total() -> tuple[int, int]:
    free, total = _bytes("/proc/meminfo", "MemAvailable"), _bytes("/proc/meminfo", "MemTotal")
    if free is None or total is None:
        psutil = _psutil()
        return (
            (psutil.virtual_memory().available, psutil.virtual_memory().total) if psutil else (0, 0)
        )
    # In a container the limit, not the machine, decides when the process is killed.
    limit = _read("/sys/fs/cgroup/memory.max").strip()
    if limit.isdigit() and int(limit) < total:
        return max(0, min(free, int(limit) - resident())), int(limit)
    return free, total


def properties() -> DeviceProperties:
    import platform

    name = _field("/proc/cpuinfo", "model name") or platform.processor() or None
    vendor = _field("/proc/cpuinfo", "vendor_id") or ""
    return DeviceProperties(name, _VENDORS.get(vendor, vendor) or None, free_and_total()[1] or None)
