"""What an adapter provides for indexing."""

from __future__ import annotations

from typing import Protocol

from compat._typing import Tensor


class Indexing(Protocol):
    """`take` and `gather` count a negative index from the end, and on the CPU refuse a bad one."""

    def take(self, x: Tensor, indices: Tensor, axis: int, /) -> Tensor: ...
    def gather(self, x: Tensor, indices: Tensor, axis: int, /) -> Tensor:
        """`indices` has the shape of `x`, but along `axis`."""

    def scatter(self, x: Tensor, values: Tensor, indices: Tensor, axis: int, /) -> Tensor: ...
    def scatter_reduce(
        self, x: Tensor, values: Tensor, indices: Tensor, axis: int, reduce: str, /
    ) -> Tensor:
        """Combine by "sum" or, unrecorded and for real dtypes, by "prod", "max" or "min"."""

    def index_add(self, x: Tensor, values: Tensor, indices: Tensor, axis: int, /) -> Tensor: ...
    def argsort(self, x: Tensor, axis: int, descending: bool, /) -> Tensor:
        """Stable, with NaN as the largest value."""

    def searchsorted(self, line: Tensor, values: Tensor, right: bool, /) -> Tensor:
        """Both are 1-d, and neither holds NaN."""

    def nonzero(self, mask: Tensor, /) -> Tensor: ...
