"""Elementwise calls that go straight to Paddle's kernels, past its Python wrappers.

Dtypes are listed with the commonest first, since comparing two of Paddle's is slow.
"""

from __future__ import annotations

import math
import operator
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
    int8,
    int16,
    int32,
    int64,
    uint8,
)

from compat._grad.higher_order import mode
from compat._ops import (
    algebra,
    arithmetic,
    bits,
    comparisons,
    complex_views,
    exponentials,
    logic,
    rounding,
    selection,
    special,
    trigonometry,
)
from compat._registry.overrides import Kernel

from .. import elementwise as primitives
from ..broadcasting import broadcasting, on_one_device
from ..creation import CPU
from ..dtypes import COMPLEX, HAS_DEVICES, has_half_kernels, require_one_device
from . import overrides

Function = Callable[..., Any]

FLOATS = (float32, float64)
WIDE = (float32, int64, float64, int32)
INTEGERS = (int64, int32, uint8, int8, int16)
REAL = (float32, int64, bfloat16, float64, float16, bool_, int32, uint8, int8, int16)
_HALVES = (bfloat16, float16)


def _whole_in_traces(function: Function) -> Function:
    # Paddle's bytecode tracer cannot follow `_C_ops`. So it is to call the function on symbolic
    # values, which take the definition.
    paddle.jit.marker.unified(function)
    return function


def _register(
    function: Function, call: Function, dtypes: tuple[Any, ...], *, any_order: bool = False
) -> None:
    overrides.kernel(_whole_in_traces(function), Kernel(call, Tensor, dtypes, any_order))


def _unary(
    function: Function, call: Function, dtypes: tuple[Any, ...] = FLOATS, *, any_order: bool = False
) -> None:
    _register(function, call, dtypes, any_order=any_order)

    @overrides(function)
    def of_half(x: Any) -> Any:
        if isinstance(x, Tensor) and (dtype := x.dtype) in _HALVES and float32 in dtypes:  # noqa: SIM102
            if not (mode.on or has_half_kernels(x)):
                result = call(_C_ops.cast(x, float32))
                return _C_ops.cast(result, dtype) if result.dtype is float32 else result
        return NotImplemented


_unary(algebra.abs, lambda x: _C_ops.abs(x) if x.stop_gradient else primitives.abs(x), WIDE)
_unary(algebra.negative, lambda x: _C_ops.scale(x, -1, -0.0, True), WIDE, any_order=True)
_unary(algebra.reciprocal, _C_ops.reciprocal)
_unary(algebra.rsqrt, _C_ops.rsqrt)
_unary(algebra.sign, _C_ops.sign, WIDE)
_unary(algebra.square, _C_ops.square, WIDE)
_unary(bits.bitwise_invert, _C_ops.bitwise_not, (bool_, *INTEGERS), any_order=True)
_unary(comparisons.isfinite, _C_ops.isfinite, (*WIDE, *_HALVES), any_order=True)
_unary(comparisons.isinf, _C_ops.isinf, (*WIDE, *_HALVES), any_order=True)
_unary(comparisons.isnan, _C_ops.isnan, (*WIDE, *_HALVES), any_order=True)
_unary(exponentials.exp, _C_ops.exp, any_order=True)
_unary(exponentials.expm1, _C_ops.expm1)
_unary(exponentials.log, _C_ops.log)
_unary(exponentials.log10, _C_ops.log10)
_unary(exponentials.log1p, _C_ops.log1p)
_unary(exponentials.log2, _C_ops.log2)
_unary(exponentials.sigmoid, _C_ops.sigmoid)
_unary(rounding.ceil, _C_ops.ceil, (float32, bfloat16, float64, float16))
_unary(rounding.floor, _C_ops.floor, (float32, bfloat16, float64, float16))
_unary(rounding.round, lambda x: _C_ops.round(x, 0))
_unary(rounding.trunc, _C_ops.trunc, WIDE)
_unary(special.digamma, primitives.digamma)
_unary(special.erf, _C_ops.erf)
_unary(special.lgamma, _C_ops.lgamma)
_unary(trigonometry.acos, _C_ops.acos)
_unary(trigonometry.acosh, primitives.acosh)
_unary(trigonometry.asin, _C_ops.asin)
_unary(trigonometry.asinh, primitives.asinh)
_unary(trigonometry.atan, _C_ops.atan)
_unary(trigonometry.atanh, _C_ops.atanh)
_unary(trigonometry.cos, _C_ops.cos)
_unary(trigonometry.cosh, _C_ops.cosh)
_unary(trigonometry.sin, _C_ops.sin)
_unary(trigonometry.sinh, _C_ops.sinh)
_unary(trigonometry.tan, _C_ops.tan)
_unary(trigonometry.tanh, _C_ops.tanh, any_order=True)


