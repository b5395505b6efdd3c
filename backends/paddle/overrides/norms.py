"""Paddle's kernels for normalisation."""

from __future__ import annotations

from math import prod
from typing import Any

from paddle import _C_ops, float32, float64

from compat._grad.higher_order import mode
from compat._ops import nn
from compat._ops.nn import normalization

from ..aliasing import refresh_copies
from ..stand_ins import is_on_xpu
from . import overrides
from ._dtype_sets import HALVES
from ._fusing import (
    SHORT_SUM,
    asked_together,
    filled,
    is_fusable,
    is_on_cpu,
    matches,
    needs_gradient,
    parameter_dtype,
)

_LARGEST_EPS = 1e-3  # Paddle refuses more


def _are_parameters(x: Any, shape: list[int], dtype: Any, *tensors: Any) -> bool:
    return all([tensor is None or matches(tensor, x, shape, dtype) for tensor in tensors])


@overrides(nn.layer_norm)
def layer_norm(x: Any, shape: Any, weight: Any, bias: Any, eps: Any) -> Any:
    if not (is_fusable(x) and x.ndim > 1 and 0 < eps <= _LARGEST_EPS):
        return NotImplemented
    width = x.shape[-1]
    if shape not in ((width,), width, [width]) or not _are_parameters(
        x, [width], parameter_dtype(x), weight, bias
    ):
        return NotImplemented
    if weight is not None and needs_gradient(x) and is_on_cpu(x):
        # The gradient of x is wrong in a pass that does not also ask for the weight's.
        if prod(x.shape) <= SHORT_SUM:
            scaled = _C_ops.multiply(_C_ops.layer_norm(x, None, None, eps, x.ndim - 1), weight)
            return scaled if bias is None else _C_ops.add(scaled, bias)
        # Every pass will ask, if the weight depends on an element of x that is then cut off again.
        corner = _C_ops.slice(_C_ops.reshape(x, [-1]), [0], [0], [1], [1], [])
        weight = _C_ops.slice(_C_ops.concat([weight, corner], 0), [0], [0], [width], [1], [])
    return _C_ops.layer_norm(x, weight, bias, eps, x.ndim - 1)


@overrides(normalization.scaled_channels)
def scaled_channels(x: Any, weight: Any, bias: Any) -> Any:
    if not (is_fusable(x) and x.ndim > 2 and x.dtype not in HALVES) or (weight is bias is None):
        return NotImplemented
    if not _are_parameters(x, x.shape[1:2], x.dtype, weight, bias):
        return NotImplemented
    return _by_channel(x, weight, bias)


def _by_channel(x: Any, weight: Any, bias: Any) -> Any:
    """Several times quicker than broadcasting, whose backward pass is slow on the CPU."""
    weight = filled(x, 1, x.dtype) if weight is None else weight
    bias = filled(x, 0, x.dtype) if bias is None else bias
    if is_on_xpu(x):  # which lacks the kernel
        spread = [-1, *[1] * (x.ndim - 2)]
        scaled = _C_ops.multiply(x, _C_ops.reshape(weight, spread))
        return _C_ops.add(scaled, _C_ops.reshape(bias, spread))
    return _C_ops.affine_channel(x, *asked_together(weight, bias), "NCHW")


@overrides(nn.group_norm)
def group_norm(x: Any, groups: Any, weight: Any, bias: Any, eps: Any) -> Any:
    """Not Paddle's own kernel, whose variance is lost for values far from 0."""
    if not (is_fusable(x) and x.dtype not in HALVES and 0 < eps <= _LARGEST_EPS):
        return NotImplemented
    shape = x.shape
    if len(shape) < 3 or type(groups) is not int or groups < 1 or shape[1] % groups:
        return NotImplemented
    if not _are_parameters(x, shape[1:2], x.dtype, weight, bias):
        return NotImplemented
    rows = _C_ops.layer_norm(_C_ops.reshape(x, [shape[0] * groups, -1]), None, None, eps, 1)
    result = _C_ops.reshape(rows, shape)
    return result if weight is bias is None else _by_channel(result, weight, bias)


@overrides(nn.instance_norm)
def instance_norm(
    x: Any, mean: Any, var: Any, weight: Any, bias: Any, by_input: bool, momentum: float, eps: Any
) -> Any:
    if by_input and mean is var is None and is_fusable(x) and prod(x.shape[2:]) > 1:
        return group_norm(x, x.shape[1], weight, bias, eps)
    return NotImplemented


@overrides(nn.batch_norm)
def batch_norm(
    x: Any, mean: Any, var: Any, weight: Any, bias: Any, training: bool, momentum: float, eps: Any
) -> Any:
    if not (is_fusable(x) and 2 <= x.ndim <= 5 and 0 < eps <= _LARGEST_EPS):
        return NotImplemented
    dtype, shape = float64 if x.dtype is float64 else float32, x.shape
    if (mean is None) != (var is None) or not _are_parameters(
        x, shape[1:2], dtype, mean, var, weight, bias
    ):
        return NotImplemented
    weight = filled(x, 1, dtype) if weight is None else weight
    bias = filled(x, 0, dtype) if bias is None else bias
    if not training:
        # The kernel's gradient would be that of training.
        if mean is None or needs_gradient(x) or needs_gradient(weight) or needs_gradient(bias):
            return NotImplemented
        return _C_ops.batch_norm(x, mean, var, weight, bias, True, 1.0, eps, "NCHW", True, False)[0]
    count = prod(shape) // shape[1]
    if count == 1:
        return NotImplemented
    result, batch_mean, batch_var, _, inverse_deviation, _ = _C_ops.batch_norm(
        *(x, filled(x, 0, dtype), filled(x, 0, dtype), *asked_together(weight, bias)),
        *(False, 0.0, eps, "NCHW", False, False),
    )
    if mean is not None and not mode.recomputing:
        # The kernel's variance is biased on the CPU, and on a device only for some inputs.
        biased = batch_var if is_on_cpu(x) else inverse_deviation.detach() ** -2 - eps
        _move(mean, batch_mean, momentum, 1)
        _move(var, biased, momentum, count / (count - 1))
    return result


def _move(running: Any, statistic: Any, momentum: float, correction: float) -> None:
    step = _C_ops.scale(statistic.detach(), momentum * correction, 0.0, True)
    _C_ops.add_(_C_ops.scale_(running.detach(), 1 - momentum, 0.0, True), step)
    refresh_copies(running)
