"""Elementwise calls that go straight to Paddle's kernels, past its Python wrappers."""

from __future__ import annotations

import math
import operator
from typing import Any

from paddle import (
    Tensor,
    _C_ops,
    bfloat16,
    bool as bool_,
    float16,
    float32,
    float64,
    int32,
    int64,
)

from compat._grad.higher_order import mode
from compat._ops import (
    algebra,
    arithmetic,
    bits,
    comparisons,
    complex_views,
    datatypes,
    exponentials,
    logic,
    rounding,
    selection,
    special,
    torch_spellings,
    trigonometry,
)
from compat._ops.checks import REFUSALS

from .. import elementwise as primitives
from ..broadcasting import adding, broadcasting, on_one_device
from ..dtypes import HAS_DEVICES, is_readable, require_one_device
from ..tracing import is_tracing
from . import overrides
from ._dtype_sets import COMPLEX, FLOATS, HALVES, INTEGERS, REAL, WIDE, DTypes
from ._elementwise import Function, binary, constant, fits, unary, whole_in_traces

_BITS = DTypes(bool_, *INTEGERS)
_EXACT = DTypes(int64, bool_, int32)
_WIDE_INTEGERS = DTypes(int64, int32)
_WIDE_OR_BOOL = DTypes(*WIDE, bool_)
_WIDE_OR_HALF = DTypes(*WIDE, *HALVES)
_ROUNDED = DTypes(*FLOATS, int64)


def _keeping_integers(call: Function) -> Function:
    """Paddle rounds an int64 through a float, which loses its low digits."""
    return lambda x: x.clone() if x.dtype is int64 else call(x)


unary(algebra.abs, lambda x: _C_ops.abs(x) if x.stop_gradient else primitives.abs(x), WIDE)
unary(
    algebra.negative,
    lambda x: _C_ops.scale(x, -1, -0.0, True),
    WIDE,
    any_order=True,
    on_cpu=(*HALVES,),
)
unary(algebra.reciprocal, _C_ops.reciprocal)
unary(algebra.rsqrt, _C_ops.rsqrt)
unary(algebra.sign, _C_ops.sign, WIDE)
unary(algebra.square, _C_ops.square, WIDE)
unary(bits.bitwise_invert, _C_ops.bitwise_not, _BITS, any_order=True)
unary(comparisons.isfinite, _C_ops.isfinite, _WIDE_OR_HALF, any_order=True)
unary(comparisons.isinf, _C_ops.isinf, _WIDE_OR_HALF, any_order=True)
unary(comparisons.isnan, _C_ops.isnan, _WIDE_OR_HALF, any_order=True)
unary(exponentials.exp, _C_ops.exp, any_order=True, on_cpu=(int64, float16))
unary(exponentials.expm1, _C_ops.expm1, on_cpu=(int64, float16))
unary(exponentials.log, _C_ops.log, on_cpu=(int64, *HALVES))
unary(exponentials.log10, _C_ops.log10, on_cpu=(int64, *HALVES))
unary(exponentials.log1p, _C_ops.log1p, on_cpu=(int64, *HALVES))
unary(exponentials.log2, _C_ops.log2, on_cpu=(int64, *HALVES))
unary(exponentials.sigmoid, _C_ops.sigmoid)
unary(rounding.ceil, _C_ops.ceil, DTypes(*_ROUNDED, *HALVES))
unary(rounding.floor, _C_ops.floor, DTypes(*_ROUNDED, *HALVES))
unary(
    rounding.round,
    _keeping_integers(lambda x: _C_ops.round(x, 0)),
    _ROUNDED,
)
unary(rounding.trunc, _keeping_integers(_C_ops.trunc), _ROUNDED)
unary(special.digamma, primitives.digamma)
unary(special.erf, _C_ops.erf)
unary(special.lgamma, _C_ops.lgamma)
unary(trigonometry.acos, _C_ops.acos)
unary(trigonometry.acosh, primitives.acosh)
unary(trigonometry.asin, _C_ops.asin)
unary(trigonometry.asinh, primitives.asinh)
unary(trigonometry.atan, _C_ops.atan)
unary(trigonometry.atanh, _C_ops.atanh)
unary(trigonometry.cos, _C_ops.cos)
unary(trigonometry.cosh, _C_ops.cosh)
unary(trigonometry.sin, _C_ops.sin)
unary(trigonometry.sinh, _C_ops.sinh)
unary(trigonometry.tan, _C_ops.tan)
unary(trigonometry.tanh, _C_ops.tanh, any_order=True)


