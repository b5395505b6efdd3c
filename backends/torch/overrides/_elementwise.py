"""Registers torch's elementwise kernels, with their cases for numbers, masks and integers."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor

from compat import _dtypes
from compat._dtypes import integer_range
from compat._registry.overrides import Kernel

from ..dtypes import BY_NAME
from ..elementwise import IS_OLD
from . import overrides

Function = Callable[..., Any]
DTypes = frozenset[torch.dtype]

BOOL = frozenset({torch.bool})
INTEGERS = frozenset({torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64})
FULL = frozenset({torch.float32, torch.float64})
FLOATS = FULL | {torch.float16, torch.bfloat16}
COMPLEX = frozenset({torch.complex64, torch.complex128})
REAL, FLOATING = INTEGERS | FLOATS, FLOATS | COMPLEX
NUMERIC = REAL | COMPLEX
ANY = NUMERIC | BOOL

_RANGES = {dtype: integer_range(name) for name, dtype in BY_NAME.items() if dtype in INTEGERS}


def fits(number: object, dtype: torch.dtype) -> bool:
    """Whether `number` is a Python number that leaves a tensor of `dtype` in its dtype."""
    if type(number) is float:
        return dtype in FLOATS
    if type(number) is int:
        if dtype in INTEGERS:
            low, high = _RANGES[dtype]
            return low <= number <= high
        return dtype in FLOATS and -(2**53) < number < 2**53
    return False


def register(function: Function, call: Function, dtypes: DTypes) -> None:
    commonest = torch.float32 if torch.float32 in dtypes else None
    if IS_OLD:  # its compiler would take `Tensor.abs` for a method of the `Kernel`
        call = partial(call)
    overrides.kernel(function, Kernel(call, Tensor, dtypes, True, commonest))


def has_our_default() -> bool:
    """Whether torch takes integers to the floating dtype that compat would."""
    return torch.get_default_dtype() is BY_NAME[_dtypes.default]


def of_integers(function: Function, call: Function) -> None:
    @overrides(function)
    def lifted(x: Any) -> Any:
        if isinstance(x, Tensor) and x.dtype in INTEGERS and has_our_default():
            return call(x)
        return NotImplemented


def with_numbers(function: Function, call: Function, dtypes: DTypes, reflected: Function) -> None:
    """Register a kernel that also takes a number second, and `reflected` for one that is first."""
    register(function, call, dtypes)
    lifts = dtypes == FLOATING

    @overrides(function)
    def mixed(x1: Any, x2: Any) -> Any:
        if isinstance(x1, Tensor):
            dtype = x1.dtype
            if dtype in dtypes and (fits(x2, dtype) or _is_mask_for(x2, dtype, dtypes)):
                return call(x1, x2)
            if lifts and dtype is torch.int64 and _is_like(x2, dtype) and has_our_default():
                return call(x1, x2)
        elif isinstance(x2, Tensor) and x2.dtype in dtypes and fits(x1, x2.dtype):
            return reflected(x2, x1)
        return NotImplemented


def _is_like(other: object, dtype: torch.dtype) -> bool:
    return other.dtype is dtype if isinstance(other, Tensor) else fits(other, dtype)


def _is_mask_for(other: object, dtype: torch.dtype, dtypes: DTypes) -> bool:
    is_mask = isinstance(other, Tensor) and other.dtype is torch.bool
    return is_mask and dtype in FULL and torch.bool in dtypes
