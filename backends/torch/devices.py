"""torch's devices."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from typing import TYPE_CHECKING

import torch

from .accelerators import Cuda, Kind, Mps, Plugin, Xpu

if TYPE_CHECKING:
    from compat._contract.devices import Accelerator, Meter

CPU = torch.device("cpu")
_kinds: dict[str, Kind] = {"cuda": Cuda("cuda"), "xpu": Xpu("xpu"), "mps": Mps("mps")}


def accelerators() -> Mapping[str, Accelerator]:
    global _kinds
    # A plugin registers itself when it is imported, which may be at any time.
    plugin = torch._C._get_privateuse1_backend_name()
    if plugin not in _kinds and hasattr(torch, plugin):
        _kinds = {plugin: Plugin(plugin), **_kinds}
    return _kinds


def locate(x: torch.Tensor, /) -> tuple[str, int | None]:
    device = x.device
    return device.type, device.index


def move(x: torch.Tensor, place: torch.device, non_blocking: bool, /) -> torch.Tensor:
    return x.to(place, non_blocking=non_blocking)


def pinned(x: torch.Tensor, /) -> torch.Tensor:
    if torch.accelerator.is_available():
        with suppress(NotImplementedError):  # a plugin need not have such memory
            return x.pin_memory()
    return x.clone()


def is_pinned(x: torch.Tensor, /) -> bool:
    return x.is_pinned()


def host_meter() -> AbstractContextManager[Meter]:
    from .host_meter import HostMeter

    return HostMeter()
