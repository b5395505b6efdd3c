"""What an adapter provides for modules and optimizers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from compat._typing import Tensor


class Modules(Protocol):
    @property
    def Native(self) -> type[Any]:
        """The framework's own base class of modules."""

    @property
    def Base(self) -> type[Any]:
        """`Native`, with torch's methods, and torch's `_parameters`, `_buffers` and `_modules`."""

    @property
    def TABLES(self) -> Sequence[str]:
        """The attributes in which a module keeps its members."""

    def parameter(self, data: Tensor, /) -> Tensor:
        """Return a parameter that shares memory with `data`, and takes no gradient yet."""

    def is_parameter(self, x: object, /) -> bool: ...
    def children_of(self, module: Any, /) -> dict[str, Any]: ...
    def transform(self, module: Any, function: Callable[[Tensor], Tensor], /) -> None:
        """Replace the data of each parameter, gradient and buffer. Parameters keep identity."""

    def load(self, module: Any, values: Mapping[str, Any], assign: bool, /) -> None:
        """`values` are the framework's own, and have the right shapes. Some may be missing."""
