"""Convolutions over (batch, channels, ...), where the batch axis may be left out."""

from __future__ import annotations

from compat._ops.nn.checks import require_axes
from compat._ops.nn.correlation import Padding, convolve, convolve_transposed
from compat._ops.shapes import permute_dims
from compat._registry.overrides import overridable
from compat._typing import ShapeLike, Tensor


@overridable
def conv1d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: ShapeLike = 1,
    padding: Padding = 0,
    dilation: ShapeLike = 1,
    groups: int = 1,
) -> Tensor:
    """Correlate with `weight` of shape (out, in / groups, width)."""
    return convolve(1, input, weight, bias, stride, padding, dilation, groups)


@overridable
def conv2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: ShapeLike = 1,
    padding: Padding = 0,
    dilation: ShapeLike = 1,
    groups: int = 1,
) -> Tensor:
    """Correlate with `weight` of shape (out, in / groups, height, width).

    >>> compat.nn.functional.conv2d(compat.ones((1, 3, 3)), compat.ones((1, 1, 2, 2))).tolist()
    [[[4.0, 4.0], [4.0, 4.0]]]
    """
    return convolve(2, input, weight, bias, stride, padding, dilation, groups)


@overridable
def conv3d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: ShapeLike = 1,
    padding: Padding = 0,
    dilation: ShapeLike = 1,
    groups: int = 1,
) -> Tensor:
    """Correlate with `weight` of shape (out, in / groups, depth, height, width)."""
    return convolve(3, input, weight, bias, stride, padding, dilation, groups)


@overridable
def conv_transpose1d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: ShapeLike = 1,
    padding: ShapeLike = 0,
    output_padding: ShapeLike = 0,
    groups: int = 1,
    dilation: ShapeLike = 1,
) -> Tensor:
    """Apply the transpose of `conv1d`. `weight` is (in, out / groups, width)."""
    options = (stride, padding, output_padding, groups, dilation)
    return convolve_transposed(1, input, weight, bias, *options)


@overridable
def conv_transpose2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: ShapeLike = 1,
    padding: ShapeLike = 0,
    output_padding: ShapeLike = 0,
    groups: int = 1,
    dilation: ShapeLike = 1,
) -> Tensor:
    """Apply the transpose of `conv2d`. `weight` is (in, out / groups, height, width)."""
    options = (stride, padding, output_padding, groups, dilation)
    return convolve_transposed(2, input, weight, bias, *options)


@overridable
def conv_transpose3d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: ShapeLike = 1,
    padding: ShapeLike = 0,
    output_padding: ShapeLike = 0,
    groups: int = 1,
    dilation: ShapeLike = 1,
) -> Tensor:
    """Apply the transpose of `conv3d`. `weight` is (in, out / groups, depth, height, width)."""
    options = (stride, padding, output_padding, groups, dilation)
    return convolve_transposed(3, input, weight, bias, *options)


@overridable
def conv_tbc(input: Tensor, weight: Tensor, bias: Tensor, pad: int = 0) -> Tensor:
    """Like `conv1d`, for (time, batch, channels) and a `weight` of shape (width, in, out)."""
    require_axes("conv_tbc", input, "(time, batch, channels)", 3)
    result = conv1d(permute_dims(input, (1, 2, 0)), permute_dims(weight, (2, 1, 0)), bias, 1, pad)
    return permute_dims(result, (2, 0, 1))
