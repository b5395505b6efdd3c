"""The worker processes of one loader, as the main process sees them."""

from __future__ import annotations

import os
import pickle
import signal
import time
import weakref
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait
from typing import TYPE_CHECKING, Any, NamedTuple

from compat._data import transport
from compat._data.worker import POLL_SECONDS, Job, Signal, serve
from compat._errors import CompatError
from compat._registry.selection import get_backend

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.process import BaseProcess

_SECONDS_TO_EXIT = 2.0


class WorkerError(CompatError, RuntimeError):
    """A worker has died, or has taken longer than the loader's timeout."""


class _Worker(NamedTuple):
    process: BaseProcess
    pipe: Connection


class Pool:
    """Workers that each answer their requests in order. They end when the pool is collected."""

    def __init__(self, context: Any, job: Job, count: int, base_seed: int) -> None:
        self._workers: list[_Worker] = []
        self._finalizer = weakref.finalize(self, _end, self._workers, os.getpid())
        backend, jobs = get_backend().name, []
        with self._closed_on_error():
            for number in range(count):
                near, far = context.Pipe()
                args = (far, job, backend, number, count, base_seed)
                process = context.Process(target=serve, args=args, daemon=True)
                with far:
                    _start(process)
                self._workers.append(_Worker(process, near))
                jobs.append(job.pickled)
        for number, pickled in enumerate(jobs):
            if pickled is not None:
                self.send(number, pickled)

    @property
    def is_open(self) -> bool:
        return self._finalizer.alive

    def close(self) -> None:
        self._finalizer()

    def send(self, number: int, request: object) -> None:
        message = pickle.dumps(request)
        with self._closed_on_error():
            try:
                self._workers[number].pipe.send_bytes(message)
            except OSError:
                raise self._death(number) from None

    def receive(self, numbers: Collection[int], timeout: float) -> tuple[int, list[Any]]:
        """Return the first reply from any of these workers, and who sent it. 0 is no timeout."""
        pipes = {self._workers[number].pipe: number for number in numbers}
        deadline = time.monotonic() + (timeout or float("inf"))
        with self._closed_on_error():
            while not (ready := wait(pipes, min(POLL_SECONDS, deadline - time.monotonic()))):
                for number, worker in enumerate(self._workers):
                    if not worker.process.is_alive():
                        raise self._death(number)
                if time.monotonic() >= deadline:
                    raise WorkerError(
                        f"DataLoader timed out after {timeout} seconds. Raise its timeout, or "
                        "look for what blocks the dataset, with num_workers=0."
                    )
            number = next(pipes[pipe] for pipe in pipes if pipe in ready)
            try:
                return number, transport.receive(self._workers[number].pipe)
            except (EOFError, ConnectionError):
                raise self._death(number) from None

    @contextmanager
    def _closed_on_error(self) -> Iterator[None]:
        """An interrupt too may leave half of a message in a pipe."""
        if not self.is_open:
            raise WorkerError("this iterator's workers ended after an error. Start another epoch.")
        try:
            yield
        except BaseException:
            self.close()
            raise

    def _death(self, number: int) -> WorkerError:
        process = self._workers[number].process
        process.join(_SECONDS_TO_EXIT)
        code = process.exitcode or 0
        how = f"signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"status {code}"
        return WorkerError(
            f"DataLoader worker {number} (pid {process.pid}) exited unexpectedly, with {how}. "
            "See what it printed. A killed process has often run out of memory, and a spawned one "
            'needs the script\'s work under if __name__ == "__main__":'
        )


def _start(process: BaseProcess) -> None:
    try:
        process.start()
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise TypeError(
            f"the dataset, collate_fn or worker_init_fn cannot be sent to a worker: {error}. "
            "Define them at the top level of a module, or use num_workers=0."
        ) from error


def _end(workers: list[_Worker], owner: int) -> None:
    if os.getpid() != owner:  # a fork has collected its copy of the pool
        return
    for worker in workers:
        with suppress(OSError):
            worker.pipe.send(Signal.STOP)
    deadline = time.monotonic() + _SECONDS_TO_EXIT
    for worker in workers:
        worker.process.join(max(0, deadline - time.monotonic()))
        worker.process.kill()
        worker.process.join()
        worker.pipe.close()
