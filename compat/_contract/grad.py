"""What an adapter provides for autograd."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Protocol, TypeAlias

from compat._typing import Tensor

Hooks: TypeAlias = OrderedDict[int, Callable[[Tensor], Any]]
"""Hooks in the order of their calls. The caller may add and remove some at any time."""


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
        grad_outputs: Sequence[Tensor | None],
        retain_graph: bool,
        create_graph: bool,
        /,
    ) -> Sequence[Tensor | None]:
        """Outputs are distinct, and so are inputs. An unused input gets `None`."""

    def backward(self, output: Tensor, gradient: Tensor | None, retain_graph: bool, /) -> None: ...
    def backward_from_all(
        self, outputs: Sequence[Tensor], grad_outputs: Sequence[Tensor], retain_graph: bool, /
    ) -> None: ...
    def explain(self, error: Exception, /) -> Exception | None:
        """Return what to raise in place of an error from `grad` or `backward`, if anything."""

    def clear_grad(self, x: Tensor, /) -> None: ...
    def gradient_of(self, x: Tensor, /) -> Tensor | None: ...
    def set_gradient(self, x: Tensor, gradient: Tensor | None, /) -> None:
        """`gradient` fits `x`, and is shared, with its graph."""

    def accumulate(self, x: Tensor, gradient: Tensor, /) -> None:
        """Add what `grad` found to `.grad`, as a backward pass would have."""

    def hook_table(self, x: Tensor, /) -> Hooks:
        """Return a table of hooks that each gradient of `x` passes through, and may replace."""

    def accumulation_hook_table(self, x: Tensor, /) -> Hooks:
        """Return a table of hooks that get the leaf `x` whenever a pass adds to its `.grad`."""

    def retain_grad(self, x: Tensor, /) -> None: ...
    def retains_grad(self, x: Tensor, /) -> bool: ...
    def assign(self, x: Tensor, value: Tensor, /) -> None:
        """`value` has the shape, dtype and device of `x`, and may overlap it."""


class Functions(Protocol):
    def apply(self, function: Any, args: tuple[Any, ...], /) -> Any:
        """Run a subclass of `compat.autograd.Function`."""

    def unless_retained(self, release: Callable[[], None], /) -> None:
        """In a backward pass: have `release` called, if this pass frees its graph."""


class Graph(Protocol):
    """A node is a recorded operation. Leaves have none."""

    def flawed(
        self, nodes: Sequence[Any], outputs: Sequence[Tensor], inputs: Sequence[Tensor], /
    ) -> str | None:
        """Name an operation, if any, whose gradient for `inputs` has a wrong derivative."""

    def node_of(self, x: Tensor, /) -> Any: ...
    def identity(self, node: Any, /) -> Hashable: ...
    def parents(self, node: Any, /) -> Iterable[Any]: ...
    def leaves(self, node: Any, /) -> Iterable[Hashable]:
        """Identify the leaves whose gradients come straight from `node`."""

    def leaf_identity(self, x: Tensor, /) -> Hashable: ...
    def leaf_tensors(self, nodes: Sequence[Any], /) -> list[Tensor]:
        """Return the leaves of `nodes`, or at least those that the program still holds."""

    def snapshot(self, x: Tensor, /) -> Tensor:
        """Return `x` with its graph, as an object that no later write points at another value."""

    def version(self, x: Tensor, /) -> int:
        """Count the changes made to `x` in place."""

    def checkpoint(
        self, run: Callable[[], Any], rerun: Callable[[], Any], inputs: Sequence[Tensor], /
    ) -> Any:
        """Return `run()`, and have the backward pass get its saved tensors from `rerun()`."""
