"""`DataLoader`."""

from __future__ import annotations

import multiprocessing
from collections.abc import Callable, Iterable, Iterator
from itertools import repeat
from multiprocessing.context import BaseContext
from typing import Any, Generic

from compat._data.collation import default_collate, default_convert
from compat._data.datasets import Sample, is_iterable
from compat._data.iterators import Epoch, WorkerEpoch
from compat._data.samplers import (
    BatchSampler,
    RandomSampler,
    SequentialSampler,
    batch_count,
    positive,
)
from compat._ops.checks import one_of
from compat._ops.random import AnyGenerator

_FIXED = ("dataset", "batch_size", "drop_last", "sampler", "batch_sampler", "persistent_workers")


class DataLoader(Generic[Sample]):
    """Iterates over a dataset in batches, which worker processes may prepare ahead.

    >>> import compat
    >>> from compat.data import DataLoader, TensorDataset
    >>> [x.tolist() for (x,) in DataLoader(TensorDataset(compat.arange(5)), batch_size=2)]
    [[0, 1], [2, 3], [4]]

    Args:
        dataset: anything with `__getitem__` and `__len__`, or an `IterableDataset`.
        batch_size: samples in a batch. `None` yields them one by one, with no new axis.
        shuffle: whether each epoch has a new random order.
        sampler: yields the indices, in place of `shuffle`.
        batch_sampler: yields each batch's indices, in place of the three above and `drop_last`.
        num_workers: processes that make the batches. With 0, this one does.
        collate_fn: turns a list of samples into a batch.
        pin_memory: accepted as in torch, and not used: batches are in ordinary memory.
        drop_last: whether to leave out a last batch that is short.
        timeout: seconds to wait for a worker's batch before raising. 0 is no limit.
        worker_init_fn: called in each worker with its number, after it is seeded.
        multiprocessing_context: a context, or "fork", "spawn" or "forkserver".
        generator: gives the shuffles and the workers' seeds.
        prefetch_factor: batches that each worker prepares ahead. The default is 2.
        persistent_workers: whether workers live on between epochs.
        pin_memory_device: accepted as in torch, and not used.
        in_order: if false, batches come as soon as they are ready.
    """

    def __init__(
        self,
        dataset: Any,
        batch_size: int | None = 1,
        shuffle: bool | None = None,
        sampler: Iterable[Any] | None = None,
        batch_sampler: Iterable[list[Any]] | None = None,
        num_workers: int = 0,
        collate_fn: Callable[[Any], Any] | None = None,
        pin_memory: bool = False,
        drop_last: bool = False,
        timeout: float = 0,
        worker_init_fn: Callable[[int], None] | None = None,
        multiprocessing_context: BaseContext | str | None = None,
        generator: AnyGenerator | None = None,
        *,
        prefetch_factor: int | None = None,
        persistent_workers: bool = False,
        pin_memory_device: str = "",
        in_order: bool = True,
    ) -> None:
        if num_workers < 0 or timeout < 0:
            raise ValueError(
                f"num_workers and timeout cannot be negative: {num_workers}, {timeout}"
            )
        if num_workers:
            prefetch_factor = 2 if prefetch_factor is None else prefetch_factor
            positive("prefetch_factor", prefetch_factor)
        else:
            _refuse(
                "num_workers=0",
                prefetch_factor=prefetch_factor is not None,
                persistent_workers=persistent_workers,
                multiprocessing_context=multiprocessing_context is not None,
                timeout=timeout,
            )
        has_sampler, has_batches = sampler is not None, batch_sampler is not None
        if is_iterable(dataset):
            _refuse(
                "an IterableDataset",
                shuffle=shuffle,
                sampler=has_sampler,
                batch_sampler=has_batches,
            )
            sampler = repeat(None)
        elif has_sampler:
            _refuse("a sampler", shuffle=shuffle, batch_sampler=has_batches)
        elif shuffle:
            _refuse("shuffle", batch_sampler=has_batches)
            sampler = RandomSampler(dataset, generator=generator)
        if sampler is None:
            sampler = SequentialSampler(dataset)
        if has_batches:
            _refuse("a batch_sampler", batch_size=batch_size != 1, drop_last=drop_last)
            batch_size = None
        elif batch_size is None:
            _refuse("batch_size=None", drop_last=drop_last)
        else:
            batch_sampler = BatchSampler(sampler, batch_size, drop_last)
        if collate_fn is None:
            collate_fn = default_convert if batch_sampler is None else default_collate

        self.dataset, self.batch_size, self.drop_last = dataset, batch_size, drop_last
        self.sampler, self.batch_sampler, self.generator = sampler, batch_sampler, generator
        self.collate_fn, self.worker_init_fn = collate_fn, worker_init_fn
        self.num_workers, self.prefetch_factor = num_workers, prefetch_factor
        self.persistent_workers, self.timeout, self.in_order = persistent_workers, timeout, in_order
        self.pin_memory, self.pin_memory_device = pin_memory, pin_memory_device
        self.multiprocessing_context = _as_context(multiprocessing_context)
        self._iterator: WorkerEpoch | None = None

    def __setattr__(self, name: str, value: object) -> None:
        if name in _FIXED and "_iterator" in self.__dict__:
            raise ValueError(f"a DataLoader's {name} cannot be changed. Make another loader.")
        super().__setattr__(name, value)

    @property
    def _index_sampler(self) -> Iterable[Any]:
        return self.sampler if self.batch_sampler is None else self.batch_sampler

    def __iter__(self) -> Iterator[Any]:
        if not self.num_workers:
            return Epoch(self)
        if not self.persistent_workers:
            return WorkerEpoch(self)
        if self._iterator is not None and self._iterator.pool.is_open:
            self._iterator.restart()
        else:
            self._iterator = WorkerEpoch(self)
        return self._iterator

    def __len__(self) -> int:
        if is_iterable(self.dataset):
            return batch_count(len(self.dataset), self.batch_size or 1, self.drop_last)
        return len(self._index_sampler)  # type: ignore[arg-type]


def _refuse(setting: str, **are_given: object) -> None:
    for name, is_given in are_given.items():
        if is_given:
            raise ValueError(f"a DataLoader with {setting} cannot take {name}. Leave one out.")


def _as_context(context: BaseContext | str | None) -> BaseContext | None:
    if context is None or isinstance(context, BaseContext):
        return context
    one_of("multiprocessing_context", context, tuple(multiprocessing.get_all_start_methods()))
    return multiprocessing.get_context(context)
