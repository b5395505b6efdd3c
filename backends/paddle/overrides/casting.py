"""Casts, and views of complex numbers, on Paddle."""

from __future__ import annotations

from typing import Any

from paddle import (
    Tensor,
    _C_ops,
)

from compat._grad.higher_order import mode
from compat._ops import (
    complex_views,
    datatypes,
)

from ..tracing import is_tracing
from . import overrides
from ._dtype_sets import COMPLEX, FLOATS, REAL, DTypes
from ._elementwise import whole_in_traces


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
