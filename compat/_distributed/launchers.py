"""Reading the variables of `torchrun` and of `paddle.distributed.launch`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TypeAlias

from compat._contract.distributed import Layout

Variables: TypeAlias = Mapping[str, str]


def _number(variables: Variables, *names: str, default: int | None = None) -> int:
    for name in names:
        if text := variables.get(name, "").strip():
            if not text.isdecimal():
                raise ValueError(f"the variable {name} must be a whole number, not {text!r}")
            return int(text)
    if default is None:
        raise ValueError(f"set the variable {names[0]}, or start the program with a launcher")
    return default


def launched_size(variables: Variables = os.environ) -> int:
    return _number(variables, "WORLD_SIZE", "PADDLE_TRAINERS_NUM", default=1)


def launched_rank(variables: Variables = os.environ) -> int:
    size = launched_size(variables)
    rank = _number(variables, "RANK", "PADDLE_TRAINER_ID", default=None if size > 1 else 0)
    if rank >= size:
        raise ValueError(
            f"the rank {rank} is outside a world of {size}. Check RANK and WORLD_SIZE."
        )
    return rank


def _rendezvous_address(variables: Variables) -> tuple[str, int]:
    if host := variables.get("MASTER_ADDR", "").strip():
        return host, _number(variables, "MASTER_PORT")
    for name in ("PADDLE_MASTER", "PADDLE_TRAINER_ENDPOINTS"):
        if text := variables.get(name, "").strip():
            host, _, port = text.split(",")[0].strip().rpartition(":")
            if not host or not port.isdecimal():
                raise ValueError(f"the variable {name} must start with HOST:PORT, not {text!r}")
            return host, int(port)
    raise ValueError("set MASTER_ADDR and MASTER_PORT to where rank 0 is, or use a launcher")


def launched_layout(variables: Variables = os.environ) -> Layout:
    rank, size = launched_rank(variables), launched_size(variables)
    if size == 1:
        return Layout()
    host, port = _rendezvous_address(variables)
    if not 0 < port < 2**16:
        raise ValueError(f"rank 0's port must be from 1 to 65535, not {port}")
    return Layout(
        rank,
        size,
        _number(variables, "LOCAL_RANK", "PADDLE_LOCAL_RANK", default=rank),
        _number(variables, "LOCAL_WORLD_SIZE", "PADDLE_LOCAL_SIZE", default=size),
        host,
        port,
    )
