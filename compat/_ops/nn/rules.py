"""Layer kernels composed of functions that differentiate to any order."""

from __future__ import annotations

import math

from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.checks import absent
from compat._ops.elementwise import divide, erf, exp, sigmoid, tanh
from compat._ops.nn.composed import scaled_channels, standardized
from compat._ops.selection import where
from compat._typing import Shape, Tensor


def relu(x: Tensor, /) -> Tensor:
    return where(x <= 0, 0, x)


def silu(x: Tensor, /) -> Tensor:
    return x * sigmoid(x)


def gelu(x: Tensor, approximate: str, /) -> Tensor:
    if approximate == "tanh":
        return x * 0.5 * (tanh((x + x * x * x * 0.044715) * math.sqrt(2 / math.pi)) + 1)
    return x * 0.5 * (erf(x * math.sqrt(0.5)) + 1)


def softmax(x: Tensor, axis: int, /) -> Tensor:
    powers = exp(x - reductions.max(detach(x), axis=axis, keepdims=True))
    return divide(powers, reductions.sum(powers, axis=axis, keepdims=True))


def layer_norm(x: Tensor, shape: Shape, weight: Tensor, bias: Tensor, eps: float, /) -> Tensor:
    x = standardized(x, tuple(range(-len(shape), 0)), eps)
    x = x if absent(weight) else x * weight
    return x if absent(bias) else x + bias


def batch_norm(
    x: Tensor, weight: Tensor, bias: Tensor, eps: float, /
) -> tuple[Tensor, Tensor, Tensor]:
    axes = (0, *range(2, x.ndim))
    figures = (
        reductions.mean(detach(x), axis=axes),
        reductions.var(detach(x), axis=axes, correction=1),
    )
    return scaled_channels(standardized(x, axes, eps), weight, bias), *figures
