"""Making one batch, in the main process or in a worker."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from compat._data.collation import collate_tensor_fn, default_collate, default_collate_fn_map
from compat._data.datasets import Subset, TensorDataset, is_iterable, rows_of, samples_at
from compat._registry.dispatch import Tensor


@dataclass
class Fetcher:
    dataset: Any
    collate_fn: Callable[[Any], Any]
    is_batched: bool
    drop_last: bool
    _stream: Iterator[Any] | None = None

    def start_epoch(self) -> None:
        if is_iterable(self.dataset):
            self._stream = iter(())  # in case the next line fails
            self._stream = iter(self.dataset)

    def fetch(self, indices: Any) -> Any:
        """Return the batch, or raise `StopIteration` at the end of an iterable dataset."""
        if self._stream is not None:
            return self.collate_fn(self._next_samples(self._stream, indices))
        if not self.is_batched:
            return self.collate_fn(self.dataset[indices])
        if (
            self.collate_fn is default_collate
            and default_collate_fn_map.get(Tensor) is collate_tensor_fn
            and (batch := _gathered(self.dataset, indices))
        ):
            return batch
        return self.collate_fn(samples_at(self.dataset, indices))

    def _next_samples(self, stream: Iterator[Any], indices: Any) -> Any:
        if not self.is_batched:
            return next(stream)
        samples = list(islice(stream, len(indices)))
        if len(samples) < len(indices):
            self._stream = iter(())  # some iterators start again after their end
            if self.drop_last or not samples:
                raise StopIteration
        return samples


def _gathered(dataset: Any, indices: Sequence[Any]) -> list[Any] | None:
    """Return a `TensorDataset`'s batch with one kernel a tensor, where it would take one a row."""
    while type(dataset) is Subset and isinstance(dataset.indices, (list, range)):
        dataset, indices = dataset.dataset, [dataset.indices[i] for i in indices]
    if type(dataset) is TensorDataset and set(map(type, indices)) == {int}:
        return rows_of(dataset.tensors, indices)
    return None
