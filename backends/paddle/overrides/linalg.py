"""Linear algebra that goes straight to Paddle."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import paddle
from paddle import Tensor, _C_ops

from compat._grad.higher_order import mode
from compat._ops.checks import REFUSALS
from compat._ops.linalg import (
    basics,
    decompositions,
    determinants,
    eigen,
    norms,
    singular,
    solving,
    triangular,
)

from ..dtypes import is_on_host, is_surely_finite, require_one_device
from ..tracing import is_tracing
from . import overrides
from ._dtype_sets import FLOATS, DTypes
from ._fusing import least, values_of
from .reductions import euclidean_norm

_NARROW = DTypes(paddle.float32)
_CROSSED = DTypes(paddle.float32, paddle.int64, paddle.float64)


def _is_plain(x: Any, dtypes: DTypes = FLOATS) -> bool:
    return isinstance(x, Tensor) and not is_tracing() and x.dtype in dtypes and 0 not in x.shape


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
    if not _is_square(x1) or not _is_plain(x2) or x2.dtype is not x1.dtype:
        return NotImplemented
    if x1.stop_gradient and x2.stop_gradient and list(x1.shape[:-1]) == list(x2.shape[:-1]):
        require_one_device(x1, x2)
        return _tried(_C_ops.solve, x1, x2)
    return NotImplemented


@overrides(solving.matrix_power)
def matrix_power(x: Any, n: Any) -> Any:
    if type(n) is int and 0 <= n < 2**31 and _is_square(x) and x.stop_gradient and is_on_host(x):
        return _C_ops.matrix_power(x, n)
    return NotImplemented


@overrides(triangular.cholesky)
def cholesky(x: Any, upper: Any) -> Any:
    if _is_square(x) and x.stop_gradient and not upper and is_on_host(x):
        lower = _tried(_C_ops.cholesky, x, False)
        if lower is not NotImplemented and not math.isnan(least(values_of(lower))):
            return lower
    return NotImplemented


@overrides(determinants.det)
def det(x: Any) -> Any:
    return _C_ops.det(x) if _is_square(x) and x.stop_gradient else NotImplemented


@overrides(decompositions.qr)
def qr(x: Any, mode: Any) -> Any:
    # The CPU's kernel squares the entries. Those of float32 fit float64 without being scaled.
    is_narrow = _is_plain(x, _NARROW) and x.ndim > 1 and mode in ("reduced", "complete")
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
    if (
        _is_plain(x1, _CROSSED)
        and _is_plain(x2, _CROSSED)
        and x2.dtype is x1.dtype
        and type(axis) is int
    ):
        shape, ndim = x1.shape, x1.ndim
        is_constant = x1.stop_gradient and x2.stop_gradient
        if not is_on_host(x1):  # an XPU has no such kernel
            return NotImplemented
        if is_constant and x2.shape == shape and -ndim <= axis < ndim and shape[axis] == 3:
            require_one_device(x1, x2)
            return _tried(_C_ops.cross, x1, x2, axis % ndim)
    return NotImplemented
