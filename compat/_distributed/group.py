"""Joining and leaving the group, and this process's place in it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from compat._contract.distributed import Layout
from compat._devices.accelerators import Card, best_device, device_name, find_card
from compat._devices.spec import CPU, Device
from compat._distributed.launchers import launched_layout, launched_rank, launched_size
from compat._errors import DeviceError
from compat._registry.loading import imported_backends
from compat._registry.selection import active_adapter
from compat._typing import DeviceLike

if TYPE_CHECKING:
    from compat._contract import Adapter


class Group(NamedTuple):
    """Two or more processes, joined by one framework's engine on one kind of device."""

    adapter: Adapter
    rank: int
    size: int
    device: Device


_joined: Group | None = None
_alone = False


def _find() -> Group | None:
    """Return the group, which may be one that native code has started."""
    if _joined and _joined.adapter.distributed.running():
        return _joined
    for backend in imported_backends():
        if backend._has("distributed", "running"):
            adapter = backend._adapter
            if running := adapter.distributed.running():
                rank, size, on_host = running
                device = CPU if on_host else device_name(find_card(adapter, None))
                return Group(adapter, rank, size, device)
    return None


def others() -> Group | None:
    """Return the group to talk to, or `None` in a world of one."""
    group = _find()
    if group is None and not _alone and (size := launched_size()) > 1:
        raise RuntimeError(
            f"this is one of {size} processes, and it has not joined the others. "
            "Call compat.distributed.init() first."
        )
    return group if group and group.size > 1 else None


def init(device: DeviceLike = None) -> None:
    """Join the processes that `torchrun` or `paddle.distributed.launch` started, if any.

    Either launcher serves either framework. If each process on this machine can have a card,
    this makes its own the current one, and the group works there; otherwise it works on the CPU.
    `device` overrides that: "cpu", a kind of card, or one card. A second call does nothing.
    """
    if not is_initialized():
        join(launched_layout(), device)


def join(layout: Layout, device: DeviceLike) -> None:
    global _joined, _alone
    adapter = active_adapter()
    card = _own_card(adapter, layout, device)
    if layout.size == 1:
        _alone = True
        return
    if card is not None:
        card.kind.set_current(card.number)
    name = device_name(card)
    adapter.distributed.start(layout, name.type, name.index)
    _joined = Group(adapter, layout.rank, layout.size, name)


def _own_card(adapter: Adapter, layout: Layout, device: DeviceLike) -> Card | None:
    card = find_card(adapter, device)
    if card is None or (device is not None and Device(device).index is not None):
        return card
    usable = card.kind.usable()
    if len(usable) == 1 < card.kind.count():  # Paddle's launcher has chosen
        return Card(card.kind, usable[0])
    if len(usable) >= layout.local_size > layout.local_rank:
        return Card(card.kind, usable[layout.local_rank])
    if device is None:
        return None
    raise DeviceError(
        f"{layout.local_size} processes on this machine cannot each have one of its {len(usable)} "
        f"{best_device().type} cards. Start fewer, or name each one's own card."
    )


def shutdown() -> None:
    """Leave the group. It waits for no other process."""
    global _joined, _alone
    if group := _find():
        group.adapter.distributed.stop()
    _joined, _alone = None, False


def is_initialized() -> bool:
    """Return whether `init`, or the framework's own call, has been made and not shut down."""
    return _alone or _find() is not None


def get_rank() -> int:
    """Return this process's number, from 0. Before `init`, it is the launcher's."""
    group = _find()
    return group.rank if group else 0 if _alone else launched_rank()


def get_world_size() -> int:
    """Return the number of processes. Before `init`, it is the launcher's."""
    group = _find()
    return group.size if group else 1 if _alone else launched_size()
