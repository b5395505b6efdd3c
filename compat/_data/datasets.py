"""Datasets, and the ways to join and split them."""

from __future__ import annotations

import math
import warnings
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import Any, Generic, TypeVar

from compat._data.shuffling import permutation
from compat._devices.placement import device_of, to_device
from compat._ops.conversion import from_array_in
from compat._ops.indexing import take
from compat._ops.random import AnyGenerator
from compat._registry.dispatch import adapter_of, require_tensor
from compat._typing import Tensor

Sample = TypeVar("Sample", covariant=True)


class Dataset(Generic[Sample]):
    """Samples by index. A subclass defines `__getitem__`, and usually `__len__`.

    It may also define `__getitems__`, which takes a batch's indices and returns its samples.
    """

    def __getitem__(self, index: Any) -> Sample:
        raise NotImplementedError(f"{type(self).__name__} must define __getitem__")

    def __add__(self, other: Dataset[Sample]) -> Dataset[Sample]:
        return ConcatDataset([self, other])


class IterableDataset(Dataset[Sample], Iterable[Sample]):
    """A stream of samples. A subclass defines `__iter__`.

    Each worker of a loader iterates its own copy. Use `get_worker_info` to give each a share.
    """

    def __add__(self, other: Dataset[Sample]) -> Dataset[Sample]:
        return ChainDataset([self, other])


def is_iterable(dataset: object) -> bool:
    """Whether `dataset` is a stream: of this class, or of its namesake in either framework."""
    return isinstance(dataset, IterableDataset) or any(
        base.__name__ == "IterableDataset" and base.__module__.startswith(("torch.", "paddle."))
        for base in type(dataset).__mro__
    )


def samples_at(dataset: Any, indices: Sequence[Any]) -> Any:
    several = getattr(dataset, "__getitems__", None)
    return several(indices) if callable(several) else [dataset[index] for index in indices]


class TensorDataset(Dataset[tuple[Tensor, ...]]):
    """Sample `i` is the tuple of each tensor's row `i`."""

    def __init__(self, *tensors: Tensor) -> None:
        for x in tensors:
            require_tensor(x)
        if len({tuple(x.shape[:1]) for x in tensors}) > 1 or any(x.ndim == 0 for x in tensors):
            shapes = ", ".join(str(tuple(x.shape)) for x in tensors)
            raise ValueError(f"the tensors must have the same first size, not the shapes {shapes}")
        self.tensors = tensors

    def __getitem__(self, index: Any) -> tuple[Tensor, ...]:
        if hasattr(index, "tolist"):  # Paddle does not check the range of an index in a tensor
            index = index.tolist()
        if isinstance(index, list) and not any(isinstance(i, bool) for i in index[:1]):
            return tuple(rows_of(self.tensors, index))
        return tuple([x[index] for x in self.tensors])

    def __len__(self) -> int:
        return int(self.tensors[0].shape[0])


def rows_of(tensors: Sequence[Tensor], indices: Sequence[int]) -> list[Tensor]:
    """Return the rows of each tensor at `indices`, which may count from the end."""
    import numpy as np

    positions, count = np.array(indices, "int64"), tensors[0].shape[0]
    outside = positions[(positions < -count) | (positions >= count)]
    if outside.size:
        raise IndexError(f"the index {outside[0]} is out of range for {count} samples")
    index = from_array_in(adapter_of(tensors[0]), positions)
    return [take(x, to_device(index, device_of(x)), axis=0) for x in tensors]


