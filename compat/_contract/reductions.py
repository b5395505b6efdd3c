"""What an adapter provides for reductions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from compat._contract.kernels import AlongAxis, Reduction
from compat._typing import Tensor


class Reductions(Protocol):
    """`x` has at least one axis and one element. NaN is the extreme of a line that holds one."""

    sum: Reduction
    mean: Reduction
    max: Reduction
    min: Reduction
    argmax: Reduction
    argmin: Reduction
    all: Reduction
    any: Reduction
    cumsum: AlongAxis

    def topk(self, x: Tensor, k: int, axis: int, largest: bool, sort: bool, /) -> Sequence[Tensor]:
        """Return values and indices, with ties in any order. NaN is the largest value."""
