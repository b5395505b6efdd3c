"""`checkpoint`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ParamSpec, TypeVar, cast

from compat._grad import messages
from compat._grad.higher_order import mode
from compat._grad.modes import call_recording
from compat._grad.scope import call_and_restore
from compat._ops.random import restore_state, saved_state
from compat._registry.dispatch import adapter_of, is_tensor
from compat._registry.selection import active_adapter
from compat._tree import tensors_in

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def checkpoint(
    f: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """Return `f(*args, **kwargs)`, and run it again in the backward pass to save memory.

    The second run draws the same dropout masks, and leaves batch norm's statistics alone.
    Gradients also reach captured weights. `f` must take the same path both times, and must not
    draw from a `compat.Generator`.
    """
    return cast("Result", run_twice(f, args, kwargs))


def run_twice(
    f: Callable[..., Any],
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
    *,
    same_draws: bool = True,
    updates_again: bool = False,
) -> Any:
    tensors = tensors_in((args, kwargs))
    adapter = adapter_of(tensors[0]) if tensors else active_adapter()
    if not adapter.grad.is_enabled():
        return f(*args, **kwargs)

    def frozen(value: Any) -> Any:
        return adapter.graph.snapshot(value) if is_tensor(value) else value

    higher, nested, recomputing = mode.on, mode.nested, mode.recomputing or not updates_again
    random_state = saved_state(adapter) if same_draws else None
    kept_args, kept_kwargs = list(map(frozen, args)), {k: frozen(v) for k, v in kwargs.items()}
    versions = [(x, adapter.graph.version(x)) for x in map(frozen, tensors)]

    def again() -> Any:
        return f(*map(frozen, kept_args), **{k: frozen(v) for k, v in kept_kwargs.items()})

    def recorded() -> Any:
        if random_state:
            restore_state(adapter, random_state)
        return call_recording(again, higher=higher, nested=nested, recomputing=recomputing)

    def rerun() -> Any:
        if any(adapter.graph.version(x) != version for x, version in versions):
            raise messages.changed_in_place()
        if not random_state:
            return recorded()
        present = saved_state(adapter)
        return call_and_restore(recorded, lambda: restore_state(adapter, present))

    return adapter.graph.checkpoint(lambda: f(*args, **kwargs), rerun, tensors)
