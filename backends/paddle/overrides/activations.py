"""Paddle's activations. On the CPU their gradients are trusted only for ordinary values."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from paddle import _C_ops, float32

from compat._ops import nn
from compat._ops.aliasing import before_write, write
from compat._ops.random import is_native

from .. import nn as nn_primitives
from . import overrides
from ._fusing import is_fusable, is_on_cpu, largest, least, needs_gradient, values_of

_SOFTMAX_SPREAD = 60  # on the CPU, Paddle floors a score at 64 below the largest


def _activated(kernel: Callable[..., Any], x: Any, inplace: bool, *options: Any) -> Any:
    if inplace:
        return write(x, kernel(before_write(x), *options), fresh=True)
    return kernel(x, *options)


def _is_ordinary(x: Any, above: float = -math.inf) -> bool:
    if not (needs_gradient(x) and is_on_cpu(x)):
        return True
    values = values_of(x)
    return bool(above < least(values) and largest(values) < math.inf)


@overrides(nn.relu)
def relu(x: Any, inplace: bool) -> Any:
    if not is_fusable(x):
        return NotImplemented
    # relu turns NaN into 0 on the CPU, and hardtanh does on CUDA.
    if x.stop_gradient and is_on_cpu(x):
        return _activated(_C_ops.hardtanh, x, inplace, 0.0, math.inf)
    if is_on_cpu(x) and math.isnan(least(values_of(x))):
        return NotImplemented
    return _activated(_C_ops.relu, x, inplace)


@overrides(nn.relu6)
def relu6(x: Any, inplace: bool) -> Any:
    if is_fusable(x) and is_on_cpu(x) and _is_ordinary(x):
        return _activated(_C_ops.relu6, x, inplace)
    return NotImplemented


@overrides(nn.leaky_relu)
def leaky_relu(x: Any, slope: Any, inplace: bool) -> Any:
    if not (is_fusable(x) and x.dtype is float32 and isinstance(slope, float) and 0 < slope <= 1):
        return NotImplemented
    # On the CPU the gradient at 0 is 1, not the slope.
    if needs_gradient(x) and is_on_cpu(x) and not least(np.abs(values_of(x))) > 0:
        return NotImplemented
    return _activated(_C_ops.leaky_relu, x, inplace, slope)


@overrides(nn.elu)
def elu(x: Any, alpha: Any, inplace: bool) -> Any:
    if is_fusable(x) and alpha == 1 and _is_ordinary(x):
        return _activated(_C_ops.elu, x, inplace, 1.0)
    return NotImplemented


@overrides(nn.silu)
def silu(x: Any, inplace: bool) -> Any:
    if is_fusable(x) and _is_ordinary(x, -80):  # the gradient is NaN once exp(-x) overflows
        return _activated(_C_ops.silu, x, inplace)
    return NotImplemented


@overrides(nn.hardsigmoid)
def hardsigmoid(x: Any, inplace: bool) -> Any:
    if not (is_fusable(x) and x.dtype is float32):  # the kernel takes its slope as a float32
        return NotImplemented
    if is_on_cpu(x) and math.isnan(least(values_of(x))):
        return NotImplemented
    return _activated(_C_ops.hardsigmoid, x, inplace, 1 / 6, 0.5)


@overrides(nn.hardswish)
def hardswish(x: Any, inplace: bool) -> Any:
    if is_fusable(x) and _is_ordinary(x):
        return _activated(_C_ops.hardswish, x, inplace)
    return NotImplemented


@overrides(nn.mish)
def mish(x: Any, inplace: bool) -> Any:
    if not (is_fusable(x) and x.dtype is float32):
        return NotImplemented
    if is_on_cpu(x) and not least(values_of(x)) > -math.inf:  # exp(-inf) is not quite 0 there
        return NotImplemented
    return _activated(_C_ops.mish, x, inplace, 20.0)


@overrides(nn.gelu)
def gelu(x: Any, approximate: str) -> Any:
    if is_fusable(x) and approximate in ("none", "tanh"):
        return _C_ops.gelu(x, approximate == "tanh")
    return NotImplemented


@overrides(nn.softplus)
def softplus(x: Any, beta: Any, threshold: Any) -> Any:
    if is_fusable(x) and x.dtype is float32 and beta > 0:
        return _C_ops.softplus(x, float(beta), float(threshold))
    return NotImplemented


def _has_axis(x: Any, dim: Any) -> bool:
    return type(dim) is int and -x.ndim <= dim < x.ndim


def is_narrow(x: Any) -> bool:
    """Whether the scores of a CPU tensor are finite, and so close that none is floored."""
    values = values_of(x)
    return bool(largest(values) - least(values) < _SOFTMAX_SPREAD)


def is_quick_log_softmax(x: Any, dim: int) -> bool:
    """On the CPU the time of Paddle's kernel is quadratic in the classes."""
    shape = x.shape
    return bool(shape[dim] <= 32 or math.prod(shape) * shape[dim] <= 2**19)


@overrides(nn.softmax)
def softmax(x: Any, dim: Any, dtype: Any) -> Any:
    if dtype is not None or not (is_fusable(x) and _has_axis(x, dim)):
        return NotImplemented
    result = _C_ops.softmax(x, dim)
    if not is_on_cpu(x) or is_narrow(x):
        return result
    # The kernel has floored some scores, or dropped a NaN. Its backward pass reads only the result,
    # so that is written again where it lies.
    scores, shares = values_of(x), np.from_dlpack(result.detach())
    if not shares.flags.writeable or result.dtype is not x.dtype:  # an old NumPy, or autocast
        return NotImplemented
    with np.errstate(all="ignore"):
        np.exp(np.subtract(scores, scores.max(dim, keepdims=True), out=shares), out=shares)
        np.divide(shares, shares.sum(dim, keepdims=True), out=shares)
    return result


@overrides(nn.log_softmax)
def log_softmax(x: Any, dim: Any, dtype: Any) -> Any:
    if dtype is not None or not (is_fusable(x) and _has_axis(x, dim)):
        return NotImplemented
    if is_on_cpu(x) and not (is_quick_log_softmax(x, dim) and is_narrow(x)):
        return NotImplemented
    return _C_ops.log_softmax(x, dim)


@overrides(nn.dropout)
def dropout(x: Any, p: Any, training: bool, inplace: bool) -> Any:
    if (
        training
        and not inplace
        and type(p) is float
        and 0 < p < 1
        and is_fusable(x)
        and is_native(x)
    ):
        return nn_primitives.dropout(x, p)
    return NotImplemented
