"""What an adapter provides for random numbers."""

from __future__ import annotations

from typing import Any, Protocol

from compat._contract.kernels import Blank
from compat._typing import Place, Shape, Tensor


class Random(Protocol):
    rand: Blank
    randn: Blank

    def randint(self, low: int, high: int, shape: Shape, place: Place, /) -> Tensor: ...
    def randperm(self, count: int, place: Place, /) -> Tensor: ...
    def seed(self, seed: int, /) -> None: ...
    def initial_seed(self) -> int | None:
        """The last seed of the CPU's generator, or `None` while tracing. Optional."""

    def host_state(self) -> object: ...
    def set_host_state(self, state: Any, /) -> None: ...
