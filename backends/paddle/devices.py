"""Paddle's devices."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

import paddle
from paddle.base import core

from compat._devices.spec import Device, locate_place
from compat._typing import Place, Tensor

from .accelerators import Cuda, Kind, Plugin, Xpu
from .versions import too_old

if TYPE_CHECKING:
    from compat._contract.devices import Accelerator, Meter

CPU = paddle.CPUPlace()
_KINDS: dict[str, Kind] = {"cuda": Cuda("cuda", "gpu"), "xpu": Xpu("xpu", "xpu")}
for _name in core.get_all_custom_device_type() or ():
    _KINDS[Device(_name).type] = Plugin(Device(_name).type, _name)


def accelerators() -> Mapping[str, Accelerator]:
    return _KINDS


def locate(x: Tensor, /) -> tuple[str, int | None]:
    place = x.place
    return ("cpu", None) if place.is_cpu_place() else locate_place(place)


def move(x: Tensor, place: Place, non_blocking: bool, /) -> Tensor:
    # Not Tensor.to, which cuts the graph on 3.3 and moves its input on 2.6.
    moved = _copy(x, place, non_blocking)
    if x.stop_gradient or not paddle.is_grad_enabled():
        return moved
    # Two native copies carry the gradient, and a hook between them sends it home. A PyLayer would
    # be shorter, but segfaults on a second backward pass.
    home = x.place
    gate = x.clone()
    gate.register_hook(lambda gradient: _send_home(gradient, home))
    result = gate.clone()
    moved._share_underline_tensor_to(result)
    return result


def _copy(x: Tensor, place: Place, non_blocking: bool) -> Tensor:
    source = x.detach()
    if not source.is_contiguous():
        source = source.clone()
    if not (source.place.is_cpu_place() or source.place.is_gpu_place()):
        source = source._copy_to(CPU, True)  # not every device can copy from card to card
    moved = source._copy_to(place, not non_blocking)
    moved.stop_gradient = True
    return moved


def _send_home(gradient: Tensor, home: Place) -> Tensor:
    moved = move(gradient, home, False)
    # Paddle refuses a hook whose result is not where its argument is.
    gradient.get_tensor()._share_data_with(moved.get_tensor())
    return moved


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
