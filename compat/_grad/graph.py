"""Walking graphs, without recursion."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from compat._grad import messages
from compat._grad.function import Function
from compat._registry.dispatch import adapter_of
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
    look at how the figure grows.
    """
    tensors = tensors_in(tree)
    adapters = {id(adapter): adapter for adapter in map(adapter_of, tensors)}.values()
    return sum(len(_nodes(a, [x for x in tensors if isinstance(x, a.TYPES)])) for a in adapters)


def reaches_other_leaves(
    adapter: Adapter, outputs: Sequence[Tensor], known: Sequence[Tensor]
) -> bool:
    graph = adapter.graph
    reached = {leaf for node in _nodes(adapter, outputs) for leaf in graph.leaves(node)}
    return bool(reached - set(map(graph.leaf_identity, known)))


def flawed_operation(
    adapter: Adapter, outputs: Sequence[Tensor], inputs: Sequence[Tensor]
) -> str | None:
    return adapter.graph.flawed(_nodes(adapter, outputs), inputs)


class Refusal(Function):
    """Passes on a value that is right, and refuses its derivative, which would not be.

    It takes the inputs too, since a wrong rule may have left the value without a graph.
    """

    @staticmethod
    def forward(ctx: Any, x: Tensor, operation: str, *inputs: Tensor) -> Tensor:
        ctx.operation = operation
        return adapter_of(x).creation.clone(x)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> None:
        raise messages.missing_rule(ctx.operation)
