"""`paddle.distributed`."""

from __future__ import annotations

import io
import os
from contextlib import redirect_stdout
from typing import Any

import paddle
import paddle.distributed as dist
from paddle.base import framework
from paddle.distributed.communication import group as groups

from compat._contract.distributed import Layout
from compat._typing import Tensor

from .versions import VERSION, too_old

_ENGINES = {"cpu": "gloo", "cuda": "nccl", "xpu": "bkcl"}


def start(layout: Layout, device_type: str, index: int | None, /) -> None:
    if VERSION < (3, 0):
        raise too_old("a group of processes", "3.0")
    port = layout.port
    if os.environ.get("TORCHELASTIC_USE_AGENT_STORE") == "True":
        # torchrun holds that port. Linux gives the next one to outgoing connections.
        port += 2 if port < 2**16 - 2 else -2
    # Paddle takes its settings from nowhere else, and reads them again later, so they stay set.
    os.environ.update(
        PADDLE_DISTRI_BACKEND=_ENGINES.get(device_type, "xccl"),
        PADDLE_TRAINER_ID=str(layout.rank),
        PADDLE_TRAINERS_NUM=str(layout.size),
        PADDLE_MASTER=f"{layout.host}:{port}",
    )
    os.environ.setdefault("PADDLE_CURRENT_ENDPOINT", f"{layout.host}:{port}")
    if index is not None:
        kind = "gpu" if device_type == "cuda" else device_type
        os.environ[f"FLAGS_selected_{kind}s"] = str(index)
        if device_type not in _ENGINES:
            os.environ["PADDLE_XCCL_BACKEND"] = kind
    place = framework._current_expected_place()
    with redirect_stdout(io.StringIO()):  # it lists its flags
        group = dist.init_parallel_env()
    framework._set_expected_place(place)
    if not dist.is_initialized():
        groups._add_new_group(group)  # after a shutdown it returns the old group, unregistered


def stop() -> None:
    dist.destroy_process_group()


def running() -> tuple[int, int, bool] | None:
    if not dist.is_initialized():
        return None
    group = groups._get_global_group()
    return group.rank, group.nranks, group.backend.lower() == "gloo"


def all_reduce(x: Tensor, op: str, /) -> None:
    dist.all_reduce(x, getattr(dist.ReduceOp, op.upper()))


def broadcast(x: Tensor, source: int, /) -> None:
    dist.broadcast(x, source)


def all_gather(x: Tensor, /) -> list[Tensor]:
    parts: list[Tensor] = []
    dist.all_gather(parts, x)
    return parts


def data_parallel(module: Any, /) -> Any:
    return paddle.DataParallel(module, find_unused_parameters=True)
