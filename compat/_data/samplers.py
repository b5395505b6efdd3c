"""Samplers: the order in which a loader asks for indices."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence, Sized
from itertools import cycle, islice
from typing import Any, Generic, TypeVar

from compat._data.shuffling import choices, chosen_generator, draw_seed, permutation
from compat._devices.spec import CPU
from compat._distributed import group
from compat._ops.conversion import asarray
from compat._ops.random import AnyGenerator, TorchGenerator
from compat._ops.random.samplers import multinomial

Index = TypeVar("Index", covariant=True)
_DRAWN_AT_ONCE = (
    32  # as torch does, so that an epoch cut short leaves a generator in the same state
)


def positive(name: str, value: Any) -> int:
    if not isinstance(value, int) or isinstance(value, bool) or value <= 0:
        raise ValueError(f"{name} must be a positive integer, not {value!r}")
    return value


def _flag(name: str, value: object, error: type[Exception] = ValueError) -> bool:
    if not isinstance(value, bool):
        raise error(f"{name} must be True or False, not {value!r}")
    return value


class Sampler(Generic[Index]):
    """Yields the indices of one epoch. A subclass defines `__iter__`, and usually `__len__`."""

    def __init__(self, data_source: Sized | None = None) -> None:
        """`data_source` is not used. Subclasses written for older torch pass it."""

    def __iter__(self) -> Iterator[Index]:
        raise NotImplementedError(f"{type(self).__name__} must define __iter__")


class SequentialSampler(Sampler[int]):
    """Every index, in order."""

    def __init__(self, data_source: Sized) -> None:
        self.data_source = data_source

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self.data_source)))

    def __len__(self) -> int:
        return len(self.data_source)


class RandomSampler(Sampler[int]):
    """`num_samples` indices in random order: by default, every index once."""

    def __init__(
        self,
        data_source: Sized,
        replacement: bool = False,
        num_samples: int | None = None,
        generator: AnyGenerator | None = None,
    ) -> None:
        self.data_source, self.generator, self._num_samples = data_source, generator, num_samples
        self.replacement = _flag("replacement", replacement, TypeError)
        positive("num_samples, or the length of the dataset,", self.num_samples)

    @property
    def num_samples(self) -> int:
        """The length of an epoch."""
        return len(self.data_source) if self._num_samples is None else self._num_samples

    def __iter__(self) -> Iterator[int]:
        size, count = len(self.data_source), self.num_samples
        generator = self.generator or TorchGenerator().manual_seed(draw_seed(None))
        if self.replacement:
            for start in range(0, count, _DRAWN_AT_ONCE):
                yield from choices(size, min(_DRAWN_AT_ONCE, count - start), generator)
            return
        rounds, rest = divmod(count, size)
        for _ in range(rounds):
            yield from permutation(size, generator)
        if rest or generator is self.generator:  # torch draws this order even to use none of it
            yield from permutation(size, generator)[:rest]

    def __len__(self) -> int:
        return self.num_samples


class SubsetRandomSampler(Sampler[int]):
    """The given indices, in random order."""

    def __init__(self, indices: Sequence[int], generator: AnyGenerator | None = None) -> None:
        self.indices, self.generator = indices, generator

    def __iter__(self) -> Iterator[int]:
        for position in permutation(len(self.indices), self.generator):
            yield self.indices[position]

    def __len__(self) -> int:
        return len(self.indices)


class WeightedRandomSampler(Sampler[int]):
    """`num_samples` indices, each as likely as its share of `weights`."""

    def __init__(
        self,
        weights: Sequence[float],
        num_samples: int,
        replacement: bool = True,
        generator: AnyGenerator | None = None,
    ) -> None:
        self.num_samples, self.generator = positive("num_samples", num_samples), generator
        self.replacement = _flag("replacement", replacement)
        self.weights = asarray(weights, dtype="float64", device=CPU)
        if self.weights.ndim != 1:
            raise ValueError(f"weights must be flat, not of the shape {tuple(self.weights.shape)}")

    def __iter__(self) -> Iterator[int]:
        generator = chosen_generator(self.generator)
        yield from multinomial(self.weights, self.num_samples, self.replacement, generator).tolist()

    def __len__(self) -> int:
        return self.num_samples


class BatchSampler(Sampler[list[int]]):
    """The indices of `sampler`, in lists of `batch_size`."""

    def __init__(self, sampler: Iterable[int], batch_size: int, drop_last: bool) -> None:
        self.sampler, self.batch_size = sampler, positive("batch_size", batch_size)
        self.drop_last = _flag("drop_last", drop_last)

    def __iter__(self) -> Iterator[list[int]]:
        indices = iter(self.sampler)
        while batch := list(islice(indices, self.batch_size)):
            if len(batch) == self.batch_size or not self.drop_last:
                yield batch

    def __len__(self) -> int:
        return batch_count(len(self.sampler), self.batch_size, self.drop_last)  # type: ignore[arg-type]


def batch_count(samples: int, batch_size: int, drop_last: bool) -> int:
    return samples // batch_size if drop_last else -(-samples // batch_size)


class DistributedSampler(Sampler[Index]):
    """One rank's share of the indices. Call `set_epoch` before each epoch, for a new order.

    Every rank gets as many as the others: some are repeated, or with `drop_last` left out.
    """

    def __init__(
        self,
        dataset: Any,
        num_replicas: int | None = None,
        rank: int | None = None,
        shuffle: bool = True,
        seed: int = 0,
        drop_last: bool = False,
    ) -> None:
        self.num_replicas = group.get_world_size() if num_replicas is None else num_replicas
        self.rank = group.get_rank() if rank is None else rank
        if not 0 <= self.rank < self.num_replicas:
            raise ValueError(f"rank must be from 0 to {self.num_replicas - 1}, not {self.rank}")
        self.dataset, self.shuffle, self.seed, self.drop_last = dataset, shuffle, seed, drop_last
        self.epoch = 0
        self.num_samples = batch_count(len(dataset), self.num_replicas, drop_last)
        self.total_size = self.num_samples * self.num_replicas

    def __iter__(self) -> Iterator[Index]:
        order: Sequence[Any] = range(len(self.dataset))
        if self.shuffle:
            order = permutation(len(order), TorchGenerator().manual_seed(self.seed + self.epoch))
        return islice(cycle(order), self.rank, self.total_size, self.num_replicas)

    def __len__(self) -> int:
        return self.num_samples

    def set_epoch(self, epoch: int) -> None:
        """Choose the order of the next iteration. Every rank must pass the same number."""
        self.epoch = epoch
