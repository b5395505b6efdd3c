"""Linear algebra and Fourier transforms that go straight to Paddle."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import paddle
from paddle import Tensor, _C_ops

from compat._grad.higher_order import mode
from compat._ops import fourier
from compat._ops.checks import REFUSALS
from compat._ops.linalg import basics, decompositions, determinants, eigen, norms, singular, solving

from ..dtypes import COMPLEX, FLOATS, is_on_host, is_surely_finite, require_one_device
from ..tracing import is_tracing
from . import overrides
from .reductions import euclidean_norm

_CROSSED = (paddle.float32, paddle.int64, paddle.float64)


def _is_plain(x: Any, dtypes: tuple[Any, ...] = FLOATS) -> bool:
    return isinstance(x, Tensor) and x.dtype in dtypes and 0 not in x.shape and not is_tracing()


def _is_square(x: Any) -> bool:
    return _is_plain(x) and len(shape := x.shape) > 1 and shape[-1] == shape[-2]


def _tried(kernel: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return kernel(*arguments)
    except (*REFUSALS, OSError):
        return NotImplemented


@overrides(solving.inv)
def inv(x: Any) -> Any:
    return _tried(_C_ops.inverse, x) if _is_square(x) and not mode.on else NotImplemented


@overrides(solving.solve)
def solve(x1: Any, x2: Any) -> Any:
    if not _is_square(x1) or not _is_plain(x2, (x1.dtype,)):
        return NotImplemented
    if x1.stop_gradient and x2.stop_gradient and list(x1.shape[:-1]) == list(x2.shape[:-1]):
        require_one_device(x1, x2)
        return _tried(_C_ops.solve, x1, x2)
    return NotImplemented


@overrides(determinants.det)
def det(x: Any) -> Any:
    return _C_ops.det(x) if _is_square(x) and x.stop_gradient else NotImplemented


@overrides(decompositions.qr)
def qr(x: Any, mode: Any) -> Any:
    # The CPU's kernel squares the entries. Those of float32 fit float64 without being scaled.
    is_narrow = _is_plain(x, (paddle.float32,)) and x.ndim > 1 and mode in ("reduced", "complete")
    if not (is_narrow and x.stop_gradient and is_on_host(x) and is_surely_finite(x)):
        return NotImplemented
    q, r = _C_ops.qr(_C_ops.cast(x, paddle.float64), mode)
    return decompositions.QR(_C_ops.cast(q, paddle.float32), _C_ops.cast(r, paddle.float32))


@overrides(eigen.eigvalsh)
def eigvalsh(x: Any) -> Any:
    if _is_square(x) and x.stop_gradient and is_surely_finite(x):
        return _tried(paddle.linalg.eigvalsh, x)
    return NotImplemented


@overrides(singular.svdvals)
def svdvals(x: Any) -> Any:
    # Paddle merges several batch axes into one.
    if _is_plain(x) and x.ndim in (2, 3) and x.stop_gradient and is_surely_finite(x):
        return _tried(_C_ops.svdvals, x)
    return NotImplemented


@overrides(norms.vector_norm)
def vector_norm(x: Any, axis: Any, keepdims: bool, ord: Any) -> Any:
    return euclidean_norm(x, axis, keepdims) if ord == 2 else NotImplemented


@overrides(basics.cross)
def cross(x1: Any, x2: Any, axis: Any) -> Any:
    if _is_plain(x1, _CROSSED) and _is_plain(x2, (x1.dtype,)) and type(axis) is int:
        shape, ndim = x1.shape, x1.ndim
        is_constant = x1.stop_gradient and x2.stop_gradient
        if not is_on_host(x1):  # an XPU has no such kernel
            return NotImplemented
        if is_constant and x2.shape == shape and -ndim <= axis < ndim and shape[axis] == 3:
            require_one_device(x1, x2)
            return _tried(_C_ops.cross, x1, x2, axis % ndim)
    return NotImplemented


def _is_whole_transform(x: Any, dtypes: tuple[Any, ...], n: Any, axis: Any, norm: Any) -> bool:
    if n is not None or mode.on or not _is_plain(x, dtypes) or type(axis) is not int:
        return False
    return bool(-x.ndim <= axis < x.ndim and norm in ("backward", "ortho", "forward"))


@overrides(fourier.fft)
def fft(x: Any, n: Any, axis: Any, norm: Any) -> Any:
    if _is_whole_transform(x, COMPLEX, n, axis, norm):
        return _C_ops.fft_c2c(x, [axis % x.ndim], norm, True)
    return NotImplemented


@overrides(fourier.ifft)
def ifft(x: Any, n: Any, axis: Any, norm: Any) -> Any:
    if _is_whole_transform(x, COMPLEX, n, axis, norm):
        return _C_ops.fft_c2c(x, [axis % x.ndim], norm, False)
    return NotImplemented


@overrides(fourier.rfft)
def rfft(x: Any, n: Any, axis: Any, norm: Any) -> Any:
    if _is_whole_transform(x, FLOATS, n, axis, norm):
        return _C_ops.fft_r2c(x, [axis % x.ndim], norm, True, True)
    return NotImplemented
