"""`torch.multiprocessing`: the standard library's, and `spawn`. Tensors travel as copies."""

from __future__ import annotations

import multiprocessing
import signal
import traceback
from collections.abc import Callable, Sequence
from multiprocessing.connection import wait
from typing import Any

from compat._distributed.spawning import end_with_parent
from compat.torch._modules import complete

_STRATEGIES = ("file_descriptor", "file_system")
_SECONDS_TO_END = 30
_strategy = _STRATEGIES[0]


class ProcessException(Exception):
    """A process that `spawn` started has failed."""

    def __init__(self, msg: str, error_index: int, pid: int) -> None:
        super().__init__(msg, error_index, pid)
        self.msg, self.error_index, self.pid = msg, error_index, pid

    def __str__(self) -> str:
        return self.msg


class ProcessRaisedException(ProcessException):
    """It raised an exception, whose traceback is in the message."""


class ProcessExitedException(ProcessException):
    """It exited with the status `exit_code`, or was killed by the signal `signal_name`."""

    exit_code: int
    signal_name: str | None


class ProcessContext:
    """The processes of one call of `spawn`."""

    def __init__(self, processes: Sequence[Any], pipes: Sequence[Any]) -> None:
        self.processes, self._pipes = processes, pipes

    def pids(self) -> list[int]:
        return [process.pid for process in self.processes]

    def join(self, timeout: float | None = None, grace_period: float | None = None) -> bool:
        """Wait until one more has ended, and return whether all have. A failure ends all."""
        failure = self._failure()
        if not failure and (running := [p.sentinel for p in self.processes if p.is_alive()]):
            ready = wait([*running, *(pipe for pipe in self._pipes if not pipe.closed)], timeout)
            for process in self.processes:
                if process.sentinel in ready:
                    process.join()
        if failure := failure or self._failure():
            self._end_all(grace_period or 0)
            raise failure
        return all(process.exitcode == 0 for process in self.processes)

    def _end_all(self, grace_period: float) -> None:
        for process in self.processes:
            process.join(grace_period)
            process.terminate()
        for process in self.processes:
            process.join(_SECONDS_TO_END)
            process.kill()
            process.join()

    def _failure(self) -> ProcessException | None:
        codes = [process.exitcode for process in self.processes]  # first, or a report is missed
        for index, (process, pipe) in enumerate(zip(self.processes, self._pipes, strict=True)):
            try:
                if not pipe.closed and pipe.poll():
                    message = f"process {index} failed:\n\n{pipe.recv()}"
                    return ProcessRaisedException(message, index, process.pid)
            except EOFError:
                pipe.close()
        for index, code in enumerate(codes):
            if code:
                name = signal.Signals(-code).name if -code in list(signal.Signals) else None
                message = f"process {index} ended with {name or f'the status {code}'}"
                error = ProcessExitedException(message, index, self.processes[index].pid)
                error.exit_code, error.signal_name = code, name
                return error
        return None


SpawnContext = ProcessContext


def _serve(fn: Callable[..., object], index: int, args: Sequence[Any], pipe: Any) -> None:
    end_with_parent()
    try:
        fn(index, *args)
    except KeyboardInterrupt:
        pass  # the parent got it too
    except Exception:
        pipe.send(traceback.format_exc())
        raise SystemExit(1) from None


def start_processes(
    fn: Callable[..., object],
    args: Sequence[Any] = (),
    nprocs: int = 1,
    join: bool = True,
    daemon: bool = False,
    start_method: str = "spawn",
) -> ProcessContext | None:
    """Run `fn(index, *args)` in `nprocs` processes. If one fails, the others are ended."""
    context: Any = multiprocessing.get_context(start_method)
    processes, pipes = [], []
    for index in range(nprocs):
        near, far = context.Pipe(duplex=False)
        processes.append(context.Process(target=_serve, args=(fn, index, args, far), daemon=daemon))
        pipes.append(near)
        with far:
            processes[-1].start()
    started = ProcessContext(processes, pipes)
    while join and not started.join():
        pass
    return None if join else started


spawn = start_processes


def get_all_sharing_strategies() -> set[str]:
    return set(_STRATEGIES)


def get_sharing_strategy() -> str:
    return _strategy


def set_sharing_strategy(new_strategy: str) -> None:
    """Choose how memory would be shared. It has no effect, since tensors are copied."""
    global _strategy
    if new_strategy not in _STRATEGIES:
        raise ValueError(f"the strategy must be one of {_STRATEGIES}, not {new_strategy!r}")
    _strategy = new_strategy


globals().update({name: getattr(multiprocessing, name) for name in multiprocessing.__all__})
__getattr__ = complete(__name__)
