"""Elementwise calls that go straight to torch's kernels.

What is left to the definitions is promotion, where the array API standard differs from torch.
"""

from __future__ import annotations

import math
from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_compiling

from compat._ops import (
    algebra,
    arithmetic,
    bits,
    comparisons,
    complex_parts,
    complex_views,
    copying,
    datatypes,
    exponentials,
    logic,
    rounding,
    selection,
    special,
    trigonometry,
)
from compat._ops.checks import REFUSALS

from .. import elementwise as primitives
from ..dtypes import is_readable
from . import overrides
from ._elementwise import (
    ANY,
    BOOL,
    COMPLEX,
    FLOATING,
    FLOATS,
    FULL,
    INTEGERS,
    NUMERIC,
    REAL,
    DTypes,
    Function,
    fits,
    of_integers,
    register,
    with_numbers,
)

_HALVES = FLOATS - FULL  # whose powers autocast takes in float32, but not their products
_SQUARED = REAL - _HALVES

for _function, _call, _dtypes in (
    (algebra.abs, Tensor.abs, NUMERIC),
    (algebra.hypot, Tensor.hypot, FLOATS),
    (algebra.negative, Tensor.neg, NUMERIC),
    (algebra.reciprocal, Tensor.reciprocal, FLOATING),
    (algebra.rsqrt, Tensor.rsqrt, FLOATS),
    (algebra.sign, primitives.sign, NUMERIC),
    (algebra.sqrt, Tensor.sqrt, FLOATING),
    (algebra.square, lambda x: x.mul(x), NUMERIC - _HALVES),
    (arithmetic.floored_quotient, Tensor.floor_divide, REAL),
    (arithmetic.floored_remainder, Tensor.remainder, REAL),
    (arithmetic.tensor_power, Tensor.pow, NUMERIC),
    (bits.bitwise_invert, Tensor.bitwise_not, INTEGERS | BOOL),
    (comparisons.isfinite, Tensor.isfinite, ANY),
    (comparisons.isinf, Tensor.isinf, ANY),
    (comparisons.isnan, Tensor.isnan, ANY),
    (comparisons.signbit, Tensor.signbit, REAL),
    (exponentials.exp, Tensor.exp, FLOATING),
    (exponentials.expm1, Tensor.expm1, FLOATS),
    (exponentials.log, Tensor.log, FLOATING),
    (exponentials.log10, Tensor.log10, FLOATING),
    (exponentials.log1p, Tensor.log1p, FLOATS),
    (exponentials.log2, Tensor.log2, FLOATING),
    (exponentials.logaddexp, Tensor.logaddexp, FLOATS),
    (exponentials.sigmoid, Tensor.sigmoid, FLOATS),
    (rounding.ceil, Tensor.ceil, REAL),
    (rounding.floor, Tensor.floor, REAL),
    (rounding.round, Tensor.round, REAL),
    (rounding.trunc, Tensor.trunc, REAL),
    (selection.maximum, Tensor.maximum, REAL | BOOL),
    (selection.minimum, Tensor.minimum, REAL | BOOL),
    (special.digamma, Tensor.digamma, FLOATS),
    (special.erf, Tensor.erf, FLOATS),
    (special.erfc, Tensor.erfc, FLOATS),
    (special.erfcx, torch.special.erfcx, FULL),
    (special.erfinv, Tensor.erfinv, FLOATS),
    (special.i0, Tensor.i0, FULL),
    (special.i0e, torch.special.i0e, FULL),
    (special.i1, torch.special.i1, FULL),
    (special.i1e, torch.special.i1e, FULL),
    (special.lgamma, Tensor.lgamma, FLOATS),
    (special.lower_gamma, lambda x, a: torch.igamma(a, x), FLOATS),
    (special.upper_gamma, lambda x, a: torch.igammac(a, x), FLOATS),
    (special.xlog1py, torch.special.xlog1py, FLOATS),
    (special.xlogy, Tensor.xlogy, FLOATS),
    (trigonometry.acos, Tensor.acos, FLOATING),
    (trigonometry.acosh, Tensor.acosh, FLOATING),
    (trigonometry.asin, Tensor.asin, FLOATING),
    (trigonometry.asinh, Tensor.asinh, FLOATING),
    (trigonometry.atan, Tensor.atan, FLOATING),
    (trigonometry.atan2, primitives.atan2 if primitives.IS_OLD else Tensor.atan2, FLOATS),
    (trigonometry.atanh, Tensor.atanh, FLOATING),
    (trigonometry.cos, Tensor.cos, FLOATING),
    (trigonometry.cosh, Tensor.cosh, FLOATING),
    (trigonometry.sin, Tensor.sin, FLOATING),
    (trigonometry.sinh, Tensor.sinh, FLOATING),
    (trigonometry.tan, Tensor.tan, FLOATING),
    (trigonometry.tanh, Tensor.tanh, FLOATING),
):
    register(_function, _call, _dtypes)
    if _dtypes in (FLOATS, FLOATING) and _function.__code__.co_argcount == 1:
        of_integers(_function, _call)


def _declined(x: Any, number: Any) -> Any:
    return NotImplemented


