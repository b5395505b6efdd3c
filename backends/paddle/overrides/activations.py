"""Paddle's activations. On the CPU their gradients are trusted only for ordinary values."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from paddle import _C_ops, float32, float64

from compat._ops import nn
from compat._ops.aliasing import before_write, write
from compat._ops.nn.activations import SELU_ALPHA, SELU_SCALE
from compat._ops.random import is_native
from compat._ops.reductions import argmax

from .. import nn as nn_primitives
from ..dtypes import HAS_CUDA
from ..stand_ins import HAS_XPU, is_on_xpu
from . import overrides
from ._fusing import (
    has_every_kernel,
    is_finite,
    is_fusable,
    is_on_cpu,
    largest,
    least,
    matches,
    needs_gradient,
    values_of,
)

_SOFTMAX_SPREAD = 60  # on the CPU, Paddle floors a score at 64 below the largest
_SMALL_POWER = -3.0  # below this, log(1 + exp(x)) loses digits
_NUMBERS = (float, int)


def _activated(kernel: Callable[..., Any], x: Any, inplace: bool, *options: Any) -> Any:
    if inplace:
        return write(x, kernel(before_write(x), *options), fresh=True)
    return kernel(x, *options)


def _is_ordinary(x: Any, above: float = -math.inf, below: float = math.inf) -> bool:
    if not (needs_gradient(x) and is_on_cpu(x)):
        return True
    values = values_of(x)
    return bool(above < least(values) and largest(values) < below)


def _is_positive_option(x: Any, number: Any) -> bool:
    """Whether `number` is positive, and exact enough for `x` as the float32 that a kernel takes."""
    if type(number) not in _NUMBERS or not 1e-30 < number < 1e30:
        return False
    return x.dtype is not float64 or float(np.float32(number)) == number


def _memory_of(result: Any, x: Any) -> Any:
    """Return the CPU result of a kernel as an array to write to, if NumPy and autocast allow."""
    memory = np.from_dlpack(result.detach()) if result.dtype is x.dtype else None
    return memory if memory is not None and memory.flags.writeable else None


def _gated(y: Any, low: float, high: float) -> Any:
    """Return `y`, with no gradient where it is at a bound, even if the one that comes is infinite.

    The CPU's activations multiply by a mask, which makes the gradient of `sqrt(relu(x))` NaN.
    That of `clip` selects. It reads only its input, so its result can be given the memory of `y`.
    """
    gate = _C_ops.clip(y, *_just_inside(low, high, y.dtype is float32))
    y._share_underline_tensor_to(gate)
    return gate


@lru_cache(maxsize=64)
def _just_inside(low: float, high: float, is_single: bool) -> tuple[float, float]:
    ends = np.array([low, high], "float32" if is_single else "float64")
    first, last = np.where(np.isinf(ends), ends, np.nextafter(ends, ends[::-1])).tolist()
    return first, last


def _gated_relu(x: Any) -> Any:
    return _gated(_C_ops.relu(x), 0.0, math.inf)


def _limited(x: Any, low: float, high: float) -> Any:
    y = _C_ops.hardtanh(x, low, high)
    return y if y.stop_gradient else _gated(y, low, high)


def _keeping_nan(x: Any, kernel: Callable[..., Any], *options: float) -> Any:
    """CUDA's activations with two kinks turn NaN into a bound."""
    return _C_ops.where(_C_ops.isnan(x), x, kernel(x, *options))


@overrides(nn.relu)
def relu(x: Any, inplace: bool) -> Any:
    if not is_fusable(x):
        return NotImplemented
    if not is_on_cpu(x):
        return _activated(_C_ops.relu, x, inplace)
    # On the CPU relu turns NaN into 0, and hardtanh has no second derivative.
    if not needs_gradient(x):
        return _activated(_C_ops.hardtanh, x, inplace, 0.0, math.inf)
    return _activated(_gated_relu, x, inplace) if is_finite(x) else NotImplemented


@overrides(nn.relu6)
def relu6(x: Any, inplace: bool) -> Any:
    if not is_fusable(x):
        return NotImplemented
    if is_on_cpu(x):
        return _activated(_limited, x, inplace, 0.0, 6.0)
    return _activated(_keeping_nan, x, inplace, _C_ops.relu6)


