"""`grad` and `backward`."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from compat._errors import GradError
from compat._grad import backprop
from compat._grad.modes import GradMode
from compat._ops.shapes import stack, unstack
from compat._registry.dispatch import is_tensor
from compat._typing import Tensor

Tensors: TypeAlias = Tensor | Sequence[Tensor]


def backward(
    tensors: Tensors,
    grad_tensors: Tensors | None = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    grad_variables: Tensors | None = None,
    inputs: Tensors | Mapping[str, Tensor] | None = None,
) -> None:
    """Add the gradients of `tensors` to the `.grad` of their leaves, or of just `inputs`."""
    given = grad_variables if grad_tensors is None else grad_tensors
    inputs = list(inputs.values()) if isinstance(inputs, Mapping) else inputs
    if is_tensor(tensors) or (tensors := list(tensors)):
        backprop.accumulate(tensors, given, inputs, retain_graph, create_graph)


def grad(
    outputs: Tensors,
    inputs: Tensors | Mapping[str, Tensor],
    grad_outputs: Tensors | None = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,
    allow_unused: bool | None = None,
    is_grads_batched: bool = False,
    materialize_grads: bool = False,
) -> Any:
    """Return the gradients of `outputs` for `inputs`. `is_grads_batched` takes one pass a row."""
    if isinstance(inputs, Mapping):
        options = retain_graph, create_graph, only_inputs, allow_unused, is_grads_batched
        values = grad(outputs, list(inputs.values()), grad_outputs, *options, materialize_grads)
        kind = OrderedDict if isinstance(inputs, OrderedDict) else dict
        return kind(zip(inputs, values, strict=True))
    if materialize_grads and allow_unused is False:
        raise ValueError("materialize_grads=True needs allow_unused to be True or left out")
    ends, starts = backprop.as_list(outputs), backprop.as_list(inputs)

    def one_pass(given: Tensors | None, retain: bool | None) -> tuple[Tensor, ...]:
        return backprop.grad(
            ends,
            starts,
            given,
            retain_graph=retain,
            create_graph=create_graph,
            allow_unused=bool(allow_unused),
            materialize_grads=materialize_grads,
        )

    if not is_grads_batched:
        return one_pass(grad_outputs, retain_graph)
    batches = backprop.as_list(grad_outputs)
    if len({x.shape[0] if is_tensor(x) and x.ndim else 0 for x in batches} | {0}) != 2:
        raise GradError("is_grads_batched needs grad_outputs with one first axis, and not empty")
    with GradMode(bool(create_graph)):
        *rows, last = zip(*[unstack(x) for x in batches], strict=True)
        found = [*[one_pass(row, True) for row in rows], one_pass(last, retain_graph)]
        return tuple([None if g[0] is None else stack(g) for g in zip(*found, strict=True)])