def _sqrt(x: Any) -> Any:
    if x.dtype is float32 and not HAS_DEVICES and math.prod(x.shape) < 2048:
        return _C_ops.cast(_C_ops.sqrt(_C_ops.cast(x, float64)), float32)
    return primitives.sqrt(x)


_unary(algebra.sqrt, _sqrt)


def _fits(number: object, dtype: Any) -> bool:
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


def _constant(number: float, x: Any, dtype: Any) -> Any:
    """Return `number` as a tensor beside `x`, for a kernel to read. No caller may see it."""
    is_minus_zero = not number and math.copysign(1, number) < 0  # which the cache takes for 0.0
    if HAS_DEVICES or is_minus_zero or not in_dynamic_mode():
        return _C_ops.full([], number, dtype, x.place)
    return _cached(number, dtype is int64 or dtype is float64, dtype is int64 or dtype is int32)


def _binary(
    function: Function,
    call: Function,
    dtypes: tuple[Any, ...],
    *,
    any_order: bool = False,
    by_number: Function | None = None,
    of_number: Function | None = None,
) -> None:
    """Register `call` for two tensors, and for a tensor with a number or a mask.

    `by_number(x, number)` and `of_number(x, number)` are quicker kernels for a number that comes
    second or first. They are right at any order.
    """
    _register(function, call, dtypes, any_order=any_order)
    masks = (bool_, int64) if bool_ in dtypes else (int64,)

    @overrides(function)
    def mixed(x1: Any, x2: Any) -> Any:
        if not isinstance(x1, Tensor):
            if isinstance(x2, Tensor) and _fits(x1, dtype := x2.dtype) and dtype in dtypes:
                if of_number:
                    return of_number(x2, x1)
                if any_order or not mode.on:
                    return call(_constant(x1, x2, dtype), x2)
            return NotImplemented
        dtype = x1.dtype
        if not isinstance(x2, Tensor):
            if _fits(x2, dtype) and dtype in dtypes:
                if by_number:
                    return by_number(x1, x2)
                if any_order or not mode.on:
                    return call(x1, _constant(x2, x1, dtype))
            return NotImplemented
        if (mode.on and not any_order) or float32 not in dtypes:
            return NotImplemented
        other = x2.dtype
        if dtype is float32 and other in masks:
            return call(x1, _C_ops.cast(x2, float32))
        if other is float32 and dtype in masks:
            return call(_C_ops.cast(x1, float32), x2)
        if dtype is other and dtype in _HALVES and not has_half_kernels(x1):
            result = call(_C_ops.cast(x1, float32), _C_ops.cast(x2, float32))
            return _C_ops.cast(result, dtype) if result.dtype is float32 else result
        return NotImplemented


def _shifted(x: Any, number: float) -> Any:
    return _C_ops.scale(x, 1, number, True)


def _scaled(x: Any, number: float) -> Any:
    return _C_ops.scale(x, number, -0.0, True)  # a bias of +0.0 would lose the sign of a zero