def _sqrt(x: Any) -> Any:
    if x.dtype is float32 and not HAS_DEVICES and math.prod(x.shape) < 2048:
        return _C_ops.cast(_C_ops.sqrt(_C_ops.cast(x, float64)), float32)
    return primitives.sqrt(x)


unary(algebra.sqrt, _sqrt)


def _shifted(x: Any, number: float) -> Any:
    return _C_ops.scale(x, 1, number, True)


def _scaled(x: Any, number: float) -> Any:
    return _C_ops.scale(x, number, -0.0, True)  # a bias of +0.0 would lose the sign of a zero


binary(
    algebra.add,
    adding(_C_ops.add),
    WIDE,
    any_order=True,
    by_number=_shifted,
    of_number=_shifted,
)
binary(
    algebra.subtract,
    broadcasting(_C_ops.subtract),
    WIDE,
    any_order=True,
    on_cpu=(bfloat16,),
    by_number=lambda x, number: _C_ops.scale(x, 1, -number if number else -float(number), True),
    of_number=lambda x, number: _C_ops.scale(x, -1, number, True),
)
binary(
    algebra.multiply,
    broadcasting(_C_ops.multiply),
    _WIDE_OR_BOOL,
    any_order=True,
    on_cpu=(bfloat16,),
    by_number=_scaled,
    of_number=_scaled,
)
binary(
    algebra.divide,
    broadcasting(_C_ops.divide),
    FLOATS,
    lifts_integers=True,
    by_number=operator.truediv,
)
binary(algebra.copysign, broadcasting(_C_ops.copysign), FLOATS, on_cpu=(bfloat16,))
binary(arithmetic.tensor_power, broadcasting(_C_ops.elementwise_pow), FLOATS, on_cpu=(bfloat16,))
binary(
    arithmetic.floored_quotient,
    on_one_device(_C_ops.floor_divide),
    WIDE,
    any_order=True,
    on_cpu=(bfloat16,),
)
binary(selection.maximum, broadcasting(_C_ops.maximum), WIDE, any_order=True, on_cpu=(bfloat16,))
binary(selection.minimum, broadcasting(_C_ops.minimum), WIDE, any_order=True, on_cpu=(bfloat16,))
binary(trigonometry.atan2, primitives.atan2, FLOATS)

for _function, _call, _dtypes in (
    (bits.bitwise_and, _C_ops.bitwise_and, _BITS),
    (bits.bitwise_or, _C_ops.bitwise_or, _BITS),
    (bits.bitwise_xor, _C_ops.bitwise_xor, _BITS),
    (bits.bitwise_left_shift, lambda a, b: _C_ops.bitwise_left_shift(a, b, True), _WIDE_INTEGERS),
    (bits.bitwise_right_shift, lambda a, b: _C_ops.bitwise_right_shift(a, b, True), _WIDE_INTEGERS),
    (comparisons.less, _C_ops.less_than, REAL),
    (comparisons.less_equal, _C_ops.less_equal, REAL),
    (comparisons.greater, _C_ops.greater_than, REAL),
    (comparisons.greater_equal, _C_ops.greater_equal, REAL),
):
    binary(_function, on_one_device(_call), _dtypes, any_order=True)


def _equal(x1: Any, x2: Any) -> Any:
    # Paddle's own == takes floats less than 1e-15 apart for equal.
    if x1.dtype in _EXACT:
        return _C_ops.equal(x1, x2)
    return _C_ops.bitwise_and(_C_ops.less_equal(x1, x2), _C_ops.greater_equal(x1, x2))


