"""The step that every transform starts with: run a function on inputs of its own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from compat._errors import GradError
from compat._grad.backprop import grad
from compat._grad.flags import detach, requires_grad, set_requires_grad
from compat._grad.higher_order import mode
from compat._grad.modes import call_recording
from compat._ops.copying import positive
from compat._ops.creation import zeros_like
from compat._registry.dispatch import adapter_of
from compat._tree import map_tensors, tensors_in
from compat._typing import Tensor


def keeps_graph(create_graph: bool, x: object) -> bool:
    """Whether results must stay differentiable: on request, or for a transform further out."""
    tensors = tensors_in(x)
    if not tensors:
        raise GradError(f"there is no tensor to differentiate by in this {type(x).__name__}")
    return create_graph or (mode.nested and adapter_of(tensors[0]).grad.is_enabled())


def own_inputs(x: Any, keep: bool) -> Any:
    """Return the tree `x` as tensors of their own, so that no other use of them is counted."""

    def own(t: Tensor) -> Tensor:
        return positive(t) if keep and requires_grad(t) else set_requires_grad(detach(t))

    return record(lambda: map_tensors(own, x), False)


def record(run: Callable[[], Any], again: bool) -> Any:
    """Call `run` with gradients on. With `again`, its derivative will be differentiated too."""
    return call_recording(run, higher=again or mode.on, nested=True, recomputing=mode.recomputing)


def pull_back(
    outputs: Sequence[Tensor],
    inputs: Any,
    cotangents: Sequence[Tensor],
    *,
    keep: bool,
    retain: bool = False,
) -> Any:
    """Return the gradient in the form of the tree `inputs`, with zeros where there is none."""
    leaves = list(filter(requires_grad, tensors_in(inputs)))
    live = [
        (y, cotangent) for y, cotangent in zip(outputs, cotangents, strict=True) if requires_grad(y)
    ]
    found: Sequence[Tensor] = [None] * len(leaves)
    if live and leaves:
        ends, given = zip(*live, strict=True)
        options = {"retain_graph": keep or retain, "create_graph": keep, "allow_unused": True}
        found = record(lambda: grad(ends, leaves, given, **options), keep)
    by_id = {id(x): g for x, g in zip(leaves, found, strict=True) if g is not None}
    return map_tensors(lambda x: by_id[id(x)] if id(x) in by_id else zeros_like(x), inputs)
