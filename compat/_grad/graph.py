"""Walking graphs, without recursion."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from compat._errors import GradError
from compat._grad.function import Function
from compat._grad.modes import enable_grad
from compat._registry.dispatch import adapter_of, is_tensor
from compat._tree import tensors_in
from compat._typing import Tensor

if TYPE_CHECKING:
    from compat._contract import Adapter


def _nodes(adapter: Adapter, tensors: Iterable[Tensor]) -> list[Any]:
    graph = adapter.graph
    seen = {}
    pending = [graph.node_of(x) for x in tensors]
    while pending:
        node = pending.pop()
        if node is not None and (key := graph.identity(node)) not in seen:
            seen[key] = node
            pending.extend(graph.parents(node))
    return list(seen.values())


def graph_size(tree: object) -> int:
    """Return how many recorded operations the tensors of `tree` keep alive.

    Leaves count 0. One function may be a different number of operations on each framework, so
    look at how the count grows.
    """
    tensors = tensors_in(tree)
    adapters = {id(adapter): adapter for adapter in map(adapter_of, tensors)}.values()
    return sum(len(_nodes(a, [x for x in tensors if isinstance(x, a.TYPES)])) for a in adapters)


def leaf_identities(adapter: Adapter, outputs: Sequence[Tensor]) -> set[Hashable]:
    """Identify the leaves that would get gradients from `outputs`."""
    graph = adapter.graph
    direct = {
        graph.leaf_identity(y) for y in outputs if adapter.grad.requires_grad(y) and y.is_leaf
    }
    return direct.union(*map(graph.leaves, _nodes(adapter, outputs)))


def reaches_other_leaves(
    adapter: Adapter, outputs: Sequence[Tensor], known: Sequence[Tensor]
) -> bool:
    return bool(leaf_identities(adapter, outputs) - leaf_identities(adapter, known))


def flawed_operation(
    adapter: Adapter, outputs: Sequence[Tensor], inputs: Sequence[Tensor]
) -> str | None:
    return adapter.graph.flawed(_nodes(adapter, outputs), outputs, inputs)


def leaves_behind(adapter: Adapter, outputs: Sequence[Tensor]) -> list[Tensor]:
    direct = [y for y in outputs if y.is_leaf]
    return direct + adapter.graph.leaf_tensors(_nodes(adapter, outputs))


class _Refusal(Function):
    @staticmethod
    def forward(ctx: Any, message: str, count: int, *tensors: Tensor) -> tuple[Tensor, ...]:
        ctx.message = message
        return tuple([adapter_of(x).creation.clone(x) for x in tensors[:count]])

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> None:
        raise GradError(ctx.message)


def refusing(values: Sequence[Any], sources: Sequence[Any], message: str) -> list[Any]:
    """Pass on values that are right, and refuse their derivatives, which would not be.

    They are made to depend on `sources`, since they may have been left without a graph.
    """
    tensors = list(filter(is_tensor, values))
    if not tensors:
        return list(values)
    with enable_grad():
        guarded = iter(_Refusal.apply(message, len(tensors), *tensors, *sources))
    return [next(guarded) if is_tensor(value) else value for value in values]