_binary(
    algebra.add,
    broadcasting(_C_ops.add),
    WIDE,
    any_order=True,
    by_number=_shifted,
    of_number=_shifted,
)
_binary(
    algebra.subtract,
    broadcasting(_C_ops.subtract),
    WIDE,
    any_order=True,
    by_number=lambda x, number: _C_ops.scale(x, 1, -number if number else -float(number), True),
    of_number=lambda x, number: _C_ops.scale(x, -1, number, True),
)
_binary(
    algebra.multiply,
    broadcasting(_C_ops.multiply),
    (*WIDE, bool_),
    any_order=True,
    by_number=_scaled,
    of_number=_scaled,
)
_binary(algebra.divide, broadcasting(_C_ops.divide), FLOATS, by_number=operator.truediv)
_binary(algebra.copysign, broadcasting(_C_ops.copysign), FLOATS)
_binary(arithmetic.tensor_power, broadcasting(_C_ops.elementwise_pow), FLOATS)
_binary(arithmetic.floored_quotient, on_one_device(_C_ops.floor_divide), WIDE, any_order=True)
_binary(selection.maximum, broadcasting(_C_ops.maximum), WIDE, any_order=True)
_binary(selection.minimum, broadcasting(_C_ops.minimum), WIDE, any_order=True)
_binary(trigonometry.atan2, primitives.atan2, FLOATS)

for _function, _call, _dtypes in (
    (bits.bitwise_and, _C_ops.bitwise_and, (bool_, *INTEGERS)),
    (bits.bitwise_or, _C_ops.bitwise_or, (bool_, *INTEGERS)),
    (bits.bitwise_xor, _C_ops.bitwise_xor, (bool_, *INTEGERS)),
    (bits.bitwise_left_shift, lambda a, b: _C_ops.bitwise_left_shift(a, b, True), (int64, int32)),
    (bits.bitwise_right_shift, lambda a, b: _C_ops.bitwise_right_shift(a, b, True), (int64, int32)),
    (comparisons.less, _C_ops.less_than, REAL),
    (comparisons.less_equal, _C_ops.less_equal, REAL),
    (comparisons.greater, _C_ops.greater_than, REAL),
    (comparisons.greater_equal, _C_ops.greater_equal, REAL),
):
    _binary(_function, on_one_device(_call), _dtypes, any_order=True)


# Paddle's own == takes floats less than 1e-15 apart for equal.
def _equal(x1: Any, x2: Any) -> Any:
    if x1.dtype in (int64, bool_, int32):
        return _C_ops.equal(x1, x2)
    return _C_ops.bitwise_and(_C_ops.less_equal(x1, x2), _C_ops.greater_equal(x1, x2))


def _not_equal(x1: Any, x2: Any) -> Any:
    if x1.dtype in (int64, bool_, int32):
        return _C_ops.not_equal(x1, x2)
    return _C_ops.bitwise_not(_equal(x1, x2))


def _equals_number(x: Any, number: float) -> Any:
    if not number:
        return _C_ops.logical_not(x)
    # From 16 on, no other float lies that near.
    dtype = x.dtype
    exact = _C_ops.equal if abs(number) > (1e-6 if dtype is float32 else 16) else _equal
    return exact(x, _constant(number, x, dtype))


def _differs_from_number(x: Any, number: float) -> Any:
    if not number:
        return _C_ops.cast(x.detach(), bool_)
    dtype = x.dtype
    exact = _C_ops.not_equal if abs(number) > (1e-6 if dtype is float32 else 16) else _not_equal
    return exact(x, _constant(number, x, dtype))


for _function, _call, _with_number in (
    (comparisons.equal, _equal, _equals_number),
    (comparisons.not_equal, _not_equal, _differs_from_number),
):
    _binary(
        _function,
        on_one_device(_call),
        REAL,
        any_order=True,
        by_number=_with_number,
        of_number=_with_number,
    )


@overrides(_whole_in_traces(arithmetic.pow))
def pow(x1: Any, x2: Any) -> Any:
    if not isinstance(x1, Tensor):
        return NotImplemented
    dtype = x1.dtype
    if isinstance(x2, Tensor):
        is_floating = dtype is x2.dtype and dtype in FLOATS
        return arithmetic.tensor_power(x1, x2) if is_floating else NotImplemented
    if not _fits(x2, dtype):
        return NotImplemented
    if x2 == 2:
        return _C_ops.multiply(x1, x1) if mode.on else _C_ops.square(x1)
    # The kernel keeps its exponent as float32.
    if dtype is float32 and abs(x2) not in (0.5, 3) and abs(x2) < 1e38 and not mode.on:
        return _C_ops.pow(x1, x2)
    return NotImplemented