class StackDataset(Dataset[Any]):
    """Sample `i` holds sample `i` of each dataset: a tuple, or a dict if they are given by name."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if bool(args) == bool(kwargs):
            raise ValueError("StackDataset takes datasets either by position or by name")
        self.datasets: Any = args or kwargs
        lengths = [len(dataset) for dataset in args or kwargs.values()]
        if len(set(lengths)) > 1:
            raise ValueError(f"the datasets must have the same length, not {lengths}")
        self._length = lengths[0]

    def __getitem__(self, index: Any) -> Any:
        if isinstance(self.datasets, dict):
            return {name: dataset[index] for name, dataset in self.datasets.items()}
        return tuple([dataset[index] for dataset in self.datasets])

    def __getitems__(self, indices: Sequence[Any]) -> list[Any]:
        by_name = isinstance(self.datasets, dict)
        datasets = self.datasets.values() if by_name else self.datasets
        rows = zip(*[samples_at(dataset, indices) for dataset in datasets], strict=True)
        return [dict(zip(self.datasets, row, strict=True)) if by_name else row for row in rows]

    def __len__(self) -> int:
        return self._length


class ConcatDataset(Dataset[Sample]):
    """The samples of several datasets, one after another."""

    def __init__(self, datasets: Iterable[Dataset[Sample]]) -> None:
        self.datasets = list(datasets)
        if not self.datasets:
            raise ValueError("ConcatDataset needs at least one dataset")
        if any(map(is_iterable, self.datasets)):
            raise TypeError("an IterableDataset has no indices. Join those with ChainDataset.")
        self.cumulative_sizes = self.cumsum(self.datasets)

    @staticmethod
    def cumsum(sequence: Iterable[Any]) -> list[int]:
        """Return the index at which each dataset ends."""
        return list(accumulate(map(len, sequence)))

    def __getitem__(self, idx: int) -> Sample:
        if idx < -len(self):
            raise ValueError(f"the index {idx} is out of range for {len(self)} samples")
        position = idx + len(self) if idx < 0 else idx
        part = bisect_right(self.cumulative_sizes, position)
        return self.datasets[part][position - (self.cumulative_sizes[part - 1] if part else 0)]

    def __len__(self) -> int:
        return self.cumulative_sizes[-1]


class ChainDataset(IterableDataset[Any]):
    """The samples of several iterable datasets, one after another."""

    def __init__(self, datasets: Iterable[Any]) -> None:
        self.datasets = datasets

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(self._checked())

    def __len__(self) -> int:
        return sum(map(len, self._checked()))

    def _checked(self) -> Iterator[Any]:
        for dataset in self.datasets:
            if not is_iterable(dataset):
                raise TypeError("ChainDataset joins IterableDatasets. Use ConcatDataset.")
            yield dataset


class Subset(Dataset[Sample]):
    """The samples of `dataset` at `indices`."""

    def __init__(self, dataset: Dataset[Sample], indices: Sequence[int]) -> None:
        self.dataset, self.indices = dataset, indices

    def __getitem__(self, idx: Any) -> Sample:
        if isinstance(idx, list):
            return self.dataset[[self.indices[i] for i in idx]]
        return self.dataset[self.indices[idx]]

    def __getitems__(self, indices: Sequence[int]) -> Any:
        if type(self).__getitem__ is not Subset.__getitem__:
            return [self[i] for i in indices]
        return samples_at(self.dataset, [self.indices[i] for i in indices])

    def __len__(self) -> int:
        return len(self.indices)


def random_split(
    dataset: Dataset[Sample], lengths: Sequence[float], generator: AnyGenerator | None = None
) -> list[Subset[Sample]]:
    """Split `dataset` at random. `lengths` are counts, or fractions that add up to 1.

    >>> from compat.data import random_split
    >>> [len(part) for part in random_split(range(10), [0.75, 0.25])]
    [8, 2]
    """
    total = len(dataset)  # type: ignore[arg-type]
    are_fractions = math.isclose(sum(lengths), 1) and sum(lengths) <= 1
    counts: Sequence[Any] = _shares(total, lengths) if are_fractions else lengths
    if sum(counts) != total or any(count < 0 for count in counts):
        raise ValueError(
            f"lengths must be counts that add up to the dataset's {total} samples, or fractions "
            f"that add up to 1, not {list(lengths)}"
        )
    order = permutation(total, generator)
    ends = accumulate(counts)
    return [Subset(dataset, order[end - n : end]) for n, end in zip(counts, ends, strict=True)]


def _shares(total: int, fractions: Sequence[float]) -> list[int]:
    counts = [math.floor(total * fraction) for fraction in fractions]
    for position in range(total - sum(counts)):
        counts[position % len(counts)] += 1
    if 0 in counts:
        warnings.warn(f"part {counts.index(0)} of the split is empty", stacklevel=3)
    return counts
