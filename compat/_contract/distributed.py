"""What an adapter provides for a group of processes."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Protocol

from compat._typing import Tensor


class Layout(NamedTuple):
    """Where this process stands among the others, and where they meet."""

    rank: int = 0
    size: int = 1
    local_rank: int = 0
    local_size: int = 1
    host: str = ""
    port: int = 0


class Distributed(Protocol):
    """Tensors are 1-d, contiguous, not empty, without a graph, and on the group's device.

    They are of 32 or 64 bits, or `uint8`, or on an accelerator a 16-bit float.
    """

    def start(
        self, layout: Layout, device_type: str, index: int | None, /, timeout: float = ...
    ) -> None:
        """Join a group of two or more. The accelerator, if there is one, is current already.

        `timeout`, in seconds, limits every wait. It is passed only if the user gave one.
        """

    def stop(self) -> None: ...
    def running(self) -> tuple[int, int, bool] | None:
        """Return the rank, the size and whether it works on the CPU, if there is a group."""

    def all_reduce(self, x: Tensor, op: str, /) -> None: ...
    def broadcast(self, x: Tensor, source: int, /) -> None: ...
    def all_gather(self, x: Tensor, /) -> list[Tensor]: ...
    def overwrite(self, x: Tensor, value: Tensor, /) -> None:
        """Write into a buffer of any shape, so that a graph that holds it stays valid."""

    def after_backward(self, callback: Callable[[], None], /) -> None:
        """If the engine is in a backward pass, call `callback` at least once at its end."""
