"""Comparisons, and the logic of bits and masks, on Paddle."""

from __future__ import annotations

from typing import Any

from paddle import (
    Tensor,
    _C_ops,
    bool as bool_,
    float32,
    int32,
    int64,
)

from compat._ops import (
    bits,
    comparisons,
    logic,
)
from compat._ops.checks import REFUSALS

from ..broadcasting import on_one_device
from . import overrides
from ._dtype_sets import (
    BITS,
    REAL,
    WIDE_INTEGERS,
    WIDE_OR_BOOL,
    DTypes,
)
from ._elementwise import Function, binary, constant, whole_in_traces

_EXACT = DTypes(int64, bool_, int32)

for _function, _call, _dtypes in (
    (bits.bitwise_and, _C_ops.bitwise_and, BITS),
    (bits.bitwise_or, _C_ops.bitwise_or, BITS),
    (bits.bitwise_xor, _C_ops.bitwise_xor, BITS),
    (bits.bitwise_left_shift, lambda a, b: _C_ops.bitwise_left_shift(a, b, True), WIDE_INTEGERS),
    (bits.bitwise_right_shift, lambda a, b: _C_ops.bitwise_right_shift(a, b, True), WIDE_INTEGERS),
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


def _logical(function: Function, call: Function) -> None:
    @overrides(whole_in_traces(function))
    def logical(x1: Any, x2: Any) -> Any:
        if isinstance(x1, Tensor) and isinstance(x2, Tensor):
            dtype = x1.dtype
            if dtype is x2.dtype and dtype in WIDE_OR_BOOL:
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
    if isinstance(x, Tensor) and x.dtype in WIDE_OR_BOOL:
        return _C_ops.logical_not(x)
    return NotImplemented
