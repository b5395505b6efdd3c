"""`Function`: an operation with its own backward pass."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from compat._grad import messages
from compat._grad.flags import requires_grad
from compat._grad.higher_order import mode
from compat._registry.dispatch import adapter_of, is_tensor, require_same_framework
from compat._registry.selection import active_adapter
from compat._tree import tensors_in


class Function:
    """An operation with its own backward pass, by torch's convention on both frameworks.

    Define the static methods `forward(ctx, *args)` and `backward(ctx, *grad_outputs)`, and call
    `apply`. `backward` returns one gradient for each argument of `forward`, with `None` where
    there is none. `ctx` has `save_for_backward`, `saved_tensors`, `needs_input_grad`,
    `mark_non_differentiable` and `set_materialize_grads`, and keeps any attribute that you set.
    Tensors inside a list are not tracked.

    >>> import compat
    >>> class Reverse(compat.autograd.Function):
    ...     @staticmethod
    ...     def forward(ctx, x):
    ...         return x
    ...
    ...     @staticmethod
    ...     def backward(ctx, gradient):
    ...         return -gradient
    >>> x = compat.asarray(2.0, requires_grad=True)
    >>> compat.grad(Reverse.apply(x) * 3, x)[0].item()
    -3.0
    """

    # Attributes, not methods, so that a subclass may give them any signature.
    forward: ClassVar[Callable[..., Any]]
    backward: ClassVar[Callable[..., Any]]
    _is_pure: ClassVar[bool] = False
    """Whether `backward` has no side effects, and keeps none of the tensors that it returns."""

    @classmethod
    def apply(cls, *args: Any, **kwargs: Any) -> Any:
        """Run `forward`, and record `backward` for it."""
        if kwargs:
            args = by_position(cls, args, kwargs)
        tensors = list(filter(is_tensor, args))
        adapter = adapter_of(tensors[0]) if tensors else active_adapter()
        if len(tensors) > 1:
            require_same_framework(adapter, tensors)
        return adapter.function.apply(cls, args)


def run_forward(function: Any, ctx: Any, *args: Any) -> Any:
    """Call `forward`, which leaves `ctx` to `setup_context` if the class has that."""
    if not hasattr(function, "setup_context"):
        return function.forward(ctx, *args)
    result = function.forward(*args)
    function.setup_context(ctx, args, result)
    return result


def run_backward(
    function: Any, higher: bool, records: bool, ctx: Any, gradients: Sequence[Any]
) -> Any:
    """Call `backward` under the modes that it needs, on whichever thread the engine has chosen.

    `higher` is whether `forward` ran inside `higher_order`, and `records` whether this pass does.
    """
    if not hasattr(function, "backward"):
        raise messages.no_backward(function.__name__)
    on, nested = mode.on, mode.nested
    try:
        mode.on, mode.nested = records or (higher and not function._is_pure), records
        result = function.backward(ctx, *gradients)
    finally:
        mode.on, mode.nested = on, nested
    if mode.transposing and not function._is_pure and _loses_graph(gradients, result):
        raise messages.opaque_backward(function.__name__)
    return result


def _loses_graph(gradients: Sequence[Any], result: Any) -> bool:
    found = tensors_in(result)
    was_recorded = any(map(requires_grad, tensors_in(gradients)))
    return was_recorded and bool(found) and not any(map(requires_grad, found))


def by_position(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
    from inspect import signature

    ctx = () if hasattr(function, "setup_context") else (None,)
    bound = signature(function.forward).bind(*ctx, *args, **kwargs)
    bound.apply_defaults()
    if bound.kwargs:
        raise TypeError(f"{function.__name__}.forward must take {sorted(bound.kwargs)} by position")
    return bound.args[len(ctx) :]