for _function, _call, _dtypes, _reflected in (
    (algebra.add, Tensor.add, ANY, Tensor.add),
    (algebra.copysign, Tensor.copysign, FLOATS, _declined),
    (algebra.divide, Tensor.div, FLOATING, lambda x, number: torch.div(number, x)),
    (algebra.multiply, Tensor.mul, ANY, Tensor.mul),
    (algebra.subtract, Tensor.sub, NUMERIC, torch.rsub),
    (bits.bitwise_and, Tensor.bitwise_and, INTEGERS | BOOL, Tensor.bitwise_and),
    (bits.bitwise_left_shift, Tensor.bitwise_left_shift, INTEGERS, _declined),
    (bits.bitwise_or, Tensor.bitwise_or, INTEGERS | BOOL, Tensor.bitwise_or),
    (bits.bitwise_right_shift, Tensor.bitwise_right_shift, INTEGERS, _declined),
    (bits.bitwise_xor, Tensor.bitwise_xor, INTEGERS | BOOL, Tensor.bitwise_xor),
    (comparisons.equal, Tensor.eq, ANY, Tensor.eq),
    (comparisons.greater, Tensor.gt, REAL | BOOL, Tensor.lt),
    (comparisons.greater_equal, Tensor.ge, REAL | BOOL, Tensor.le),
    (comparisons.less, Tensor.lt, REAL | BOOL, Tensor.gt),
    (comparisons.less_equal, Tensor.le, REAL | BOOL, Tensor.ge),
    (comparisons.not_equal, Tensor.ne, ANY, Tensor.ne),
):
    with_numbers(_function, _call, _dtypes, _reflected)


def _plain(function: Function, call: Function, dtypes: DTypes) -> None:
    @overrides(function)
    def unary(x: Any) -> Any:
        return call(x) if isinstance(x, Tensor) and x.dtype in dtypes else NotImplemented


_plain(algebra.square, Tensor.square, _HALVES)
_plain(complex_parts.conj, Tensor.conj_physical, ANY)
_plain(complex_parts.imag, torch.imag, COMPLEX)
_plain(complex_parts.real, torch.real, ANY)
_plain(complex_views.as_pairs, lambda x: torch.view_as_real(x.resolve_conj()), COMPLEX)
_plain(copying.positive, Tensor.clone, ANY)
_plain(logic.logical_not, Tensor.logical_not, ANY)


def _of_two(function: Function, call: Function, dtypes: DTypes) -> None:
    @overrides(function)
    def binary(x1: Any, x2: Any) -> Any:
        if isinstance(x1, Tensor) and isinstance(x2, Tensor):
            dtype = x1.dtype
            if dtype is x2.dtype and dtype in dtypes:
                try:
                    return call(x1, x2)
                except REFUSALS:
                    pass  # the definition names the mistake
        return NotImplemented


_of_two(arithmetic.nextafter, lambda x1, x2: x1.detach().nextafter(x2.detach()), FULL)
_of_two(complex_parts.from_parts, torch.complex, FULL)
_of_two(logic.logical_and, Tensor.logical_and, ANY)
_of_two(logic.logical_or, Tensor.logical_or, ANY)
_of_two(logic.logical_xor, Tensor.logical_xor, ANY)


@overrides(complex_views.from_pairs)
def from_pairs(x: Any) -> Any:
    if isinstance(x, Tensor) and x.dtype in FULL:
        try:
            return torch.view_as_complex(x)
        except REFUSALS:
            pass  # the pairs are not side by side in memory, or are no pairs
    return NotImplemented


@overrides(arithmetic.pow)
def pow(x1: Any, x2: Any) -> Any:
    if isinstance(x1, Tensor):
        dtype = x1.dtype
        if type(x2) is int and x2 == 2 and dtype in _SQUARED:
            return x1.mul(x1)  # as torch's own kernel does, after wrapping the 2 in a tensor
        if isinstance(x2, Tensor):
            is_floating = dtype is x2.dtype and dtype in FLOATING
            return arithmetic.tensor_power(x1, x2) if is_floating else NotImplemented
        # torch raises for an exponent that the dtype cannot hold.
        if fits(x2, dtype) and (abs(x2) < 6e4 if dtype in FLOATS else x2 >= 0):
            return x1.pow(x2)
    return NotImplemented


def _is_modest(number: object) -> bool:
    return isinstance(number, (int, float)) and 1e-30 < abs(number) < 1e30


@overrides(arithmetic.floor_divide)
def floor_divide(x1: Any, x2: Any) -> Any:
    if isinstance(x1, Tensor) and x1.dtype in INTEGERS and fits(x2, x1.dtype) and x2 > 0:
        return x1.floor_divide(x2)
    if isinstance(x1, Tensor) and x1.dtype in FULL and _is_modest(x2) and is_readable(x1):
        quotient = x1.detach().floor_divide(x2)
        if not math.isnan(quotient.sum().item()):  # torch's answer for an infinite dividend
            return quotient
    return NotImplemented


@overrides(arithmetic.remainder)
def remainder(x1: Any, x2: Any) -> Any:
    if not isinstance(x1, Tensor):
        return NotImplemented
    dtype = x1.dtype
    if dtype in INTEGERS:
        return x1.remainder(x2) if fits(x2, dtype) and x2 > 0 else NotImplemented
    if isinstance(x2, Tensor):
        is_plain = x2.dtype is dtype and dtype in FLOATS and not x2.requires_grad
    else:
        is_plain = dtype in FULL and fits(x2, dtype) and _is_modest(x2)
    if not is_plain or is_compiling():
        return NotImplemented
    try:
        result = x1.remainder(x2)
    except REFUSALS:
        return NotImplemented
    # torch gives a zero the sign of the dividend. The repair is kept out of the graph.
    result.detach().copysign_(x2.detach() if isinstance(x2, Tensor) else x2)
    return result


_CASTABLE = REAL | BOOL  # a complex number would lose a part


@overrides(datatypes.astype)
def astype(x: Any, dtype: Any, copy: Any, device: Any) -> Any:
    if device is None and isinstance(x, Tensor) and isinstance(dtype, torch.dtype):
        source = x.dtype
        if source is not dtype and source in _CASTABLE and dtype in ANY:
            return x.to(dtype=dtype)
    return NotImplemented
