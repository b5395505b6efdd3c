"""Registers Paddle's elementwise kernels, with their cases for numbers, masks and 16 bits."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import paddle
from paddle import (
    Tensor,
    _C_ops,
    bfloat16,
    bool as bool_,
    float16,
    float32,
    float64,
    in_dynamic_mode,
    int32,
    int64,
)

from compat import _dtypes
from compat._grad.higher_order import mode
from compat._registry.overrides import Kernel

from ..creation import CPU
from ..dtypes import HAS_DEVICES, has_half_kernels
from . import overrides
from ._dtype_sets import FLOATS, DTypes

Function = Callable[..., Any]

_NUMBERS = (float, int)


def whole_in_traces(function: Function) -> Function:
    # Paddle's bytecode tracer cannot follow `_C_ops`. So it is to call the function on symbolic
    # values, which take the definition.
    paddle.jit.marker.unified(function)
    return function


def _register(function: Function, call: Function, dtypes: DTypes, any_order: bool) -> None:
    commonest = next(iter(dtypes))
    overrides.kernel(whole_in_traces(function), Kernel(call, Tensor, dtypes, any_order, commonest))


def unary(
    function: Function,
    call: Function,
    dtypes: DTypes = FLOATS,
    *,
    any_order: bool = False,
    on_cpu: tuple[Any, ...] = (),
) -> None:
    """Register `call`. The CPU also has it for the dtypes `on_cpu`, but with no backward pass."""
    _register(function, call, dtypes, any_order)
    takes_floats = float32 in dtypes
    lifts_integers = takes_floats and int64 not in dtypes
    direct = frozenset(() if HAS_DEVICES else map(id, on_cpu))

    @overrides(function)
    def through_float32(x: Any) -> Any:
        if not isinstance(x, Tensor) or mode.on:
            return NotImplemented
        dtype = x.dtype
        if dtype is int64 and lifts_integers and _dtypes.default == "float32":
            return call(x if id(dtype) in direct else _C_ops.cast(x, float32))
        if (dtype is bfloat16 or dtype is float16) and takes_floats:
            if id(dtype) in direct and x.stop_gradient:
                return call(x)
            if not has_half_kernels(x):
                result = call(_C_ops.cast(x, float32))
                return _C_ops.cast(result, dtype) if result.dtype is float32 else result
        return NotImplemented


def fits(number: object, dtype: Any) -> bool:
    """Whether `number` is a Python number that leaves a tensor of `dtype` in its dtype."""
    if dtype is float32 or dtype is float64:
        return type(number) is float or (type(number) is int and -(2**53) < number < 2**53)
    if type(number) is int:
        return (
            -(2**63) < number < 2**63 if dtype is int64 else dtype is int32 and abs(number) < 2**31
        )
    return False


@lru_cache(maxsize=256)
def _cached(number: float, double: bool, integer: bool) -> Any:
    dtype = (int64 if double else int32) if integer else (float64 if double else float32)
    return _C_ops.full([], number, dtype, CPU)


def constant(number: float, x: Any, dtype: Any) -> Any:
    """Return `number` as a tensor beside `x`, for a kernel to read. No caller may see it."""
    is_minus_zero = not number and math.copysign(1, number) < 0  # which the cache takes for 0.0
    if HAS_DEVICES or is_minus_zero or not in_dynamic_mode():
        return _C_ops.full([], number, dtype, x.place)
    return _cached(number, dtype is int64 or dtype is float64, dtype is int64 or dtype is int32)


def binary(
    function: Function,
    call: Function,
    dtypes: DTypes,
    *,
    any_order: bool = False,
    on_cpu: tuple[Any, ...] = (),
    lifts_integers: bool = False,
    by_number: Function | None = None,
    of_number: Function | None = None,
) -> None:
    """Register `call` for two tensors, and for a tensor with a number or a mask.

    `by_number(x, number)` and `of_number(x, number)` are quicker kernels for a number that comes
    second or first. They are right at any order. `on_cpu` is as for `unary`.
    """
    _register(function, call, dtypes, any_order)
    taken, takes_floats = dtypes.identities, float32 in dtypes
    masks = DTypes(bool_, int64) if bool_ in dtypes else DTypes(int64)
    direct = frozenset(() if HAS_DEVICES else map(id, on_cpu))

    @overrides(function)
    def mixed(x1: Any, x2: Any) -> Any:
        if type(x2) in _NUMBERS:
            if isinstance(x1, Tensor) and id(dtype := x1.dtype) in taken and fits(x2, dtype):
                if by_number:
                    return by_number(x1, x2)
                if any_order or not mode.on:
                    return call(x1, constant(x2, x1, dtype))
            return NotImplemented
        if type(x1) in _NUMBERS:
            if isinstance(x2, Tensor) and id(dtype := x2.dtype) in taken and fits(x1, dtype):
                if of_number:
                    return of_number(x2, x1)
                if any_order or not mode.on:
                    return call(constant(x1, x2, dtype), x2)
            return NotImplemented
        if not (isinstance(x1, Tensor) and isinstance(x2, Tensor)):
            return NotImplemented
        if (mode.on and not any_order) or not takes_floats:
            return NotImplemented
        dtype, other = x1.dtype, x2.dtype
        if dtype is float32 and other in masks:
            return call(x1, _C_ops.cast(x2, float32))
        if other is float32 and dtype in masks:
            return call(_C_ops.cast(x1, float32), x2)
        if lifts_integers and dtype is other is int64 and _dtypes.default == "float32":
            return call(_C_ops.cast(x1, float32), _C_ops.cast(x2, float32))
        if dtype is other and id(dtype) in direct and x1.stop_gradient and x2.stop_gradient:
            return call(x1, x2)
        if dtype is other and (dtype is bfloat16 or dtype is float16) and not has_half_kernels(x1):
            result = call(_C_ops.cast(x1, float32), _C_ops.cast(x2, float32))
            return _C_ops.cast(result, dtype) if result.dtype is float32 else result
        return NotImplemented
