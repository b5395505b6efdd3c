"""Elementwise calls that go straight to Paddle's kernels, past its Python wrappers."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np
from paddle import (
    Tensor,
    _C_ops,
    bfloat16,
    float16,
    float32,
    float64,
    int64,
)

from compat._grad.higher_order import mode
from compat._ops import (
    algebra,
    arithmetic,
    bits,
    comparisons,
    exponentials,
    rounding,
    selection,
    special,
    trigonometry,
)

from .. import elementwise as primitives, stand_ins
from ..broadcasting import adding, broadcasting, choosing, on_one_device
from ..dtypes import HAS_DEVICES
from ..stand_ins import is_on_xpu, or_composed
from . import overrides
from ._dtype_sets import (
    BITS,
    FLOATS,
    HALVES,
    WIDE,
    WIDE_INTEGERS,
    WIDE_OR_BOOL,
    DTypes,
)
from ._elementwise import Function, binary, constant, fits, unary, whole_in_traces
from ._fusing import is_fusable, is_on_cpu, largest, values_of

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
unary(bits.bitwise_invert, _C_ops.bitwise_not, BITS, any_order=True)
unary(comparisons.isfinite, _C_ops.isfinite, _WIDE_OR_HALF, any_order=True)
unary(comparisons.isinf, _C_ops.isinf, _WIDE_OR_HALF, any_order=True)
unary(comparisons.isnan, _C_ops.isnan, _WIDE_OR_HALF, any_order=True)
unary(exponentials.exp, _C_ops.exp, any_order=True, on_cpu=(int64, float16))
unary(exponentials.expm1, or_composed(_C_ops.expm1, stand_ins.expm1), on_cpu=(int64, float16))
unary(exponentials.log, _C_ops.log, on_cpu=(int64, *HALVES))
unary(exponentials.log10, _C_ops.log10, on_cpu=(int64, *HALVES))
unary(exponentials.log1p, or_composed(_C_ops.log1p, stand_ins.log1p), on_cpu=(int64, *HALVES))
unary(exponentials.log2, _C_ops.log2, on_cpu=(int64, *HALVES))
unary(exponentials.sigmoid, _C_ops.sigmoid)
unary(rounding.ceil, _C_ops.ceil, DTypes(*_ROUNDED, *HALVES))
unary(rounding.floor, _C_ops.floor, DTypes(*_ROUNDED, *HALVES))
unary(
    rounding.round,
    _keeping_integers(lambda x: _C_ops.round(x, 0)),
    _ROUNDED,
)
unary(rounding.trunc, _keeping_integers(or_composed(_C_ops.trunc, stand_ins.trunc)), _ROUNDED)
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
unary(trigonometry.cosh, or_composed(_C_ops.cosh, stand_ins.cosh))
unary(trigonometry.sin, _C_ops.sin)
unary(trigonometry.sinh, or_composed(_C_ops.sinh, stand_ins.sinh))
unary(trigonometry.tan, _C_ops.tan)
unary(trigonometry.tanh, _C_ops.tanh, any_order=True)


def _sqrt(x: Any) -> Any:
    if x.dtype is float32 and not HAS_DEVICES and math.prod(x.shape) < 2048:
        return _C_ops.cast(_C_ops.sqrt(_C_ops.cast(x, float64)), float32)
    return primitives.sqrt(x)


unary(algebra.sqrt, _sqrt)


@overrides(whole_in_traces(special.erfinv))
def erfinv(x: Any) -> Any:
    """The kernel starts from `1 + x`, which in float64 keeps a float32's digits down to 1e-7."""
    if is_fusable(x) and x.dtype is float32 and x.stop_gradient and is_on_cpu(x):
        sizes = np.abs(values_of(x))
        if largest(sizes) < 1 and np.count_nonzero(sizes > 1e-7) == np.count_nonzero(sizes):
            y = _C_ops.cast(_C_ops.erfinv(_C_ops.cast(x, float64)), float32)
            return _C_ops.copysign(y, x)  # for -0.0
    return NotImplemented


def _shifted(x: Any, number: float) -> Any:
    return _C_ops.scale(x, 1, number, True)


def _divided(x: Any, number: float) -> Any:
    return _C_ops.divide(x, constant(number, x, x.dtype)) if is_on_xpu(x) else x / number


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
    WIDE_OR_BOOL,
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
    by_number=_divided if stand_ins.HAS_XPU else operator.truediv,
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
binary(selection.maximum, choosing(_C_ops.maximum), WIDE, any_order=True, on_cpu=(bfloat16,))
binary(selection.minimum, choosing(_C_ops.minimum), WIDE, any_order=True, on_cpu=(bfloat16,))
binary(trigonometry.atan2, primitives.atan2, FLOATS)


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
            if dtype in WIDE_INTEGERS and fits(x2, dtype):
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
