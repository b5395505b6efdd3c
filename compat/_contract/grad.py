"""What an adapter provides for autograd."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Protocol

from compat._typing import Tensor


class Grad(Protocol):
    def is_enabled(self) -> bool: ...
    def set_enabled(self, flag: bool, /) -> None: ...
    def requires_grad(self, x: Tensor, /) -> bool: ...
    def set_requires_grad(self, x: Tensor, flag: bool, /) -> None: ...
    def detach(self, x: Tensor, /) -> Tensor: ...
    def grad(
        self,
        outputs: Sequence[Tensor],
        inputs: Sequence[Tensor],
        seeds: Sequence[Tensor | None],
        retain_graph: bool,
        create_graph: bool,
        /,
    ) -> Sequence[Tensor | None]:
        """Outputs are distinct, and so are inputs. An unused input gets `None`."""

    def backward(self, output: Tensor, seed: Tensor | None, retain_graph: bool, /) -> None: ...
    def explain(self, error: Exception, /) -> Exception | None:
        """Return what to raise in place of an error from `grad` or `backward`, if anything."""

    def clear_grad(self, x: Tensor, /) -> None: ...
    def assign(self, x: Tensor, value: Tensor, /) -> None:
        """`value` has the shape, dtype and device of `x`, and may overlap it."""


class Functions(Protocol):
    def apply(self, function: Any, args: tuple[Any, ...], /) -> Any:
        """Run a subclass of `compat.autograd.Function`."""

    def unless_retained(self, release: Callable[[], None], /) -> None:
        """In a backward pass: have `release` called, if this pass frees its graph."""


class Graph(Protocol):
    """A node is a recorded operation. Leaves have none."""

    def flawed(self, nodes: Sequence[Any], inputs: Sequence[Tensor], /) -> str | None:
        """Name an operation, if any, whose gradient for `inputs` has a wrong derivative."""

    def node_of(self, x: Tensor, /) -> Any: ...
    def identity(self, node: Any, /) -> Hashable: ...
    def parents(self, node: Any, /) -> Iterable[Any]: ...
    def leaves(self, node: Any, /) -> Iterable[Hashable]:
        """Identify the leaves whose gradients come straight from `node`."""

    def leaf_identity(self, x: Tensor, /) -> Hashable: ...
    def version(self, x: Tensor, /) -> int:
        """Count the changes made to `x` in place."""

    def checkpoint(
        self, run: Callable[[], Any], rerun: Callable[[], Any], inputs: Sequence[Tensor], /
    ) -> Any:
        """Return `run()`, and have the backward pass get its saved tensors from `rerun()`."""
