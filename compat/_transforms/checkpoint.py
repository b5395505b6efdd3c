"""`checkpoint`."""

from __future__ import annotations

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

from compat._grad import messages
from compat._grad.higher_order import HigherOrder, mode
from compat._grad.modes import enable_grad
from compat._ops.random import restore_state, saved_state
from compat._registry.dispatch import adapter_of
from compat._registry.selection import active_adapter
from compat._tree import tensors_in

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def checkpoint(
    f: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """Return `f(*args, **kwargs)`, and run it again in the backward pass to save memory.

    The second run draws the same dropout masks. Gradients also reach captured weights.
    `f` must take the same path both times, and must not draw from a `compat.Generator`.
    """
    tensors = tensors_in((args, kwargs))
    adapter = adapter_of(tensors[0]) if tensors else active_adapter()
    if not adapter.grad.is_enabled():
        return f(*args, **kwargs)
    higher, random_state = mode.on, saved_state(adapter)
    versions = [adapter.graph.version(x) for x in tensors]

    def rerun() -> Result:
        if [adapter.graph.version(x) for x in tensors] != versions:
            raise messages.changed_in_place()
        present = saved_state(adapter)
        restore_state(adapter, random_state)
        try:
            with enable_grad(), HigherOrder(higher):
                return f(*args, **kwargs)
        finally:
            restore_state(adapter, present)

    return cast("Result", adapter.graph.checkpoint(lambda: f(*args, **kwargs), rerun, tensors))
