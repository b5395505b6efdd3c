"""What `python -m compat` finds out, as plain data and as text."""

from __future__ import annotations

import platform
from collections.abc import Callable
from typing import Any

import compat
from compat._devices.accelerators import AcceleratorDevice, features_of, find_accelerator
from compat._errors import BackendError
from compat._registry.probe import FRAMEWORKS, probe
from compat._registry.selection import active_adapter


def collect() -> dict[str, Any]:
    """Describe this process. Only the framework that first use would choose is imported."""
    findings = {name: probe(name) for name in FRAMEWORKS}
    report: dict[str, Any] = {
        "compat": compat.__version__,
        "python": platform.python_version(),
        "platform": platform.platform(),
        "frameworks": {
            name: {"found": finding.found, "problem": finding.problem or None}
            for name, finding in findings.items()
        },
        "backend": None,
        "error": None,
        "devices": [],
        "unsupported": [],
    }
    try:
        backend = compat.get_backend()
    except BackendError as error:
        return {**report, "error": str(error)}
    report["backend"] = {"name": backend.name, "version": backend.version, "reason": backend.reason}
    for device in compat.__array_namespace_info__().devices():
        report["devices"].append(_describe(device, report["unsupported"]))
    return report


def _describe(device: compat.Device, unsupported: list[str]) -> dict[str, Any]:
    def attempt(feature: str, call: Callable[[Any], Any]) -> Any:
        try:
            return call(device)
        except Exception as error:  # a report must outlive a failing driver
            note = f"{feature} on {device.type}: {' '.join(str(error).split())}"
            if note not in unsupported:
                unsupported.append(note)
            return None

    properties = attempt("device_properties", compat.device_properties)
    free, _ = attempt("mem_get_info", compat.mem_get_info) or (None, None)
    accelerator = find_accelerator(active_adapter(), device)
    attempt("autocast", lambda _: _try_autocast(accelerator))
    attempt("track_memory", _try_tracking)
    if accelerator is not None:
        attempt("empty_cache", lambda _: accelerator.kind.empty_cache())
    return {
        "device": str(device),
        **{
            key: getattr(properties, key, None)
            for key in ("name", "vendor", "capability", "total_memory")
        },
        "features": attempt("features", lambda _: features_of(accelerator)._asdict()),
        "free_memory": free,
        "allocated": attempt("memory_allocated", compat.memory_allocated),
        "reserved": attempt("memory_reserved", compat.memory_reserved),
    }


def _try_autocast(accelerator: AcceleratorDevice | None) -> None:
    if accelerator is None:
        block = active_adapter().amp.host_autocast("bfloat16", True)
    else:
        block = accelerator.kind.autocast(accelerator.number, "float16", True)
    with block:
        pass


def _try_tracking(device: compat.Device) -> None:
    with compat.track_memory(device):
        pass


def as_text(report: dict[str, Any]) -> str:
    lines = [f"compat {report['compat']}, Python {report['python']}, {report['platform']}", ""]
    for name, finding in report["frameworks"].items():
        lines.append(f"{name}: {finding['problem'] or 'found'}")
    if report["error"]:
        return "\n".join([*lines, "", f"No backend: {report['error']}"])
    lines += ["", "Backend: {name} {version}, because {reason}.".format(**report["backend"])]
    for device in report["devices"]:
        title = ", ".join(filter(None, (device["name"], device["vendor"])))
        statistics = [
            f"{key.removesuffix('_memory')} {device[key] / 2**20:,.0f} MiB"
            for key in ("allocated", "reserved", "free_memory", "total_memory")
            if device[key] is not None
        ]
        lines += [
            "",
            f"{device['device']}: {title or 'unnamed'}",
            "  " + (", ".join(statistics) or "no statistics"),
        ]
        if has := device["features"]:
            names = [name.replace("_", " ") for name, value in has.items() if value is True]
            lines.append(f"  computes {', '.join(['float32', *has['half_kernels'], *names])}")
    if report["unsupported"]:
        lines += ["", "Unsupported here:", *(f"  {note}" for note in report["unsupported"])]
    return "\n".join(lines)
