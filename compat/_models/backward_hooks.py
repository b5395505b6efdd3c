"""A module's backward hooks: its inputs and its outputs each pass through one recorded identity."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from compat._grad.flags import requires_grad
from compat._grad.function import Function
from compat._registry.dispatch import adapter_of, is_tensor

Gradients = tuple[Any, ...]


class _Watch(Function):
    @staticmethod
    def forward(ctx: Any, on_gradients: Callable[[Gradients], Gradients], *tensors: Any) -> Any:
        ctx.on_gradients = on_gradients
        return tensors  # no copies: hooks may know a tensor by its `data_ptr`, as in torch

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> Gradients:
        return None, *ctx.on_gradients(gradients)


def _watched(values: tuple[Any, ...], callback: Callable[[Gradients], Gradients]) -> Any:
    """Return `values` such that `callback` sees their gradients, or `None` if they take none."""
    places = [i for i, x in enumerate(values) if is_tensor(x) and requires_grad(x)]
    if not places or not adapter_of(values[places[0]]).grad.is_enabled():
        return None
    blanks = (None,) * len(values)

    def spread(found: Sequence[Any], others: Sequence[Any]) -> Gradients:
        by_place = dict(zip(places, found, strict=True))
        return tuple(by_place.get(i, other) for i, other in enumerate(others))

    def on_gradients(gradients: Gradients) -> Gradients:
        changed = callback(spread(gradients, blanks))
        return tuple(changed[i] for i in places)

    return spread(_Watch.apply(on_gradients, *[values[i] for i in places]), values)


def _replaced(gradients: Gradients, result: Any) -> Gradients:
    if result is not None and len(result) != len(gradients):
        raise RuntimeError(f"a backward hook returned {len(result)} of {len(gradients)} gradients")
    return gradients if result is None else tuple(result)


class BackwardHooks:
    """The backward hooks of one call of a module."""

    def __init__(self, module: Any, before: Sequence[Any], after: Sequence[Any]) -> None:
        self._module, self._before, self._after = module, before, after
        self._grad_output: Gradients | None = None
        self._unwatched_inputs: int | None = None

    def watch_inputs(self, args: tuple[Any, ...]) -> tuple[Any, ...]:
        watched = _watched(args, self._at_inputs) if self._after else None
        self._unwatched_inputs = len(args) if watched is None else None
        return watched or args

    def watch_outputs(self, output: Any) -> Any:
        if not (self._before or self._after):
            return output
        if not isinstance(output, tuple):
            return (_watched((output,), self._at_outputs) or (output,))[0]
        watched = _watched(output, self._at_outputs) or output
        return type(output)(*watched) if hasattr(output, "_fields") else watched

    def _at_outputs(self, gradients: Gradients) -> Gradients:
        for hook in self._before:
            gradients = _replaced(gradients, hook(self._module, gradients))
        self._grad_output = gradients
        if self._unwatched_inputs is not None:
            self._at_inputs((None,) * self._unwatched_inputs)
        return gradients

    def _at_inputs(self, gradients: Gradients) -> Gradients:
        grad_output, self._grad_output = self._grad_output, None
        for hook in () if grad_output is None else self._after:
            gradients = _replaced(gradients, hook(self._module, gradients, grad_output))
        return gradients