def _not_equal(x1: Any, x2: Any) -> Any:
    if x1.dtype in _EXACT:
        return _C_ops.not_equal(x1, x2)
    return _C_ops.bitwise_not(_equal(x1, x2))


def _equals_number(x: Any, number: float) -> Any:
    if not number:
        return _C_ops.logical_not(x)
    # From 16 on, no other float lies that near.
    dtype = x.dtype
    exact = _C_ops.equal if abs(number) > (1e-6 if dtype is float32 else 16) else _equal
    return exact(x, constant(number, x, dtype))


def _differs_from_number(x: Any, number: float) -> Any:
    if not number:
        return _C_ops.cast(x.detach(), bool_)
    dtype = x.dtype
    exact = _C_ops.not_equal if abs(number) > (1e-6 if dtype is float32 else 16) else _not_equal
    return exact(x, constant(number, x, dtype))


for _function, _call, _with_number in (
    (comparisons.equal, _equal, _equals_number),
    (comparisons.not_equal, _not_equal, _differs_from_number),
):
    binary(
        _function,
        on_one_device(_call),
        REAL,
        any_order=True,
        by_number=_with_number,
        of_number=_with_number,
    )


@overrides(whole_in_traces(arithmetic.pow))
def pow(x1: Any, x2: Any) -> Any:
    if not isinstance(x1, Tensor):
        return NotImplemented
    dtype = x1.dtype
    if isinstance(x2, Tensor):
        is_floating = dtype is x2.dtype and (dtype in FLOATS or dtype in HALVES)
        return arithmetic.tensor_power(x1, x2) if is_floating else NotImplemented
    if not fits(x2, dtype):
        return NotImplemented
    if x2 == 2:
        return _C_ops.multiply(x1, x1) if mode.on else _C_ops.square(x1)
    # The kernel keeps its exponent as float32.
    if dtype is float32 and abs(x2) not in (0.5, 3) and abs(x2) < 1e38 and not mode.on:
        return _C_ops.pow(x1, x2)
    return NotImplemented


def _by_safe_integer(function: Function, call: Function) -> None:
    @overrides(whole_in_traces(function))
    def divided(x1: Any, x2: Any) -> Any:
        if isinstance(x1, Tensor) and type(x2) is int and x2 > 0:
            dtype = x1.dtype
            if dtype in _WIDE_INTEGERS and fits(x2, dtype):
                return call(x1, constant(x2, x1, dtype))
        return NotImplemented


_by_safe_integer(arithmetic.floor_divide, _C_ops.floor_divide)
_by_safe_integer(arithmetic.remainder, _C_ops.remainder)


@overrides(whole_in_traces(arithmetic.floored_remainder))
def floored_remainder(x1: Any, x2: Any) -> Any:
    if not isinstance(x1, Tensor) or mode.on or (dtype := x1.dtype) not in WIDE:
        return NotImplemented
    if fits(x2, dtype):
        return _C_ops.remainder(x1, constant(x2, x1, dtype))
    if isinstance(x2, Tensor) and x2.dtype is dtype and x2.stop_gradient:
        return primitives.remainder(x1, x2)
    return NotImplemented


@overrides(whole_in_traces(arithmetic.nextafter))
def nextafter(x1: Any, x2: Any) -> Any:
    if isinstance(x1, Tensor) and isinstance(x2, Tensor) and not HAS_DEVICES:
        dtype, shape = x1.dtype, x1.shape
        if dtype is x2.dtype and dtype in FLOATS and x2.shape in (shape, []) and 0 not in shape:
            return _C_ops.nextafter(x1.detach(), x2.detach())
    return NotImplemented


def _logical(function: Function, call: Function) -> None:
    @overrides(whole_in_traces(function))
    def logical(x1: Any, x2: Any) -> Any:
        if isinstance(x1, Tensor) and isinstance(x2, Tensor):
            dtype = x1.dtype
            if dtype is x2.dtype and dtype in _WIDE_OR_BOOL:
                try:
                    return call(x1, x2)
                except REFUSALS:
                    pass  # the definition names the mistake
        return NotImplemented


