"""`elementwise`: what every elementwise function does around its mathematics.

A call takes the first of these that applies: the adapter's kernel, for tensors of one dtype; the
adapter's override; the definition, which promotes, widens and attaches the derivative rule.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import WRAPPER_ASSIGNMENTS
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast as typed

from compat._dtypes import FLOAT, HALVES, name_of
from compat._grad.higher_order import mode
from compat._ops.checks import REFUSALS
from compat._ops.complex_parts import conj
from compat._ops.derivatives import Rule, with_rule
from compat._ops.promotion import BITS, Domain, in_float32, promoted, require_broadcastable
from compat._registry.dispatch import adapter_of, is_tensor
from compat._registry.overrides import SLOTS, Slot, slot_of
from compat._typing import Operand, Tensor

if TYPE_CHECKING:
    from compat._contract.elementwise import Elementwise

Function = TypeVar("Function", bound=Callable[..., Any])


def kernels(x: Tensor) -> Elementwise:
    """Return the elementwise primitives of the framework that `x` belongs to."""
    return adapter_of(x).elementwise


def _unary(slot: Slot, definition: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def function(x: Tensor, /) -> Tensor:
        kernel = slot.kernel
        if (
            kernel is not None
            and isinstance(x, kernel.types)
            and ((dtype := x.dtype) is kernel.commonest or dtype in kernel.dtypes)
            and (kernel.any_order or not mode.on)
        ):
            call = kernel.call  # quicker than a method call, which Python cannot cache here
            return call(x)
        override = slot.override
        result = NotImplemented if override is None else override(x)
        return definition(x) if result is NotImplemented else result

    return function


def _binary(slot: Slot, definition: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def function(x1: Operand, x2: Operand, /) -> Tensor:
        kernel = slot.kernel
        try:
            if kernel is not None and isinstance(x2, kernel.types) and isinstance(x1, kernel.types):
                dtype = x1.dtype
                if dtype is x2.dtype and (dtype is kernel.commonest or dtype in kernel.dtypes):  # noqa: SIM102
                    if kernel.any_order or not mode.on:
                        call = kernel.call
                        return call(x1, x2)
            override = slot.override
            result = NotImplemented if override is None else override(x1, x2)
        except REFUSALS:
            result = NotImplemented  # the definition names the mistake
        return definition(x1, x2) if result is NotImplemented else result

    return function


def _entry_point(slot: Slot, definition: Callable[..., Tensor], declared: Function) -> Function:
    function = (_unary if declared.__code__.co_argcount == 1 else _binary)(slot, definition)
    # torch.compile counts its recompilations by code object, so each function needs its own.
    function.__code__ = function.__code__.replace(co_name=declared.__name__)
    # Not functools.wraps: Paddle's compiler would follow it past the promotion.
    for attribute in WRAPPER_ASSIGNMENTS:
        setattr(function, attribute, getattr(declared, attribute))
    SLOTS[function] = slot
    return typed("Function", function)


def elementwise(
    domain: Domain,
    *,
    slope: Callable[[Tensor, Tensor], Tensor] | None = None,
    rule: Rule | None = None,
    float32_for: Literal["scalars", "all"] | None = None,
) -> Callable[[Function], Function]:
    """Declare a function of one or two operands. Its body gets them as tensors of one dtype.

    Args:
        domain: The dtypes that it takes.
        slope: The derivative, from the argument and the result. `higher_order` uses it in place
            of the body's own.
        rule: The same in full, as for `with_rule`.
        float32_for: When 16-bit operands are computed in float32: always, for a body of several
            steps, or beside a Python number, which may not fit in 16 bits.
    """
    if slope is not None:
        rule = lambda g, y, x: kernels(g).multiply(g, conj(slope(x, y)))  # noqa: E731

    def declare(body: Function) -> Function:
        name, slot = body.__name__, Slot(creates=False)
        repeatable = body if rule is None else with_rule(body, rule)

        def compute(*tensors: Tensor) -> Tensor:
            kernel, x = slot.kernel, tensors[0]
            if kernel is not None and isinstance(x, kernel.types) and x.dtype in kernel.dtypes:  # noqa: SIM102
                if kernel.any_order or not mode.on:
                    return kernel.call(*tensors)
            computed = repeatable if mode.on else body
            return in_float32(computed, *tensors) if float32_for == "all" else computed(*tensors)

        def definition(*operands: Operand) -> Tensor:
            if FLOAT in domain.categories and _are_plain_floats(operands[0], operands[-1]):
                try:
                    return compute(*operands)
                except REFUSALS:
                    require_broadcastable(*operands)
                    raise
            if float32_for is not None and _is_half_and_number(operands[0], operands[-1]):
                return in_float32(definition, *operands)
            adapter, tensors = promoted(name, domain, *operands)
            try:
                if domain is BITS:  # a widened bool has more bits to invert
                    return compute(*tensors)
                return adapter.dtypes.widened(compute, *tensors)
            except REFUSALS:
                require_broadcastable(*tensors)
                raise

        return _entry_point(slot, definition, body)

    return declare


def _are_plain_floats(x: Operand, other: Operand) -> bool:
    """Whether there is nothing to promote or widen, so that an adapter needs no `dtypes` yet."""
    if not is_tensor(x):
        return False
    adapter = adapter_of(x)
    return x.dtype in adapter.FLOATS and isinstance(other, adapter.TYPES) and other.dtype == x.dtype


def _is_half_and_number(x1: Operand, x2: Operand) -> bool:
    x, number = (x2, x1) if isinstance(x1, (int, float)) else (x1, x2)
    return isinstance(number, (int, float)) and is_tensor(x) and name_of(adapter_of(x), x) in HALVES


def shares_kernels(function: Callable[..., Any]) -> Callable[[Function], Function]:
    """Have a variant of an `elementwise` function try that one's kernel and override first.

    Those answer only where the array API standard and torch promote alike.
    """
    return lambda variant: _entry_point(slot_of(function), variant, variant)
