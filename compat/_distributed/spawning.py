"""Starting the ranks of one machine, and watching over them."""

from __future__ import annotations

import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import index
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from compat._contract.distributed import Layout
from compat._devices.spec import Device
from compat._distributed.collectives import agree
from compat._distributed.group import (
    RankError,
    as_seconds,
    is_initialized,
    join,
    peer_group,
    shutdown,
)
from compat._distributed.pickling import pack
from compat._registry.selection import get_backend, set_backend
from compat._typing import DeviceLike

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.process import BaseProcess

Result = TypeVar("Result")
_MAX_PROCESSES = 256
_HOST = "127.0.0.1"
_SECONDS_TO_EXIT = 30


class _Rank(NamedTuple):
    number: int
    process: BaseProcess
    pipe: Connection


def spawn(
    fn: Callable[..., Result],
    args: Sequence[Any] = (),
    *,
    nprocs: int,
    device: DeviceLike = None,
    timeout: float | None = None,
) -> list[Result]:
    """Run `fn(*args)` in `nprocs` new processes, and return their results by rank.

    Each has the active backend, and has called `init(device, timeout=timeout)`. `fn` must be
    importable, so a script keeps its own work under `if __name__ == "__main__":`. Tensors in `args`
    and in the results are copied, and arrive on the CPU.

    Raises:
        RuntimeError: with the traceback of the rank that failed. The others are ended first.
    """
    if not 1 <= index(nprocs) <= _MAX_PROCESSES:
        raise ValueError(f"nprocs must be from 1 to {_MAX_PROCESSES}, not {nprocs}")
    if not callable(fn) or not isinstance(args, (tuple, list)):
        raise TypeError("spawn takes a function, and its arguments as a tuple such as (x,)")
    import multiprocessing

    context, job = multiprocessing.get_context("spawn"), pack((fn, args), "the function")
    backend, port = get_backend().name, free_port()
    device, timeout = None if device is None else Device(device), as_seconds(timeout)
    ranks: list[_Rank] = []
    try:
        for number in range(nprocs):
            layout = Layout(number, nprocs, number, nprocs, _HOST, port)
            near, far = context.Pipe()
            process = context.Process(target=_serve, args=(far, backend, layout, device, timeout))
            with far, _environment(backend, layout):
                process.start()
            ranks.append(_Rank(number, process, near))
        results = _results(ranks, job)
        for rank in ranks:
            rank.pipe.close()  # which lets it exit
        for rank in ranks:
            rank.process.join(_SECONDS_TO_EXIT)
        return results
    finally:
        for rank in ranks:
            rank.process.kill()
        for rank in ranks:
            rank.process.join()
            rank.pipe.close()


def free_port() -> int:
    import socket

    with socket.socket() as probe:
        probe.bind((_HOST, 0))
        return int(probe.getsockname()[1])


@contextmanager
def _environment(backend: str, layout: Layout) -> Iterator[None]:
    """Set a child's variables here, since it imports the main module before any code of ours."""
    defaults = {"OMP_NUM_THREADS": str(max(1, (os.cpu_count() or 1) // layout.size))}
    if sys.platform == "linux":
        defaults["GLOO_SOCKET_IFNAME"] = "lo"
    variables = {name: os.environ.get(name, value) for name, value in defaults.items()}
    names = ("RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT")
    variables.update(zip(names, map(str, layout), strict=True))
    variables.update(COMPAT_BACKEND=backend, TORCHELASTIC_USE_AGENT_STORE="False")
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


def _results(ranks: list[_Rank], job: bytes) -> list[Any]:
    from multiprocessing.connection import wait

    for rank in ranks:
        try:
            rank.pipe.send_bytes(job)
        except OSError:
            raise _death(rank, started=False) from None
    results: dict[int, Any] = {}
    started: set[int] = set()
    content: Any
    while pending := [rank for rank in ranks if rank.number not in results]:
        # With a limit: a rank's own children may keep its pipe open after its death.
        wait([rank.pipe for rank in pending], timeout=1)
        for rank in pending:
            try:
                kind, content = rank.pipe.recv() if rank.pipe.poll() else ("nothing", b"")
            except (EOFError, OSError):
                raise _death(rank, rank.number in started) from None
            if kind == "started":
                started.add(rank.number)
            elif kind == "result":
                results[rank.number] = pickle.loads(content)
            elif kind == "error" or not rank.process.is_alive():
                # A rank that dies outright makes the others fail too, and is the cause.
                wait([other.process.sentinel for other in ranks], timeout=0.2)
                for other in ranks:
                    if not other.process.is_alive():
                        raise _death(other, other.number in started)
                raise RankError(f"rank {rank.number} of {len(ranks)} failed:\n\n{content}")
    return [results[rank.number] for rank in ranks]


def _death(rank: _Rank, started: bool) -> RankError:
    import signal

    rank.process.join(_SECONDS_TO_EXIT)
    code = rank.process.exitcode or 0
    how = f"the signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"the status {code}"
    hint = (
        "See what it printed. A process that is killed has often run out of memory."
        if started
        else "It failed as it imported the main module, which must be a file that calls spawn "
        'only under if __name__ == "__main__":'
    )
    return RankError(f"rank {rank.number} ended with {how}, and no traceback. {hint}")


def _serve(
    pipe: Connection, backend: str, layout: Layout, device: DeviceLike, timeout: float | None
) -> None:
    import traceback

    end_with_parent()
    pipe.send(("started", None))
    report: tuple[str, object]
    try:
        job = pipe.recv_bytes()
        set_backend(backend)
        fn, args = pickle.loads(job)
        if not is_initialized():
            join(layout, device, timeout)
        report = "result", pack(fn(*args), "the result")
        if is_initialized() and (group := peer_group()):
            agree(group, "the end of its function")
    except BaseException:
        report = "error", traceback.format_exc()
    sys.stdout.flush()
    sys.stderr.flush()
    pipe.send(report)
    pipe.poll(None)  # leaving now would fail the others, with errors that hide this one
    shutdown()


def end_with_parent() -> None:
    """Have this child process exit as soon as its parent has, however that ends."""
    from multiprocessing import parent_process

    def watch(parent: BaseProcess) -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, args=(parent_process(),), daemon=True).start()
