"""Paddle's convolutions."""

from __future__ import annotations

from typing import Any

from paddle import Tensor, _C_ops

from compat._ops import nn
from compat._ops.nn import correlation
from compat._ops.nn.layers import with_bias

from . import overrides
from ._fusing import is_fusable, is_on_cpu, matches, parameter_dtype, per_axis


@overrides(nn.conv2d)
def conv2d(
    x: Any, weight: Any, bias: Any, stride: Any, padding: Any, dilation: Any, groups: int
) -> Any:
    """The usual case. The rest reaches the same kernel, or a depthwise one, after the checks."""
    if not (is_fusable(x) and isinstance(weight, Tensor) and type(groups) is int):
        return NotImplemented
    if groups != 1 and not is_on_cpu(x):
        return NotImplemented
    shape, kernel, dtype = x.shape, weight.shape, parameter_dtype(x)
    steps, spacing = per_axis(stride, 2, 1), per_axis(dilation, 2, 1)
    margins = per_axis(padding, 2, 0)
    if not (steps and margins and spacing and len(shape) == len(kernel) == 4 and min(kernel)):
        return NotImplemented
    if (
        shape[1] != kernel[1] * groups
        or kernel[0] % groups
        or not matches(weight, x, kernel, dtype)
    ):
        return NotImplemented
    if bias is not None and not matches(bias, x, kernel[:1], dtype):
        return NotImplemented
    for i in (0, 1):
        if shape[i + 2] + 2 * margins[i] <= spacing[i] * (kernel[i + 2] - 1):
            return NotImplemented
    result = _C_ops.conv2d(x, weight, steps, margins, "EXPLICIT", spacing, groups, "NCHW")
    return result if bias is None else with_bias(result, _C_ops.reshape(bias, [-1, 1, 1]))


@overrides(correlation.correlate)
def correlate(x: Any, weight: Any, stride: Any, padding: Any, dilation: Any, groups: int) -> Any:
    if not is_fusable(x) or x.ndim != 5:
        return NotImplemented
    return _C_ops.conv3d(x, weight, stride, padding, "EXPLICIT", groups, dilation, "NCDHW")


@overrides(correlation.correlate_transposed)
def correlate_transposed(
    x: Any, weight: Any, stride: Any, padding: Any, extra: Any, dilation: Any, groups: int
) -> Any:
    if not is_fusable(x) or [i for i in range(len(extra)) if extra[i] >= stride[i]]:
        return NotImplemented
    if x.ndim == 3:
        geometry = (1, *stride), (0, *padding), (0, *extra), (1, *dilation)
        return correlate_transposed(x.unsqueeze(2), weight.unsqueeze(2), *geometry, groups).squeeze(
            2
        )
    kernel = _C_ops.conv2d_transpose if x.ndim == 4 else _C_ops.conv3d_transpose
    return kernel(x, weight, stride, padding, extra, [], "EXPLICIT", groups, dilation, "NCHW")
