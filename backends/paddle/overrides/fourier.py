"""Fourier transforms that go straight to Paddle's three kernels."""

from __future__ import annotations

from typing import Any

from paddle import Tensor, _C_ops, complex64, complex128, float32

from compat._grad.higher_order import mode
from compat._ops import fourier

from ..shapes import SLICED_AXES
from ..tracing import is_tracing
from . import overrides
from ._dtype_sets import COMPLEX, FLOATS
from .shapes import are_axes

_NORMS = ("backward", "ortho", "forward")


def _resized(x: Any, shape: list[int], axes: list[int], sizes: list[int]) -> Any:
    """Cut each of `axes` to its size, or fill it up with zeros."""
    for axis, size in zip(axes, sizes, strict=True):
        if size < shape[axis]:
            x = _C_ops.slice(x, [axis], [0], [size], [1], [])
        elif size > shape[axis]:
            widths = [0] * 2 * len(shape)
            widths[2 * axis + 1] = size - shape[axis]
            x = _C_ops.pad(x, widths, 0)
    return x


@overrides(fourier.transform)
def transform(x: Any, s: Any, axes: Any, norm: Any, inverse: bool, half: bool) -> Any:
    if not isinstance(x, Tensor) or mode.on or is_tracing() or norm not in _NORMS:
        return NotImplemented
    shape, dtype = x.shape, x.dtype
    ndim, is_real = len(shape), dtype in FLOATS
    if not 0 < ndim <= SLICED_AXES or 0 in shape or not are_axes(axes, ndim):
        return NotImplemented
    to_real = half and inverse
    if not is_real and (dtype not in COMPLEX or (half and not inverse)):
        return NotImplemented
    axes = [axis % ndim for axis in axes]
    points = 2 * shape[axes[-1]] - 2
    if s is not None:
        if type(s) is not tuple or len([n for n in s if type(n) is int and n > 0]) != len(axes):
            return NotImplemented
        points = s[-1]
        x = _resized(x, shape, axes, [*s[:-1], points // 2 + 1 if to_real else points])
    if to_real:
        if is_real:
            x = _C_ops.cast(x, complex64 if dtype is float32 else complex128)
        return _C_ops.fft_c2r(x, axes, norm, False, points) if points else NotImplemented
    if is_real:
        return _C_ops.fft_r2c(x, axes, norm, not inverse, half)
    return _C_ops.fft_c2c(x, axes, norm, not inverse)
