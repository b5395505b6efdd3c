"""What runs in a worker process."""

from __future__ import annotations

import os
import pickle
import random
import signal
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from multiprocessing.reduction import ForkingPickler
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from compat._data import transport
from compat._data.datasets import is_iterable
from compat._data.fetching import Fetcher
from compat._data.threads import use_one_thread
from compat._ops.random.seeding import seed_as_torch
from compat._registry.selection import set_backend

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

POLL_SECONDS = 0.5


@dataclass(frozen=True)
class WorkerInfo:
    """A worker's number, how many there are, its seed, and its own copy of the dataset."""

    id: int
    num_workers: int
    seed: int
    dataset: Any


_info: WorkerInfo | None = None


def get_worker_info() -> WorkerInfo | None:
    """Return which worker of a `DataLoader` this process is, or `None` in the main process."""
    return _info


class Signal(Enum):
    NEW_EPOCH = auto()
    STOP = auto()
    EXHAUSTED = auto()
    """The reply of a worker whose iterable dataset has ended."""


class Failure(NamedTuple):
    """An exception, as its class and its text: the object itself may not survive pickling."""

    kind: bytes
    text: str

    @classmethod
    def of(cls, error: BaseException, worker: int) -> Failure:
        try:
            kind = pickle.dumps(type(error) if isinstance(error, Exception) else RuntimeError)
        except (pickle.PicklingError, AttributeError):  # a local class
            kind = pickle.dumps(RuntimeError)
        trace = "".join(traceback.format_exception(error))
        return cls(kind, f"{type(error).__name__} in DataLoader worker {worker}:\n\n{trace}")

    def exception(self) -> Exception:
        try:
            error: Exception = pickle.loads(self.kind)(_Verbatim(self.text))
        except Exception:  # its constructor takes other arguments
            return RuntimeError(self.text)
        return error


class _Verbatim(str):
    def __repr__(self) -> str:  # which KeyError shows
        return str(self)


@dataclass
class Job:
    """What a worker needs of its loader. A fork inherits it, and otherwise it follows by pipe.

    It is not sent with the process's arguments, since Python would wait for ever to write a large
    one to a child that died as it started. It is pickled then all the same, because locks and
    shared values can be pickled at no other time.
    """

    fetcher: Fetcher
    init: Callable[[int], None] | None
    pickled: bytes | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        self.pickled = bytes(ForkingPickler.dumps((self.fetcher, self.init)))
        return type(None), ()


def serve(
    pipe: Connection, job: Job | None, backend: str, number: int, count: int, base_seed: int
) -> None:
    """Answer each request with one batch, until told to stop."""
    global _info
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process gets it too, and ends us
    requests: SimpleQueue[Any] = SimpleQueue()
    stopped = threading.Event()
    threading.Thread(target=_listen, args=(pipe, requests, stopped), daemon=True).start()
    failure = None
    try:
        set_backend(backend)
        use_one_thread()
        job = job or Job(*pickle.loads(requests.get()))
        _info = WorkerInfo(number, count, base_seed + number, job.fetcher.dataset)
        _seed(base_seed, number)
        if job.init is not None:
            job.init(number)
    except Exception as error:
        failure = Failure.of(error, number)
    is_new_epoch = False
    while (request := requests.get()) is not Signal.STOP and not stopped.is_set():
        if request is Signal.NEW_EPOCH:
            is_new_epoch = True
            continue
        if job is None or failure is not None:
            reply = transport.encode(failure)
        else:
            reply, is_new_epoch = _reply(job.fetcher, request, is_new_epoch, number), False
        try:
            transport.send(pipe, reply)
        except ConnectionError:  # the loader has gone
            return


def _reply(fetcher: Fetcher, indices: Any, is_new_epoch: bool, number: int) -> list[memoryview]:
    try:
        if is_new_epoch:
            fetcher.start_epoch()
        return transport.encode(fetcher.fetch(indices))
    except Exception as error:
        has_ended = isinstance(error, StopIteration) and is_iterable(fetcher.dataset)
        return transport.encode(Signal.EXHAUSTED if has_ended else Failure.of(error, number))


def _seed(base_seed: int, number: int) -> None:
    """Give Python, NumPy and the framework the seeds that they have in a worker of torch's."""
    random.seed(base_seed + number)
    seed_as_torch(base_seed + number)
    entropy = [number, base_seed % 2**32, base_seed >> 32, 0]
    np.random.seed(np.random.SeedSequence(entropy).generate_state(4))


def _listen(pipe: Connection, requests: SimpleQueue[Any], stopped: threading.Event) -> None:
    """Take requests as they come, so the loader never waits to write. End when its process does."""
    parent = os.getppid()
    try:
        # A later fork holds the other end of the pipe too, so its closing cannot be relied on.
        while os.getppid() == parent:
            if pipe.poll(POLL_SECONDS):
                request = pipe.recv()
                if request is Signal.STOP:
                    stopped.set()
                requests.put(request)
    except (EOFError, OSError):
        pass
    except Exception:
        traceback.print_exc()
    os._exit(1)
