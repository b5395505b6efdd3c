"""Joining and leaving the group, and this process's place in it."""

from __future__ import annotations

from datetime import timedelta
from typing import TYPE_CHECKING, NamedTuple

from compat._contract.distributed import Layout
from compat._devices.accelerators import AcceleratorDevice, device_name, find_accelerator
from compat._devices.spec import CPU, Device
from compat._distributed.launchers import launched_layout, launched_rank, launched_size
from compat._errors import CompatError, DeviceError, warn_once
from compat._registry.loading import imported_backends
from compat._registry.selection import active_adapter
from compat._typing import DeviceLike

if TYPE_CHECKING:
    from compat._contract import Adapter


class RankError(CompatError, RuntimeError):
    """Another process of the group has failed."""


class Group(NamedTuple):
    """Two or more processes, joined by one framework's engine on one kind of device."""

    adapter: Adapter
    rank: int
    size: int
    device: Device


_joined: Group | None = None
_alone = False
_FOREVER = 2e6  # seconds. The engines count milliseconds in 32 bits.


def running_group() -> Group | None:
    """Return the group, which may be one that native code has started."""
    if _joined and _joined.adapter.distributed.running():
        return _joined
    for backend in imported_backends():
        if backend._has("distributed", "running"):
            adapter = backend._adapter
            if running := adapter.distributed.running():
                rank, size, on_host = running
                device = CPU if on_host else device_name(find_accelerator(adapter, None))
                return Group(adapter, rank, size, device)
    return None


def peer_group() -> Group | None:
    """Return the group to talk to, or `None` in a world of one."""
    group = running_group()
    if group is None and not _alone and (size := launched_size()) > 1:
        raise RuntimeError(
            f"this is one of {size} processes, and it has not joined the others. "
            "Call compat.distributed.init() first."
        )
    return group if group and group.size > 1 else None


def init(device: DeviceLike = None, timeout: float | timedelta | None = None) -> None:
    """Join the processes that `torchrun` or `paddle.distributed.launch` started, if any.

    Either launcher serves either framework. If each process on this machine can have an
    accelerator, this makes its own the current one, and the group works there; otherwise it works
    on the CPU. `device` overrides that: "cpu", a type of device, or one device. A wait for other
    ranks raises after `timeout` seconds, by default 1800. A second call does nothing.
    """
    seconds = as_seconds(timeout)
    if not is_initialized():
        join(launched_layout(), device, seconds)


def as_seconds(timeout: float | timedelta | None) -> float | None:
    seconds = timeout.total_seconds() if isinstance(timeout, timedelta) else timeout
    if seconds is not None and not seconds > 0:
        raise ValueError(f"timeout must be a positive number of seconds, or None, not {timeout}")
    return None if seconds is None else float(min(seconds, _FOREVER))


def join(layout: Layout, device: DeviceLike, timeout: float | None = None) -> None:
    global _joined, _alone
    adapter = active_adapter()
    own = _own_device(adapter, layout, device)
    if layout.size == 1:
        _alone = True
        return
    if own is not None:
        own.kind.set_current(own.number)
    name, limit = device_name(own), {} if timeout is None else {"timeout": timeout}
    adapter.distributed.start(layout, name.type, name.index, **limit)
    _joined = Group(adapter, layout.rank, layout.size, name)


def _own_device(adapter: Adapter, layout: Layout, device: DeviceLike) -> AcceleratorDevice | None:
    found = find_accelerator(adapter, device)
    if found is None or (device is not None and Device(device).index is not None):
        return found
    usable = found.kind.usable()
    if len(usable) == 1 < found.kind.count():  # Paddle's launcher has chosen
        return AcceleratorDevice(found.kind, usable[0])
    if len(usable) >= layout.local_size > layout.local_rank:
        return AcceleratorDevice(found.kind, usable[layout.local_rank])
    kind = found.kind.type
    shortage = (
        f"{layout.local_size} processes on this machine cannot each have one of the {len(usable)} "
        f"{kind} devices that this one sees. If it has been given its own, call init('{kind}:0'). "
        "On several machines, set LOCAL_RANK and LOCAL_WORLD_SIZE."
    )
    if device is not None:
        raise DeviceError(shortage)
    warn_once(f"the group works on the CPU, since {shortage} init('cpu') ends this warning.")
    return None


def shutdown() -> None:
    """Leave the group. It waits for no other process."""
    global _joined, _alone
    if group := running_group():
        group.adapter.distributed.stop()
    _joined, _alone = None, False


def is_initialized() -> bool:
    """Return whether `init`, or the framework's own call, has been made and not shut down."""
    return _alone or running_group() is not None


def get_rank() -> int:
    """Return this process's number, from 0. Before `init`, it is the launcher's."""
    group = running_group()
    return group.rank if group else 0 if _alone else launched_rank()


def get_world_size() -> int:
    """Return the number of processes. Before `init`, it is the launcher's."""
    group = running_group()
    return group.size if group else 1 if _alone else launched_size()
