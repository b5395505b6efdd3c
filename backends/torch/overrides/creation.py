"""Making tensors on torch. A kernel that refuses leaves it to the definition to say why."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from compat import _dtypes
from compat._devices import placement
from compat._ops import creation
from compat._ops.checks import MAX_AXES, REFUSALS
from compat._registry.selection import active_adapter

from ..devices import CPU
from ..dtypes import BY_NAME, NAMES
from . import overrides

_arange = torch.arange
_FULL_FLOATS = (torch.float32, torch.float64)
_NUMBERS = (int, float)
_SEQUENCES = (tuple, list)


def _place(device: Any) -> Any:
    if device is None and placement.chosen is None:
        return CPU
    return placement.place_for(active_adapter(), device)


def _native(dtype: Any) -> Any:
    if dtype is None:
        return BY_NAME[_dtypes.default]
    if isinstance(dtype, torch.dtype) and dtype in NAMES:
        return dtype
    return BY_NAME[_dtypes.dtype_name(dtype)]


def _is_plain(shape: Any) -> bool:
    # With a 0 among them, torch takes sizes that are too large.
    return isinstance(shape, _SEQUENCES) and len(shape) <= MAX_AXES and 0 not in shape


def _from_shape(kernel: Any) -> Any:
    def make(shape: Any, dtype: Any, device: Any, requires_grad: Any) -> Any:
        try:
            if _is_plain(shape) and not requires_grad:
                native = BY_NAME[_dtypes.default] if dtype is None else _native(dtype)
                place = CPU if device is placement.chosen is None else _place(device)
                # By keyword, the size takes torch a third less time to parse.
                return kernel(size=shape, dtype=native, device=place)
        except REFUSALS:
            pass
        return NotImplemented

    return make


overrides(creation.empty)(_from_shape(torch.empty))
overrides(creation.zeros)(_from_shape(torch.zeros))
overrides(creation.ones)(_from_shape(torch.ones))


def _holds(dtype: torch.dtype, value: Any) -> bool:
    """Whether torch stores `value` as compat does: it wraps a negative number into uint8."""
    return type(value) in _NUMBERS and (dtype.is_floating_point or dtype == torch.int64)


@overrides(creation.full)
def full(shape: Any, value: Any, dtype: Any, device: Any, requires_grad: Any) -> Any:
    try:
        native = torch.int64 if dtype is None and type(value) is int else _native(dtype)
        if _is_plain(shape) and _holds(native, value) and not requires_grad:
            return torch.full(size=shape, fill_value=value, dtype=native, device=_place(device))
    except REFUSALS:
        pass
    return NotImplemented


def _like(kernel: Any) -> Any:
    def like(x: Any, dtype: Any, device: Any, requires_grad: Any) -> Any:
        if isinstance(x, Tensor) and device is None and not requires_grad:
            return kernel(x) if dtype is None else kernel(x, dtype=_native(dtype))
        return NotImplemented

    return like


overrides(creation.empty_like)(_like(torch.empty_like))
overrides(creation.zeros_like)(_like(torch.zeros_like))
overrides(creation.ones_like)(_like(torch.ones_like))


@overrides(creation.full_like)
def full_like(x: Any, value: Any, dtype: Any, device: Any, requires_grad: Any) -> Any:
    try:
        if dtype is None and device is None and not requires_grad and _holds(x.dtype, value):
            return torch.full_like(x, value)
    except REFUSALS:
        pass
    return NotImplemented


@overrides(creation.arange)
def arange(start: Any, stop: Any, step: Any, dtype: Any, device: Any, requires_grad: Any) -> Any:
    if stop is None:
        is_count = type(start) is type(step) is int and step == 1 and 0 <= start < 2**31
        if is_count and dtype is None and not requires_grad:
            place = CPU if device is placement.chosen is None else _place(device)
            return _arange(start, device=place)
        start, stop = 0, start
    try:
        if isinstance(start, _NUMBERS) and isinstance(stop, _NUMBERS) and not requires_grad:
            whole = isinstance(start, int) and isinstance(stop, int) and isinstance(step, int)
            native = torch.int64 if whole and dtype is None else _native(dtype)
            # torch counts in floats, and truncates fractional bounds for an integer dtype.
            exact = abs(start) + abs(stop) < 2**52 and isinstance(step, _NUMBERS)
            if exact and (native in _FULL_FLOATS or (whole and native == torch.int64)):
                return torch.arange(start, stop, step, dtype=native, device=_place(device))
    except REFUSALS:
        pass
    return NotImplemented


@overrides(creation.linspace)
def linspace(
    start: Any, stop: Any, num: Any, dtype: Any, device: Any, endpoint: Any, requires_grad: Any
) -> Any:
    try:
        if type(start) in _NUMBERS and type(stop) in _NUMBERS and endpoint and not requires_grad:
            native, place = _native(dtype), _place(device)
            if native in _FULL_FLOATS and abs(start) + abs(stop) < 1e38:
                if place is not CPU:
                    return torch.linspace(start, stop, num, dtype=native, device=place)
                # torch's last digit misses that of other backends, so it must be rounded away.
                if native is torch.float32:
                    wide = torch.linspace(start, stop, num, dtype=torch.float64, device=CPU)
                    return wide.to(native)
    except REFUSALS:
        pass
    return NotImplemented


@overrides(creation.eye)
def eye(rows: Any, columns: Any, k: Any, dtype: Any, device: Any, requires_grad: Any) -> Any:
    try:
        if isinstance(k, int) and k == 0 and not requires_grad:
            columns = rows if columns is None else columns
            return torch.eye(rows, columns, dtype=_native(dtype), device=_place(device))
    except REFUSALS:
        pass
    return NotImplemented
