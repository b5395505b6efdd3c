"""`torch.distributed`."""

from __future__ import annotations

import atexit
import os
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

import torch
import torch.distributed

from compat._contract.distributed import Layout
from compat._errors import UnsupportedError

dist: Any = torch.distributed
_stores: dict[Layout, Any] = {}
_starts = 0


def start(layout: Layout, device_type: str, index: int | None, /, timeout: float = 1800) -> None:
    global _starts
    engine = dist.is_available() and dist.Backend.default_device_backend_map.get(device_type)
    if not engine:
        raise UnsupportedError(
            f"this build of torch cannot join processes on {device_type}. Try init('cpu')."
        )
    # Under torchrun the launcher holds the store. Otherwise it is kept for a second start.
    serves = layout.rank == 0 and os.environ.get("TORCHELASTIC_USE_AGENT_STORE") != "True"
    limit = timedelta(seconds=timeout)
    if layout not in _stores:
        _stores[layout] = dist.TCPStore(
            layout.host, layout.port, layout.size, serves, limit, multi_tenant=True
        )
    if not _starts:
        # gloo's threads need the GIL to drop their last work, and abort if Python has ended.
        atexit.register(time.sleep, 0.1)
    _starts += 1
    prefix = f"compat/{os.environ.get('TORCHELASTIC_RESTART_COUNT', 0)}/{_starts}"
    dist.init_process_group(
        engine if index is None or engine == "gloo" else f"cpu:gloo,{device_type}:{engine}",
        store=dist.PrefixStore(prefix, _stores[layout]),
        timeout=limit,
        rank=layout.rank,
        world_size=layout.size,
    )


def stop() -> None:
    dist.destroy_process_group()


def running() -> tuple[int, int, bool] | None:
    if not (dist.is_available() and dist.is_initialized()):
        return None
    return dist.get_rank(), dist.get_world_size(), dist.get_backend() in ("gloo", "cpu:gloo")


def all_reduce(x: torch.Tensor, op: str, /) -> None:
    dist.all_reduce(x, getattr(dist.ReduceOp, "PRODUCT" if op == "prod" else op.upper()))


def broadcast(x: torch.Tensor, source: int, /) -> None:
    dist.broadcast(x, source)


def all_gather(x: torch.Tensor, /) -> list[torch.Tensor]:
    parts = [torch.empty_like(x) for _ in range(dist.get_world_size())]
    dist.all_gather(parts, x)
    return parts


def overwrite(x: torch.Tensor, value: torch.Tensor, /) -> None:
    x.data.copy_(value)


def after_backward(callback: Callable[[], None], /) -> None:
    if torch._C._current_graph_task_id() >= 0:
        torch.autograd.Variable._execution_engine.queue_callback(callback)
