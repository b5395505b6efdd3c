"""The step that every transform starts with: run a function on inputs of its own."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from typing import Any

from compat._errors import GradError
from compat._grad.backprop import grad
from compat._grad.flags import detach, requires_grad, set_requires_grad
from compat._grad.higher_order import HigherOrder, mode
from compat._grad.modes import enable_grad
from compat._ops.copying import positive
from compat._ops.creation import zeros_like
from compat._registry.dispatch import adapter_of
from compat._tree import map_tensors, tensors_in
from compat._typing import Tensor


class _Nesting(threading.local):
    depth = 0


_nesting = _Nesting()


def keeps_graph(create_graph: bool, x: object) -> bool:
    """Whether results must stay differentiable: on request, or for a transform further out."""
    tensors = tensors_in(x)
    if not tensors:
        raise GradError(f"there is no tensor to differentiate by in this {type(x).__name__}")
    return create_graph or (_nesting.depth > 0 and adapter_of(tensors[0]).grad.is_enabled())


def own_inputs(x: Any, keep: bool) -> Any:
    """Return the tree `x` as tensors of their own, so that no other use of them is counted."""
    with enable_grad():
        return map_tensors(
            lambda t: positive(t) if keep and requires_grad(t) else set_requires_grad(detach(t)), x
        )


def record(run: Callable[[], Any], again: bool) -> Any:
    """Call `run` with gradients on. With `again`, its derivative will be differentiated too."""
    _nesting.depth += 1
    try:
        with enable_grad(), HigherOrder(again or mode.on):
            return run()
    finally:
        _nesting.depth -= 1


def pull_back(
    outputs: Sequence[Tensor],
    inputs: Any,
    seeds: Sequence[Tensor],
    *,
    keep: bool,
    retain: bool = False,
) -> Any:
    """Return the gradient in the form of the tree `inputs`, with zeros where there is none."""
    leaves = tensors_in(inputs)
    live = [(y, seed) for y, seed in zip(outputs, seeds, strict=True) if requires_grad(y)]
    found: Sequence[Tensor] = [None] * len(leaves)
    if live:
        ends, given = zip(*live, strict=True)
        found = grad(
            ends, leaves, given, retain_graph=keep or retain, create_graph=keep, allow_unused=True
        )
    by_id = {id(x): zeros_like(x) if g is None else g for x, g in zip(leaves, found, strict=True)}
    return map_tensors(lambda x: by_id[id(x)], inputs)
