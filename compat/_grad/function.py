"""`Function`: an operation with its own backward pass."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

from compat._registry import dispatch
from compat._registry.dispatch import adapter_of, is_tensor, require_same_framework
from compat._registry.selection import active_adapter


class Function:
    """An operation with its own backward pass, by torch's convention on both frameworks.

    Define the static methods `forward(ctx, *args)` and `backward(ctx, *grad_outputs)`, and call
    `apply`. `backward` returns one gradient for each argument of `forward`, with `None` where
    there is none. `ctx` has `save_for_backward`, `saved_tensors`, `needs_input_grad`,
    `mark_non_differentiable` and `set_materialize_grads`, and keeps any attribute that you set.
    Tensors inside a list are not tracked.
    """

    # Attributes, not methods, so that a subclass may give them any signature.
    forward: ClassVar[Callable[..., Any]]
    backward: ClassVar[Callable[..., Any]]

    @classmethod
    def apply(cls, *args: Any, **kwargs: Any) -> Any:
        """Run `forward`, and record `backward` for it."""
        if kwargs:
            args = _by_position(cls, args, kwargs)
        adapter = dispatch.first
        for arg in args:
            if not isinstance(arg, adapter.TYPES) and is_tensor(arg):
                tensors = [x for x in args if is_tensor(x)]
                adapter = adapter_of(tensors[0])
                require_same_framework(adapter, tensors)
        return (adapter if adapter.TYPES else active_adapter()).function.apply(cls, args)


def run_forward(function: Any, ctx: Any, *args: Any) -> Any:
    """Call `forward`, which leaves `ctx` to `setup_context` if the class has that."""
    if not hasattr(function, "setup_context"):
        return function.forward(ctx, *args)
    result = function.forward(*args)
    function.setup_context(ctx, args, result)
    return result


def _by_position(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
    from inspect import signature

    ctx = () if hasattr(function, "setup_context") else (None,)
    bound = signature(function.forward).bind(*ctx, *args, **kwargs)
    bound.apply_defaults()
    if bound.kwargs:
        raise TypeError(f"{function.__name__}.forward must take {sorted(bound.kwargs)} by position")
    return bound.args[len(ctx) :]