@overrides(nn.hardtanh)
def hardtanh(x: Any, low: Any, high: Any, inplace: bool) -> Any:
    if not (is_fusable(x) and x.dtype is float32 and is_on_cpu(x)):
        return NotImplemented
    if type(low) in _NUMBERS and type(high) in _NUMBERS and -1e30 < low < high - 1e-3 < 1e3:
        return _activated(_limited, x, inplace, float(low), float(high))
    return NotImplemented


@overrides(nn.hardsigmoid)
def hardsigmoid(x: Any, inplace: bool) -> Any:
    if not is_fusable(x) or x.dtype is float64:  # the kernel takes its slope as a float32
        return NotImplemented
    if is_on_cpu(x):
        return _activated(_C_ops.hardsigmoid, x, inplace, 1 / 6, 0.5)
    return _activated(_keeping_nan, x, inplace, _C_ops.hardsigmoid, 1 / 6, 0.5)


@overrides(nn.hardswish)
def hardswish(x: Any, inplace: bool) -> Any:
    if is_fusable(x) and _is_ordinary(x):
        return _activated(_C_ops.hardswish, x, inplace)
    return NotImplemented


@overrides(nn.leaky_relu)
def leaky_relu(x: Any, slope: Any, inplace: bool) -> Any:
    if not (is_fusable(x) and isinstance(slope, float) and 0 < slope <= 1):
        return NotImplemented
    # On the CPU the gradient at 0 is 1, not the slope.
    if needs_gradient(x) and is_on_cpu(x) and not least(np.abs(values_of(x))) > 0:
        return NotImplemented
    return _activated(_C_ops.leaky_relu, x, inplace, slope)


@overrides(nn.prelu)
def prelu(x: Any, weight: Any) -> Any:
    """The kernel has no second derivative, and with its first is no quicker than the formula."""
    if not has_every_kernel(x) or x.ndim < 2:
        return NotImplemented
    is_shared = matches(weight, x, [1])
    if not (is_shared or matches(weight, x, x.shape[1:2])):
        return NotImplemented
    if needs_gradient(x) or needs_gradient(weight):
        return NotImplemented
    return _C_ops.prelu(x, weight, "NCHW", "all" if is_shared else "channel")


@overrides(nn.elu)
def elu(x: Any, alpha: Any, inplace: bool) -> Any:
    if is_fusable(x) and _is_positive_option(x, alpha) and _is_ordinary(x) and not is_on_xpu(x):
        return _activated(_C_ops.elu, x, inplace, float(alpha))
    return NotImplemented


@overrides(nn.celu)
def celu(x: Any, alpha: Any, inplace: bool) -> Any:
    if not (has_every_kernel(x) and _is_positive_option(x, alpha)):
        return NotImplemented
    if alpha == 1:
        return elu(x, alpha, inplace)
    # The gradient is NaN once exp(x / alpha) overflows.
    if needs_gradient(x) and not (is_on_cpu(x) and _is_ordinary(x, below=80 * alpha)):
        return NotImplemented
    return _activated(_C_ops.celu, x, inplace, float(alpha))


def _scaled_elu(x: Any) -> Any:
    """Quicker than Paddle's selu, and with a second derivative."""
    return _C_ops.scale(_C_ops.elu(x, SELU_ALPHA), SELU_SCALE, 0.0, True)


@overrides(nn.selu)
def selu(x: Any, inplace: bool) -> Any:
    if is_fusable(x) and x.dtype is float32 and _is_ordinary(x) and not is_on_xpu(x):
        return _activated(_scaled_elu, x, inplace)
    return NotImplemented


@overrides(nn.silu)
def silu(x: Any, inplace: bool) -> Any:
    if is_fusable(x) and _is_ordinary(x, -80):  # the gradient is NaN once exp(-x) overflows
        return _activated(_C_ops.silu, x, inplace)
    return NotImplemented


@overrides(nn.mish)
def mish(x: Any, inplace: bool) -> Any:
    if is_fusable(x) and x.dtype is not float64 and not is_on_xpu(x):
        return _activated(_C_ops.mish, x, inplace, 20.0)
    return NotImplemented


