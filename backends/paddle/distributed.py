"""`paddle.distributed`."""

from __future__ import annotations

import io
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import redirect_stdout, suppress
from typing import Any

import paddle
import paddle.distributed as dist
from paddle import _C_ops
from paddle.base import core, framework
from paddle.distributed.communication import group as groups

from compat._contract.distributed import Layout
from compat._typing import Tensor

from .engine import current
from .rendezvous import Rendezvous
from .versions import VERSION, too_old

_ENGINES = {"cpu": "gloo", "cuda": "nccl", "xpu": "bkcl"}
_GLOOS_TIMEOUT = 30
_rendezvous: Rendezvous | None = None  # lasts as long as Paddle's group, past a shutdown
_on_gloo = False
_after_backward: set[Callable[[], None]] = set()


def start(layout: Layout, device_type: str, index: int | None, /, timeout: float = 1800) -> None:
    global _rendezvous, _on_gloo
    if VERSION < (3, 0):
        raise too_old("a group of processes", "3.0")
    port = layout.port
    if os.environ.get("TORCHELASTIC_USE_AGENT_STORE") == "True":
        # torchrun holds that port. Linux gives the next one to outgoing connections.
        port += 2 if port < 2**16 - 2 else -2
    if _rendezvous:
        _rendezvous.timeout = timeout
    elif getattr(dist.collective, "_default_store", None) is None:  # or else that has the port
        _rendezvous = Rendezvous(layout._replace(port=port), timeout)
    _on_gloo = device_type == "cpu"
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
        with suppress(ValueError):  # C++ read it at import, and starts each device that it lists
            paddle.set_flags({f"FLAGS_selected_{kind}s": str(index)})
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


def _run(collective: Callable[..., Any], *args: Any) -> None:
    """Run a collective within the timeout. On an accelerator it only joins a queue."""
    if not (_rendezvous and _on_gloo):
        collective(*args)
        return
    _rendezvous.wait()
    try:
        if _rendezvous.timeout < _GLOOS_TIMEOUT:
            _run_within(_rendezvous.timeout, collective, *args)
        else:
            collective(*args)
    except BaseException:
        _rendezvous.close()
        raise


def _run_within(seconds: float, collective: Callable[..., Any], *args: Any) -> None:
    outcome: Future[Any] = Future()

    def work() -> None:
        try:
            outcome.set_result(collective(*args))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()  # a pool would hold up the exit
    if not wait([outcome], seconds).done:
        raise RuntimeError(f"an exchange did not end in {seconds:g} s")
    outcome.result()


def all_reduce(x: Tensor, op: str, /) -> None:
    _run(dist.all_reduce, x, getattr(dist.ReduceOp, op.upper()))


def broadcast(x: Tensor, source: int, /) -> None:
    _run(dist.broadcast, x, source)


def all_gather(x: Tensor, /) -> list[Tensor]:
    parts: list[Tensor] = []
    _run(dist.all_gather, parts, x)
    return parts


def overwrite(x: Tensor, value: Tensor, /) -> None:
    # An alias with a count of changes of its own. A strided tensor can have none.
    paddle.assign(value, _C_ops.share_data(x.detach()) if x.is_contiguous() else x.detach())


def after_backward(callback: Callable[[], None], /) -> None:
    if running := current.running:
        # Paddle's own hook would outlive a pass that fails, and end whichever comes next.
        if callback not in running.afterwards:
            running.afterwards.append(callback)
        return

    def hook() -> None:
        _after_backward.discard(callback)
        try:
            callback()
        except BaseException as error:
            if current.running is None:
                raise  # Paddle's own backward makes it the cause of a SystemError
            current.running.error = error

    if callback not in _after_backward:  # a second hook would run with the first one's error set
        _after_backward.add(callback)
        core.eager._add_backward_final_hook(hook)
