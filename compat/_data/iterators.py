"""One epoch of a loader: in this process, or in workers."""

from __future__ import annotations

import multiprocessing
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from compat._data import transport
from compat._data.fetching import Fetcher
from compat._data.pool import Pool
from compat._data.shuffling import draw_seed
from compat._data.worker import Failure, Job, Signal

if TYPE_CHECKING:
    from compat._data.loader import DataLoader

_END = object()


class Epoch(Iterator[Any]):
    """Makes each batch when it is asked for."""

    def __init__(self, loader: DataLoader[Any]) -> None:
        self._sampler = loader._index_sampler
        self._indices = iter(self._sampler)
        # Drawn without workers too, so that their number does not change what is drawn next.
        self._base_seed = draw_seed(loader.generator)
        is_batched = loader.batch_sampler is not None
        self._fetcher = Fetcher(loader.dataset, loader.collate_fn, is_batched, loader.drop_last)
        self._start(loader)

    def _start(self, loader: DataLoader[Any]) -> None:
        self._fetcher.start_epoch()

    def __next__(self) -> Any:
        return self._fetcher.fetch(next(self._indices))

    def __len__(self) -> int:
        return len(self._sampler)  # type: ignore[arg-type]


class WorkerEpoch(Epoch):
    """Keeps `prefetch_factor` requests waiting at each worker."""

    def _start(self, loader: DataLoader[Any]) -> None:
        self._timeout, self._in_order = loader.timeout, loader.in_order
        self._is_persistent, self._count = loader.persistent_workers, loader.num_workers
        self._prefetch = loader.prefetch_factor or 1
        self._pending: deque[int] = deque()  # the worker of each request, oldest first
        context = loader.multiprocessing_context or multiprocessing
        if isinstance(context, str):
            context = multiprocessing.get_context(context)
        job = Job(self._fetcher, loader.worker_init_fn)
        self.pool = Pool(context, job, self._count, self._base_seed)
        self.restart()

    def restart(self) -> None:
        """Begin an epoch, and throw away what is left of the last."""
        while self._pending:
            self._receive()
        self._indices = iter(self._sampler)
        for number in range(self._count):
            self.pool.send(number, Signal.NEW_EPOCH)
        for number in [*range(self._count)] * self._prefetch:
            self._request(number)

    def _request(self, number: int) -> None:
        indices = next(self._indices, _END)
        if indices is not _END:
            self.pool.send(number, indices)
            self._pending.append(number)

    def _receive(self) -> tuple[int, list[Any]]:
        awaited = [self._pending[0]] if self._in_order else self._pending
        number, reply = self.pool.receive(awaited, self._timeout)
        self._pending.remove(number)
        return number, reply

    def __next__(self) -> Any:
        while self._pending:
            number, reply = self._receive()
            batch = transport.decode(reply)
            if batch is Signal.EXHAUSTED:
                continue
            self._request(number)
            if isinstance(batch, Failure):
                raise batch.exception()
            return batch
        if not self._is_persistent:
            self.pool.close()
        raise StopIteration