@overrides(nn.gelu)
def gelu(x: Any, approximate: str) -> Any:
    if is_fusable(x) and approximate in ("none", "tanh"):
        return _C_ops.gelu(x, approximate == "tanh")
    return NotImplemented


def _softplus(x: Any, beta: float, threshold: float) -> Any:
    """The kernel takes `log(1 + exp(x))`, which is 0 from -17 down. So small results are mended."""
    if not is_on_cpu(x):
        return NotImplemented if HAS_CUDA or HAS_XPU else _C_ops.softplus(x, beta, threshold)
    result, values = _C_ops.softplus(x, beta, threshold), values_of(x)
    if (least if beta > 0 else largest)(values) * beta > _SMALL_POWER:
        return result
    memory = _memory_of(result, x)  # which the backward pass does not read
    if memory is None:
        return NotImplemented
    with np.errstate(all="ignore"):
        powers = np.ravel(values * beta)
        small = np.flatnonzero(powers < _SMALL_POWER)
        memory.put(small, np.log1p(np.exp(powers[small])) / beta)
    return result


@overrides(nn.softplus)
def softplus(x: Any, beta: Any, threshold: Any) -> Any:
    if is_fusable(x) and x.dtype is float32 and beta > 0 and threshold >= 0:
        return _softplus(x, float(beta), float(threshold))
    return NotImplemented


@overrides(nn.logsigmoid)
def logsigmoid(x: Any) -> Any:
    if is_fusable(x) and x.dtype is float32 and is_on_cpu(x):
        return _softplus(x, -1.0, 20.0)
    return NotImplemented


@overrides(nn.softsign)
def softsign(x: Any) -> Any:
    # The gradient at an infinity would be 0, not NaN.
    if has_every_kernel(x) and (not needs_gradient(x) or (is_on_cpu(x) and is_finite(x))):
        return _C_ops.softsign(x)
    return NotImplemented


@overrides(nn.tanhshrink)
def tanhshrink(x: Any) -> Any:
    """The formula is nearly as quick, and has a second derivative."""
    if has_every_kernel(x) and not needs_gradient(x):
        return _C_ops.tanh_shrink(x)
    return NotImplemented


@overrides(nn.softshrink)
def softshrink(x: Any, bound: Any) -> Any:
    """Paddle's own kernel turns an infinity into NaN."""
    if is_fusable(x) and _is_positive_option(x, bound) and not needs_gradient(x):
        return _C_ops.subtract(x, _C_ops.clip(x, -float(bound), float(bound)))
    return NotImplemented


@overrides(nn.glu)
def glu(x: Any, dim: Any) -> Any:
    if not (has_every_kernel(x) and _has_axis(x, dim)) or x.shape[dim] % 2:
        return NotImplemented
    values, gates = _C_ops.split_with_num(x, 2, dim % x.ndim)
    return _C_ops.multiply(values, nn.sigmoid(gates))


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
    scores, shares = values_of(x), _memory_of(result, x)
    if shares is None:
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


@overrides(nn.gumbel_softmax)
def gumbel_softmax(x: Any, tau: Any, hard: bool, eps: float, dim: Any) -> Any:
    """Not Paddle's own kernel, which gives a masked class a share."""
    if not (has_every_kernel(x) and _has_axis(x, dim) and _is_positive_option(x, tau)):
        return NotImplemented
    if not is_native(x) or (hard and dim % x.ndim != x.ndim - 1):
        return NotImplemented
    drawn = _C_ops.uniform(x.shape, x.dtype, 0.0, 1.0, 0, x.place)
    inside = _C_ops.clip(drawn, 1e-30, 1 - (2**-24 if x.dtype is float32 else 2**-53))
    noise = _C_ops.log(_C_ops.scale(_C_ops.log(inside), -1.0, 0.0, True))
    soft = nn.softmax(_C_ops.scale(_C_ops.subtract(x, noise), 1 / tau, 0.0, True), dim)
    if not hard:
        return soft
    chosen = _C_ops.one_hot(argmax(soft.detach(), axis=-1), x.shape[-1])
    return _C_ops.add(_C_ops.subtract(_C_ops.cast(chosen, soft.dtype), soft.detach()), soft)
