"""Pooling."""

from __future__ import annotations

import math

from compat._ops.checks import count_of
from compat._ops.elementwise import divide, multiply
from compat._ops.indexing import pad
from compat._ops.nn import composed
from compat._ops.nn.checks import floating
from compat._ops.nn.conv import (
    _batched,
    _output_size,
    _unbatched,
    per_axis,
)
from compat._ops.promotion import constant
from compat._registry.dispatch import adapter_of
from compat._typing import Shape, ShapeLike, Tensor


class _Pooling:
    """The checked geometry of a pooling call."""

    def __init__(
        self,
        image: Shape,
        kernel: ShapeLike,
        stride: ShapeLike | None,
        padding: ShapeLike,
        dilation: ShapeLike,
        ceil_mode: bool,
    ) -> None:
        self.image = image  # not the tensor, at which Paddle's tracer would split its graph
        self.kernel = per_axis("kernel_size", kernel, 2, 1)
        self.stride = self.kernel if stride is None else per_axis("stride", stride, 2, 1)
        self.padding = per_axis("padding", padding, 2, 0)
        self.dilation = per_axis("dilation", dilation, 2, 1)
        if max([2 * self.padding[i] - self.kernel[i] for i in (0, 1)]) > 0:
            raise ValueError(
                f"padding {self.padding} must be at most half the kernel {self.kernel}"
            )
        self.overhang = [
            (0, 0),
            (0, 0),
            *[(0, self._overhang(i) if ceil_mode else 0) for i in (0, 1)],
        ]
        self.overhangs = bool(self.overhang[2][1] or self.overhang[3][1])

    def _overhang(self, i: int) -> int:
        """Return how far a last, partial window reaches past the padding."""
        size, stride = self.image[i], self.stride[i]
        room = size + 2 * self.padding[i] - self.dilation[i] * (self.kernel[i] - 1) - 1
        start = -(-room // stride) * stride
        return int(start - room) if start < size + self.padding[i] else 0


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
    images = _batched("max_pool2d", floating("max_pool2d", input)[1][0], 2)
    pool = _Pooling(tuple(images.shape[2:]), kernel_size, stride, padding, dilation, ceil_mode)
    x = pad(images, pool.overhang, constant_values=-math.inf) if pool.overhangs else images
    geometry = (pool.kernel, pool.stride, pool.padding, pool.dilation)
    _output_size(x, *geometry)
    if return_indices or x.shape[0] == 0:
        values, indices = composed.max_pool_with_indices(x, *geometry, images.shape[3])
        values = _unbatched(input, values)
        return (values, _unbatched(input, indices)) if return_indices else values
    adapter = adapter_of(x)
    return _unbatched(input, adapter.dtypes.widened(adapter.nn.max_pool2d, x, *geometry))


def avg_pool2d(
    input: Tensor,
    kernel_size: ShapeLike,
    stride: ShapeLike | None = None,
    padding: ShapeLike = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    """Return each window's mean."""
    images = _batched("avg_pool2d", floating("avg_pool2d", input)[1][0], 2)
    pool = _Pooling(tuple(images.shape[2:]), kernel_size, stride, padding, 1, ceil_mode)
    if divisor_override == 0:
        raise ValueError("divisor_override cannot be 0")
    adapter, padded = adapter_of(input), max(pool.padding) > 0

    def average(x: Tensor, margin: int) -> Tensor:
        if padded:
            x = pad(x, [(0, 0), (0, 0), *[(n, n) for n in pool.padding]], constant_values=margin)
        x = pad(x, pool.overhang) if pool.overhangs else x
        size = _output_size(x, pool.kernel, pool.stride, (0, 0), (1, 1))
        if x.shape[0] == 0:
            return constant(x, 0, (*x.shape[:2], *size))
        return adapter.dtypes.widened(adapter.nn.avg_pool2d, x, pool.kernel, pool.stride)

    result = average(images, 0)
    if divisor_override is not None:
        result = multiply(result, count_of(pool.kernel) / divisor_override)
    elif pool.overhangs or (padded and not count_include_pad):
        counted = constant(result, 1, (1, 1, *images.shape[2:]))
        result = divide(result, average(counted, int(count_include_pad)))
    return _unbatched(input, result)
