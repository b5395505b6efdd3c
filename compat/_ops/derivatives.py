"""Ways to give a native kernel a derivative that can be differentiated again."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from compat._grad.backprop import backward
from compat._grad.flags import detach, set_requires_grad
from compat._grad.function import Function
from compat._grad.higher_order import HigherOrder, mode
from compat._grad.modes import enable_grad
from compat._ops.promotion import constant
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import Tensor

Kernel: TypeAlias = Callable[..., Any]
Rule: TypeAlias = Callable[..., Any]
"""Takes the result's gradient, the result, and the kernel's arguments.

It gives the gradient of the first argument, or a tuple with those of the first few. For a kernel
with several results the first two are tuples.
"""
_RuledCall: TypeAlias = tuple[Kernel, Rule, list[Any], list[int]]
"""With the kernel's arguments less its tensors, and the positions of those."""


def in_higher_order(kernel: Kernel, repeatable: Kernel) -> Kernel:
    """Return a function that is `repeatable` inside `higher_order`, and `kernel` outside."""

    def call(*arguments: Any) -> Any:
        return repeatable(*arguments) if mode.on else kernel(*arguments)

    return call


def _any_records(arguments: tuple[Any, ...]) -> bool:
    for x in arguments:
        if is_tensor(x) and (grad := adapter_of(x).grad).requires_grad(x):
            return grad.is_enabled()
    return False


class _Ruled(Function):
    _is_pure = True

    @staticmethod
    def forward(ctx: Any, call: _RuledCall, *tensors: Tensor) -> Any:
        kernel, _, options, places = ctx.call = call
        cut, on = adapter_of(tensors[0]).grad.detach, mode.on
        try:
            mode.on = False
            result = kernel(*_filled(options, places, map(cut, tensors)))
        finally:
            mode.on = on
        ctx.several = isinstance(result, (tuple, list))
        results = tuple(result) if ctx.several else (result,)
        ctx.save_for_backward(*tensors, *results)
        return results if ctx.several else result

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Any, ...]:
        (_, rule, options, places), saved = ctx.call, ctx.saved_tensors
        arguments = _filled(options, places, saved)
        if ctx.several:
            found = rule(gradients, saved[len(places) :], *arguments)
        else:
            found = rule(gradients[0], saved[-1], *arguments)
        found = found if isinstance(found, tuple) else (found,)
        return None, *[found[place] if place < len(found) else None for place in places]


def _filled(options: list[Any], places: list[int], tensors: Iterable[Tensor]) -> list[Any]:
    arguments = options.copy()
    for place, x in zip(places, tensors):
        arguments[place] = x
    return arguments


def with_rule(kernel: Kernel, rule: Rule) -> Kernel:
    """Return `kernel`, with `rule` as its derivative."""

    def call(*arguments: Any) -> Any:
        if not _any_records(arguments):
            return kernel(*arguments)
        options, places, tensors = list(arguments), [], []
        for place, x in enumerate(arguments):
            if is_tensor(x):
                options[place] = None
                places.append(place)
                tensors.append(x)
        return adapter_of(tensors[0]).function.apply(
            _Ruled, ((kernel, rule, options, places), *tensors)
        )

    return call


class _MultilinearForm:
    """The number `sum(kernel(*tensors) * gradient)`, for a kernel that is linear in each tensor.

    The kernel is the derivative of this by its last slot, the gradient, and the kernel's backward
    passes are those by the other slots. So every derivative of any of them is again one of them.
    """

    def __init__(
        self, kernel: Kernel, tensors: tuple[Tensor, ...], options: tuple[Any, ...]
    ) -> None:
        self._kernel, self._options = kernel, options
        self._blanks = [(tuple(x.shape), adapter_of(x).dtypes.NAMES[x.dtype]) for x in tensors]

    def derivative(self, slot: int, others: tuple[Tensor, ...]) -> Tensor:
        if slot == len(others):
            return self._kernel(*others, *self._options)
        *tensors, gradient = others
        blank = set_requires_grad(constant(gradient, 0, *self._blanks[slot]))
        with enable_grad():
            result = self._kernel(*tensors[:slot], blank, *tensors[slot:], *self._options)
        backward(result, gradient)
        return detach(blank.grad)


class _Derivative(Function):
    _is_pure = True

    @staticmethod
    def forward(ctx: Any, form: _MultilinearForm, slot: int, *others: Tensor) -> Tensor:
        ctx.form, ctx.slot = form, slot
        ctx.save_for_backward(*others if len(others) > 1 else [None])
        with HigherOrder(False):
            return form.derivative(slot, detach(others))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
        others = ctx.saved_tensors
        slots = [*others[: ctx.slot], gradient, *others[ctx.slot :]]
        asked = [slot for slot in range(len(slots)) if slot != ctx.slot]
        return (
            None,
            None,
            *[
                _Derivative.apply(ctx.form, slot, *slots[:slot], *slots[slot + 1 :])
                if needed
                else None
                for slot, needed in zip(asked, ctx.needs_input_grad[2:], strict=True)
            ],
        )


def as_linear(kernel: Kernel, count: int = 1) -> Kernel:
    """Return `kernel`, which is linear in each of its first `count` arguments, for any order."""

    def call(*arguments: Any) -> Any:
        tensors = arguments[:count]
        if _any_records(tensors):
            return _Derivative.apply(
                _MultilinearForm(kernel, tensors, arguments[count:]), count, *tensors
            )
        return kernel(*arguments)

    return call
