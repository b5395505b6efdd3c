"""Joining and leaving the group, and what can be asked about it."""

from __future__ import annotations

import os
import socket
import time
from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from compat._devices.accelerators import device_count
from compat._devices.spec import Device
from compat._distributed import group as _world
from compat._distributed.launchers import launched_layout, launched_rank
from compat._distributed.spawning import free_port
from compat._errors import UnsupportedError
from compat._typing import DeviceLike
from compat.torch import _types

__all__ = [
    "Backend",
    "DistError",
    "GroupMember",
    "ProcessGroup",
    "default_pg_timeout",
    "destroy_process_group",
    "get_backend",
    "get_default_backend_for_device",
    "get_global_rank",
    "get_group_rank",
    "get_node_local_rank",
    "get_process_group_ranks",
    "get_rank",
    "get_world_size",
    "group",
    "init_process_group",
    "is_available",
    "is_backend_available",
    "is_gloo_available",
    "is_initialized",
    "is_mpi_available",
    "is_nccl_available",
    "is_torchelastic_launched",
    "is_ucc_available",
    "is_xccl_available",
    "new_group",
]

DistError = _world.RankError
default_pg_timeout = timedelta(minutes=30)
is_initialized = _world.is_initialized
_DEVICE_TYPES = {"gloo": "cpu", "nccl": "cuda", "xccl": "xpu"}


class Backend(str):
    """The name of a library of collectives. Here it only chooses the type of device."""

    UNDEFINED, GLOO, NCCL, XCCL, MPI, UCC = "undefined", "gloo", "nccl", "xccl", "mpi", "ucc"

    def __new__(cls, name: str) -> Backend:
        return super().__new__(cls, name.lower())


class ProcessGroup:
    """The group of all ranks."""

    def rank(self) -> int:
        return get_rank()

    def size(self) -> int:
        return get_world_size()


_WORLD = ProcessGroup()


class _WhileJoined:
    def __get__(self, instance: object, owner: type) -> ProcessGroup | None:
        return _WORLD if is_initialized() else None


class group:
    """`group.WORLD` is the group of all ranks, or `None` before it has started."""

    WORLD = _WhileJoined()


class GroupMember(group):
    NON_GROUP_MEMBER = -100


def is_available() -> bool:
    return True


def is_backend_available(backend: str) -> bool:
    device = _DEVICE_TYPES.get(backend.lower())
    return device == "cpu" or (device is not None and device_count(device) > 0)


is_gloo_available = partial(is_backend_available, "gloo")
is_nccl_available = partial(is_backend_available, "nccl")
is_xccl_available = partial(is_backend_available, "xccl")
is_mpi_available = partial(is_backend_available, "mpi")
is_ucc_available = partial(is_backend_available, "ucc")


def is_torchelastic_launched() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ


def get_default_backend_for_device(device: DeviceLike) -> str:
    kind = Device(device).type
    return next((name for name in _DEVICE_TYPES if _DEVICE_TYPES[name] == kind), "gloo")


def init_process_group(
    backend: str | None = None,
    init_method: str | None = None,
    timeout: timedelta | None = None,
    world_size: int = -1,
    rank: int = -1,
    store: Any = None,
    group_name: str = "",
    pg_options: Any = None,
    device_id: DeviceLike = None,
) -> None:
    """Join the other ranks. `init_method` is "env://", "tcp://HOST:PORT" or "file://PATH"."""
    if is_initialized():
        raise ValueError("the default process group has been started already")
    if store is not None:
        raise UnsupportedError("a store cannot be given. Pass init_method='tcp://HOST:PORT'.")
    seconds, address = _world.as_seconds(timeout), urlsplit(init_method or "env://")
    if address.scheme not in ("env", "tcp", "file"):
        raise ValueError(f"init_method must start with env://, tcp:// or file://: {init_method}")
    numbers = {"rank": rank, "world_size": world_size}
    given = {key: str(n) for key, n in numbers.items() if n >= 0} | dict(parse_qsl(address.query))
    variables = {**os.environ, **{key.upper(): value for key, value in given.items()}}
    note = Path(address.path) if address.scheme == "file" else None
    if note:
        address = urlsplit(_address_by_file(note, launched_rank(variables), seconds))
    if address.scheme == "tcp":
        variables.update(MASTER_ADDR=address.hostname or "", MASTER_PORT=str(address.port or ""))
    layout = launched_layout(variables)
    device = _device_for(backend) if device_id is None else _types.device(device_id)
    if device and Device(device).type != "cpu" and (count := device_count(Device(device).type)):
        # torch asks for no local ranks, so a script for several machines may well set none.
        layout = layout._replace(local_rank=layout.local_rank % count, local_size=count)
    try:
        _world.join(layout, device, seconds)
    finally:
        if note and layout.rank == 0:
            note.unlink(missing_ok=True)


