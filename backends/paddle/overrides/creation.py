"""Making tensors on Paddle. A kernel that refuses leaves it to the definition to say why."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from compat import _dtypes
from compat._devices import placement
from compat._ops import creation
from compat._ops.checks import MAX_AXES, REFUSALS
from compat._registry.selection import active_adapter

from ..creation import CPU, from_numpy, whole_range
from ..dtypes import BY_NAME
from ..tracing import is_tracing
from . import overrides
from ._dtype_sets import WIDE
from ._elementwise import fits

_SHORT_RANGE = 4096  # up to here NumPy's is quicker than Paddle's four kernels


def _place(device: Any) -> Any:
    if device is None and placement.chosen is None:
        return CPU
    return placement.place_for(active_adapter(), device)


def _native(dtype: Any) -> Any:
    return BY_NAME[_dtypes.default if dtype is None else _dtypes.name_in(active_adapter(), dtype)]


def _filled(value: float) -> Any:
    def filled(shape: Any, dtype: Any, device: Any, requires_grad: Any) -> Any:
        if isinstance(shape, (tuple, list)) and not requires_grad and not is_tracing():
            try:
                if len(shape) <= MAX_AXES and 0 < math.prod(shape) < 2**40:
                    return _C_ops.full(shape, value, _native(dtype), _place(device))
            except REFUSALS:
                pass
        return NotImplemented

    return filled


overrides(creation.zeros)(_filled(0.0))
overrides(creation.ones)(_filled(1.0))


def _filled_like(value: float) -> Any:
    def filled_like(x: Any, dtype: Any, device: Any, requires_grad: Any) -> Any:
        if (
            isinstance(x, Tensor)
            and dtype is device is None
            and not (requires_grad or is_tracing())
        ):
            return _C_ops.full(x.shape, value, x.dtype, x.place)
        return NotImplemented

    return filled_like


overrides(creation.zeros_like)(_filled_like(0.0))
overrides(creation.ones_like)(_filled_like(1.0))


@overrides(creation.full_like)
def full_like(x: Any, value: Any, dtype: Any, device: Any, requires_grad: Any) -> Any:
    plain = dtype is device is None and not requires_grad
    if plain and isinstance(x, Tensor) and not is_tracing() and fits(value, own := x.dtype):
        return _C_ops.full(x.shape, value, own, x.place)
    return NotImplemented


@overrides(creation.arange)
def arange(start: Any, stop: Any, step: Any, dtype: Any, device: Any, requires_grad: Any) -> Any:
    if stop is None:
        start, stop = 0, start
    if (
        type(start) is type(stop) is type(step) is int
        and -(2**31) < start < stop < 2**31
        and 0 < step < 2**31
        and (dtype is None or dtype is paddle.int64)
        and not (requires_grad or is_tracing())
    ):
        return whole_range(start, stop, step, _place(device))
    return NotImplemented


@overrides(creation.progression)
def progression(count: int, start: Any, step: Any, name: str, place: Any) -> Any:
    if 0 < count <= _SHORT_RANGE and place is CPU and not is_tracing():
        with np.errstate(all="ignore"):
            return from_numpy(np.arange(count, dtype=name) * step + start)
    return NotImplemented


@overrides(creation.eye)
def eye(rows: Any, columns: Any, k: Any, dtype: Any, device: Any, requires_grad: Any) -> Any:
    columns = rows if columns is None else columns
    if type(rows) is type(columns) is type(k) is int and not (k or requires_grad or is_tracing()):
        native = _native(dtype)
        if min(rows, columns) > 0 and rows * columns < 2**31 and native in WIDE:
            return _C_ops.eye(rows, columns, native, _place(device))
    return NotImplemented
