"""Pooling with windows of one size, over ([batch,] channels, ...)."""

from __future__ import annotations

import math

from compat._ops.arithmetic import pow
from compat._ops.checks import count_of
from compat._ops.elementwise import abs, multiply, sign
from compat._ops.nn.activations import relu
from compat._ops.nn.checks import (
    alike,
    batched,
    image_size,
    per_axis,
    rounded,
    unbatched,
    widened,
)
from compat._ops.nn.pools import average_pool, geometry_of, max_pool, sliding_maxima
from compat._ops.promotion import REAL
from compat._registry.overrides import overridable
from compat._typing import ShapeLike, Tensor


def _max_pool(
    rank: int,
    input: Tensor,
    kernel_size: ShapeLike,
    stride: ShapeLike | None,
    padding: ShapeLike,
    dilation: ShapeLike,
    ceil_mode: bool,
    return_indices: bool,
) -> Tensor | tuple[Tensor, Tensor]:
    function = f"max_pool{rank}d"
    x = batched(function, alike(function, input, domain=REAL)[0], rank)
    pool = geometry_of(image_size(x, rank), kernel_size, stride, padding, dilation, ceil_mode)
    if not return_indices:
        return unbatched(input, max_pool(x, pool))
    values, indices = sliding_maxima(x, pool)
    return unbatched(input, values), unbatched(input, indices)


def _avg_pool(
    rank: int,
    input: Tensor,
    kernel_size: ShapeLike,
    stride: ShapeLike | None,
    padding: ShapeLike,
    ceil_mode: bool,
    count_include_pad: bool,
    divisor: int | None,
) -> Tensor:
    function = f"avg_pool{rank}d"
    x = batched(function, alike(function, input)[0], rank)
    pool = geometry_of(image_size(x, rank), kernel_size, stride, padding, 1, ceil_mode)
    if divisor == 0:
        raise ValueError("divisor_override cannot be 0")
    return unbatched(input, average_pool(x, pool, bool(count_include_pad), divisor))


def _lp_pool(
    rank: int,
    input: Tensor,
    order: float,
    kernel_size: ShapeLike,
    stride: ShapeLike | None,
    ceil_mode: bool,
) -> Tensor:
    if order == 0:
        raise ValueError("norm_type cannot be 0")
    dtype, (x,) = widened(f"lp_pool{rank}d", input)
    if math.isinf(order):
        largest: Tensor = _max_pool(
            rank, abs(x) * math.copysign(1, order), kernel_size, stride, 0, 1, ceil_mode, False
        )
        return rounded(multiply(largest, math.copysign(1, order)), dtype)
    means = _avg_pool(rank, pow(x, order), kernel_size, stride, 0, ceil_mode, True, None)
    # The gradient of the root is infinite at 0, and relu keeps that from the input.
    sums = multiply(
        sign(means) * relu(abs(means)), count_of(per_axis("kernel_size", kernel_size, rank, 1))
    )
    return rounded(pow(sums, 1 / order), dtype)


@overridable
def max_pool1d(
    input: Tensor,
    kernel_size: ShapeLike,
    stride: ShapeLike | None = None,
    padding: ShapeLike = 0,
    dilation: ShapeLike = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Tensor:
    """Return each window's largest value, and with `return_indices` its flat position too."""
    return _max_pool(1, input, kernel_size, stride, padding, dilation, ceil_mode, return_indices)


@overridable
def max_pool2d(
    input: Tensor,
    kernel_size: ShapeLike,
    stride: ShapeLike | None = None,
    padding: ShapeLike = 0,
    dilation: ShapeLike = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Tensor:
    """Return each window's largest value, and with `return_indices` its flat position too."""
    return _max_pool(2, input, kernel_size, stride, padding, dilation, ceil_mode, return_indices)


@overridable
def max_pool3d(
    input: Tensor,
    kernel_size: ShapeLike,
    stride: ShapeLike | None = None,
    padding: ShapeLike = 0,
    dilation: ShapeLike = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Tensor:
    """Return each window's largest value, and with `return_indices` its flat position too."""
    return _max_pool(3, input, kernel_size, stride, padding, dilation, ceil_mode, return_indices)


@overridable
def avg_pool1d(
    input: Tensor,
    kernel_size: ShapeLike,
    stride: ShapeLike | None = None,
    padding: ShapeLike = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Tensor:
    """Return each window's mean."""
    return _avg_pool(1, input, kernel_size, stride, padding, ceil_mode, count_include_pad, None)


@overridable
def avg_pool2d(
    input: Tensor,
    kernel_size: ShapeLike,
    stride: ShapeLike | None = None,
    padding: ShapeLike = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    """Return each window's mean, or its sum over `divisor_override`."""
    options = (ceil_mode, count_include_pad, divisor_override)
    return _avg_pool(2, input, kernel_size, stride, padding, *options)


@overridable
def avg_pool3d(
    input: Tensor,
    kernel_size: ShapeLike,
    stride: ShapeLike | None = None,
    padding: ShapeLike = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    """Return each window's mean, or its sum over `divisor_override`."""
    options = (ceil_mode, count_include_pad, divisor_override)
    return _avg_pool(3, input, kernel_size, stride, padding, *options)


@overridable
def lp_pool1d(
    input: Tensor,
    norm_type: float,
    kernel_size: ShapeLike,
    stride: ShapeLike | None = None,
    ceil_mode: bool = False,
) -> Tensor:
    """Return `sum(window ** norm_type) ** (1 / norm_type)` for each window."""
    return _lp_pool(1, input, norm_type, kernel_size, stride, ceil_mode)


@overridable
def lp_pool2d(
    input: Tensor,
    norm_type: float,
    kernel_size: ShapeLike,
    stride: ShapeLike | None = None,
    ceil_mode: bool = False,
) -> Tensor:
    """Return `sum(window ** norm_type) ** (1 / norm_type)` for each window."""
    return _lp_pool(2, input, norm_type, kernel_size, stride, ceil_mode)


@overridable
def lp_pool3d(
    input: Tensor,
    norm_type: float,
    kernel_size: ShapeLike,
    stride: ShapeLike | None = None,
    ceil_mode: bool = False,
) -> Tensor:
    """Return `sum(window ** norm_type) ** (1 / norm_type)` for each window."""
    return _lp_pool(3, input, norm_type, kernel_size, stride, ceil_mode)
