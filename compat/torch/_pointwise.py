"""What torch's spellings of elementwise functions share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from compat._dtypes import name_of
from compat._grad.flags import requires_grad
from compat._ops.promotion import constant
from compat._ops.selection import where
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import Operand, Tensor
from compat.torch._promotion import unified
from compat.torch._table import export


def _exported(call: Any, function: Any, name: str, aliases: tuple[str, ...]) -> Any:
    call.__name__ = call.__qualname__ = name
    call.__doc__ = function.__doc__
    return export(*aliases)(call)


def unary(function: Callable[[Tensor], Tensor], name: str, *aliases: str) -> Any:
    """Export a function of compat's whose meaning is torch's."""

    def call(input: Tensor) -> Tensor:
        return function(input)

    return _exported(call, function, name, aliases)


def binary(
    function: Callable[..., Tensor], name: str, *aliases: str, floating: bool = False
) -> Any:
    """Export a function of compat's whose meaning is torch's, but for promotion."""

    def call(input: Operand, other: Operand) -> Tensor:
        if type(input) is type(other) and is_tensor(input) and input.dtype is other.dtype:
            return function(input, other)
        return function(*unified(input, other, floating=floating))

    return _exported(call, function, name, aliases)


def operated(operator: Callable[..., Tensor], a: Operand, b: Operand) -> Tensor:
    """Apply one of the operators as a function, which has no other operand to defer to."""
    result = operator(a, b)
    if result is NotImplemented:
        raise TypeError(
            f"expected tensors or numbers, not {type(a).__name__} and {type(b).__name__}. "
            "Make a tensor with torch.tensor(...)."
        )
    return result


def from_operator(operator: Callable[..., Tensor], name: str, *aliases: str) -> Any:
    """Export a binary operator as a function."""

    def call(input: Operand, other: Operand) -> Tensor:
        return operated(operator, input, other)

    return _exported(call, operator, name, aliases)


def require_one_dtype(function: str, *tensors: Tensor) -> None:
    """For the functions that torch lets promote nothing."""
    names = [name_of(adapter_of(x), x) for x in tensors]
    if names.count(names[0]) < len(names):
        raise TypeError(f"{function} takes one dtype, not {' and '.join(names)}. Cast them first.")


def records(*operands: Operand) -> bool:
    return any([is_tensor(x) and requires_grad(x) for x in operands])


def with_zero_gradient(value: Tensor, *operands: Operand) -> Tensor:
    """Return `value`, in the graph of the operands that it is a step function of."""
    for x in operands:
        if records(x):
            value = where(constant(value, True, name="bool"), value, x)
    return value