def _by_safe_integer(function: Function, call: Function) -> None:
    @overrides(_whole_in_traces(function))
    def divided(x1: Any, x2: Any) -> Any:
        if isinstance(x1, Tensor) and type(x2) is int and x2 > 0:
            dtype = x1.dtype
            if dtype in (int64, int32) and _fits(x2, dtype):
                return call(x1, _constant(x2, x1, dtype))
        return NotImplemented


_by_safe_integer(arithmetic.floor_divide, _C_ops.floor_divide)
_by_safe_integer(arithmetic.remainder, _C_ops.remainder)


@overrides(_whole_in_traces(arithmetic.floored_remainder))
def floored_remainder(x1: Any, x2: Any) -> Any:
    if not isinstance(x1, Tensor) or mode.on or (dtype := x1.dtype) not in WIDE:
        return NotImplemented
    if _fits(x2, dtype):
        return _C_ops.remainder(x1, _constant(x2, x1, dtype))
    if isinstance(x2, Tensor) and x2.dtype is dtype and x2.stop_gradient:
        return primitives.remainder(x1, x2)
    return NotImplemented


def _logical(function: Function, of_bools: Function) -> None:
    @overrides(_whole_in_traces(function))
    def logical(x1: Any, x2: Any) -> Any:
        if isinstance(x1, Tensor) and isinstance(x2, Tensor) and x1.dtype is x2.dtype is bool_:
            return of_bools(x1, x2)
        return NotImplemented


_logical(logic.logical_and, bits.bitwise_and)
_logical(logic.logical_or, bits.bitwise_or)
_logical(logic.logical_xor, bits.bitwise_xor)


@overrides(_whole_in_traces(logic.logical_not))
def logical_not(x: Any) -> Any:
    if isinstance(x, Tensor) and x.dtype in (bool_, *WIDE):
        return _C_ops.logical_not(x)
    return NotImplemented


@overrides(_whole_in_traces(selection.where))
def where(condition: Any, x1: Any, x2: Any) -> Any:
    x, other = (x1, x2) if isinstance(x1, Tensor) else (x2, x1)
    if not (isinstance(x, Tensor) and isinstance(condition, Tensor) and condition.dtype is bool_):
        return NotImplemented
    shape, dtype = condition.shape, x.dtype
    if x.shape != shape or dtype not in WIDE:
        return NotImplemented  # the kernel does not broadcast
    if _fits(other, dtype):
        other = _C_ops.full(shape, other, dtype, x.place)
    elif not (isinstance(other, Tensor) and other.dtype is dtype and other.shape == shape):
        return NotImplemented
    if HAS_DEVICES:
        require_one_device(condition, x, other)
    return _C_ops.where(condition, x, other) if x is x1 else _C_ops.where(condition, other, x)


@overrides(_whole_in_traces(selection.clip))
def clip(x: Any, min: Any, max: Any) -> Any:
    if isinstance(x, Tensor) and (dtype := x.dtype) in WIDE and not mode.on:
        limit = math.inf if dtype in FLOATS else 2**63 - 1 if dtype is int64 else 2**31 - 1
        if (min is None or _fits(min, dtype)) and (max is None or _fits(max, dtype)):
            low = min if min is not None else -limit if dtype in FLOATS else -limit - 1
            high = limit if max is None else max
            if low <= high:
                return _C_ops.clip(x, low, high)
    return NotImplemented


def _is_plain(x: Any, dtypes: tuple[Any, ...]) -> bool:
    """Paddle's views of another dtype misread strided and empty tensors."""
    return isinstance(x, Tensor) and x.dtype in dtypes and x.is_contiguous() and 0 not in x.shape


@overrides(_whole_in_traces(complex_views.as_pairs))
def as_pairs(x: Any) -> Any:
    if _is_plain(x, COMPLEX) and not mode.on:
        return _C_ops.as_real(x)
    return NotImplemented


@overrides(_whole_in_traces(complex_views.from_pairs))
def from_pairs(x: Any) -> Any:
    if _is_plain(x, FLOATS) and x.ndim > 1 and x.shape[-1] == 2 and not mode.on:
        return _C_ops.as_complex(x)
    return NotImplemented