_logical(logic.logical_and, on_one_device(_C_ops.logical_and))
_logical(logic.logical_or, on_one_device(_C_ops.logical_or))
_logical(logic.logical_xor, on_one_device(_C_ops.logical_xor))


@overrides(whole_in_traces(logic.logical_not))
def logical_not(x: Any) -> Any:
    if isinstance(x, Tensor) and x.dtype in _WIDE_OR_BOOL:
        return _C_ops.logical_not(x)
    return NotImplemented


@overrides(whole_in_traces(selection.where))
def where(condition: Any, x1: Any, x2: Any) -> Any:
    x, other = (x1, x2) if isinstance(x1, Tensor) else (x2, x1)
    if not (isinstance(x, Tensor) and isinstance(condition, Tensor) and condition.dtype is bool_):
        return NotImplemented
    shape, dtype = condition.shape, x.dtype
    if x.shape != shape or dtype not in WIDE:
        return NotImplemented  # the kernel does not broadcast
    if fits(other, dtype):
        other = _C_ops.full(shape, other, dtype, x.place)
    elif not (isinstance(other, Tensor) and other.dtype is dtype and other.shape == shape):
        return NotImplemented
    if HAS_DEVICES:
        require_one_device(condition, x, other)
    return _C_ops.where(condition, x, other) if x is x1 else _C_ops.where(condition, other, x)


def _as_number(bound: Any, dtype: Any) -> Any:
    """Read a constant bound without axes, where that is free: broadcasting it is slower."""
    if type(bound) is Tensor and not bound.shape and bound.stop_gradient and is_readable(bound):
        return bound.item() if bound.dtype is dtype else bound
    return bound


def _is_constant_bound(bound: Any, dtype: Any) -> bool:
    if isinstance(bound, Tensor):
        return bound.dtype is dtype and bound.stop_gradient
    return bound is None or fits(bound, dtype)


@overrides(whole_in_traces(selection.clip))
def clip(x: Any, min: Any, max: Any) -> Any:
    if isinstance(x, Tensor) and (dtype := x.dtype) in WIDE and not mode.on:
        limit = math.inf if dtype in FLOATS else 2**63 - 1 if dtype is int64 else 2**31 - 1
        min, max = _as_number(min, dtype), _as_number(max, dtype)
        if (min is None or fits(min, dtype)) and (max is None or fits(max, dtype)):
            low = min if min is not None else -limit if dtype in FLOATS else -limit - 1
            high = limit if max is None else max
            if low <= high:
                return _C_ops.clip(x, low, high)
        elif x.stop_gradient and _is_constant_bound(min, dtype) and _is_constant_bound(max, dtype):
            raised = x if min is None else selection.maximum(x, min)
            return raised if max is None else selection.minimum(raised, max)
    return NotImplemented


@overrides(torch_spellings.clamp)
def clamp(x: Any, min: Any, max: Any) -> Any:
    return NotImplemented if min is max is None or is_tracing() else clip(x, min, max)


@overrides(datatypes.astype)
def astype(x: Any, dtype: Any, copy: Any, device: Any) -> Any:
    if device is None and isinstance(x, Tensor) and dtype in REAL and not is_tracing():
        source = x.dtype
        # Paddle lets a gradient flow through a cast to integers.
        if source is not dtype and source in REAL and (x.stop_gradient or dtype in FLOATS):
            return _C_ops.cast(x, dtype)
    return NotImplemented


def _is_plain(x: Any, dtypes: DTypes) -> bool:
    """Paddle's views of another dtype misread strided and empty tensors."""
    return isinstance(x, Tensor) and x.dtype in dtypes and x.is_contiguous() and 0 not in x.shape


@overrides(whole_in_traces(complex_views.as_pairs))
def as_pairs(x: Any) -> Any:
    if _is_plain(x, COMPLEX) and not mode.on:
        return _C_ops.as_real(x)
    return NotImplemented


@overrides(whole_in_traces(complex_views.from_pairs))
def from_pairs(x: Any) -> Any:
    if _is_plain(x, FLOATS) and x.ndim > 1 and x.shape[-1] == 2 and not mode.on:
        return _C_ops.as_complex(x)
    return NotImplemented