def _device_for(backend: str | None) -> str | None:
    """Read "nccl", or a list such as "cpu:gloo,cuda:nccl"."""
    if backend is None or backend.lower() == Backend.UNDEFINED:
        return None
    names = [part.rpartition(":")[2] for part in backend.lower().split(",")]
    if unknown := [name for name in names if name not in _DEVICE_TYPES]:
        raise UnsupportedError(
            f"there is no backend {unknown[0]!r}. Use one of {[*_DEVICE_TYPES]}."
        )
    usable = [name for name in names if name != "gloo" and is_backend_available(name)]
    return _DEVICE_TYPES[usable[0] if usable else "gloo" if "gloo" in names else names[0]]


def _address_by_file(note: Path, rank: int, timeout: float | None) -> str:
    """Rank 0 writes its address into a file that all can see, and the others wait for it."""
    host = socket.gethostname()
    if rank == 0:
        note.write_text(f"tcp://{host}:{free_port()}\n")
    deadline = time.monotonic() + (timeout or default_pg_timeout.total_seconds())
    while not (text := note.read_text() if note.exists() else "").endswith("\n"):
        if time.monotonic() > deadline:
            raise DistError(f"rank 0 did not write its address to {note} within the timeout")
        time.sleep(0.05)
    return text.strip().replace(f"//{host}:", "//127.0.0.1:")


def require_world(group: object) -> None:
    if not is_initialized():
        raise ValueError("there is no default process group. Call init_process_group first.")
    if group is not None and not isinstance(group, ProcessGroup):
        raise UnsupportedError("the only group is that of all ranks. Pass group=None.")


def destroy_process_group(group: ProcessGroup | None = None) -> None:
    require_world(None)
    if group is None or group is _WORLD:
        _world.shutdown()


def get_rank(group: ProcessGroup | None = None) -> int:
    require_world(group)
    return _world.get_rank()


def get_world_size(group: ProcessGroup | None = None) -> int:
    require_world(group)
    return _world.get_world_size()


def get_backend(group: ProcessGroup | None = None) -> str:
    require_world(group)
    joined = _world.running_group()
    return get_default_backend_for_device(joined.device if joined else "cpu")


def get_process_group_ranks(group: ProcessGroup | None) -> list[int]:
    return list(range(get_world_size(group)))


def get_global_rank(group: ProcessGroup, group_rank: int) -> int:
    return get_process_group_ranks(group).index(group_rank)


def get_group_rank(group: ProcessGroup, global_rank: int) -> int:
    return get_process_group_ranks(group).index(global_rank)


def get_node_local_rank(fallback_rank: int | None = None) -> int:
    rank = os.environ.get("LOCAL_RANK", os.environ.get("PADDLE_LOCAL_RANK", fallback_rank))
    if rank is None:
        raise RuntimeError("LOCAL_RANK is not set. Use a launcher, or pass fallback_rank.")
    return int(rank)


def new_group(
    ranks: Sequence[int] | None = None,
    timeout: timedelta | None = None,
    backend: str | None = None,
    pg_options: Any = None,
    use_local_synchronization: bool = False,
    group_desc: str | None = None,
    device_id: DeviceLike = None,
) -> ProcessGroup:
    """Return a group of all the ranks. One of fewer is refused."""
    everyone = get_process_group_ranks(None)
    if ranks is not None and sorted(ranks) != everyone:
        raise UnsupportedError("a group of only some ranks is not portable. Use all of them.")
    return ProcessGroup()
