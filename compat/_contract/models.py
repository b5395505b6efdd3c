"""What an adapter provides for modules."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

from compat._typing import Tensor


class Modules(Protocol):
    @property
    def Native(self) -> type[Any]:
        """The framework's own base class of modules."""

    @property
    def Base(self) -> type[Any]:
        """The base whose methods take the place of compat's definitions of them."""

    @property
    def BEHIND(self) -> Sequence[type[Any]]:
        """Bases whose methods give way to compat's. One of these or `Base` is a `Native`."""

    @property
    def TABLES(self) -> Sequence[str]:
        """Where a `Native` keeps its parameters, buffers, children and names of unsaved buffers."""

    @property
    def Parameter(self) -> type[Any]:
        """The class of what `parameter` returns."""

    def counterpart(self, name: str, /) -> Any:
        """Return the framework's layer or function that is torch's of this name, or `None`."""

    def parameter(self, data: Tensor, /) -> Tensor:
        """Return a parameter that shares memory with `data`, and takes no gradient yet."""

    def parameter_of_class(self, cls: type[Any], data: Tensor, /) -> Tensor:
        """As `parameter`, for a subclass of `Parameter`, whose constructor is not called."""

    def is_parameter(self, x: object, /) -> bool: ...
    def replace_data(self, x: Tensor, data: Tensor, gradient: Tensor | None, /) -> None:
        """Give `x` other data, of any shape, dtype or device, and its gradient if it has one."""

    def share_memory(self, x: Tensor, /) -> Tensor: ...
    def children_of(self, module: Any, /) -> dict[str, Any]: ...
    def train(self, module: Any, mode: bool, /) -> None:
        """Set the mode of any module and of those below it, and of nothing else."""
