"""Paddle's devices."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

import paddle
from paddle.base import core, framework

from compat._devices.spec import Device, locate_place
from compat._typing import Place, Tensor

from . import creation
from .accelerators import Cuda, Kind, Plugin, Xpu
from .custom_backward import link
from .dtypes import is_on_host
from .tracing import is_tracing
from .versions import too_old

if TYPE_CHECKING:
    from compat._contract.devices import Accelerator, Meter

CPU = creation.CPU
_KINDS: dict[str, Kind] = {"cuda": Cuda("cuda", "gpu"), "xpu": Xpu("xpu", "xpu")}
for _name in core.get_all_custom_device_type() or ():
    _KINDS[Device(_name).type] = Plugin(Device(_name).type, _name)


def accelerators() -> Mapping[str, Accelerator]:
    return _KINDS


def locate(x: Tensor, /) -> tuple[str, int | None]:
    if is_on_host(x):
        return "cpu", None
    return locate_place(framework._current_expected_place() if is_tracing() else x.place)


def move(x: Tensor, place: Place, non_blocking: bool, /) -> Tensor:
    # Not Tensor.to, which cuts the graph on 3.3 and moves its input on 2.6.
    moved = _copy(x, place, non_blocking)
    if x.stop_gradient or not paddle.is_grad_enabled():
        return moved
    home = x.place
    return link([x], [moved], lambda gradients: [move(gradients[0], home, False)])[0]


def _copy(x: Tensor, place: Place, non_blocking: bool) -> Tensor:
    if 0 in x.shape:
        return creation.empty(x.shape, x.dtype, place)  # a copy of nothing stays where it is
    source = x.detach()
    if not source.is_contiguous():
        source = source.clone()
    if not (source.place.is_cpu_place() or source.place.is_gpu_place()):
        source = source._copy_to(CPU, True)  # not every device can copy from device to device
    moved = source._copy_to(place, not non_blocking)
    moved.stop_gradient = True
    return moved


def pinned(x: Tensor, /) -> Tensor:
    # Paddle's page-locked memory is a place of its own, which its checks do not take for the CPU.
    return x.clone()


def is_pinned(x: Tensor, /) -> bool:
    return str(x.place).endswith("_pinned)")


class _HostMeter:
    def allocated(self) -> int:
        return int(core.host_memory_stat_current_value("Allocated", 0))

    def peak(self) -> int:
        return int(core.host_memory_stat_peak_value("Allocated", 0))

    def reset_peak(self) -> None:
        reset: Any = getattr(core, "host_memory_stat_reset_peak_value", None)
        if reset is None:
            raise too_old("track_memory on the CPU", "3.0")
        reset("Allocated", 0)


def host_meter() -> AbstractContextManager[Meter]:
    return nullcontext(_HostMeter())
