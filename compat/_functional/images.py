"""Convolution and pooling over (batch, channels, ...), where the batch axis may be left out."""

from __future__ import annotations

import math

from compat._functional import composed
from compat._functional.calling import floating, require_shape
from compat._registry.dispatch import adapter_of
from compat._tensors.calling import constant
from compat._tensors.checks import as_ints, count_of, one_of
from compat._tensors.elementwise import divide, multiply
from compat._tensors.indexing import pad
from compat._tensors.shapes import expand_dims, squeeze
from compat._typing import Shape, ShapeLike, Tensor


def per_axis(name: str, value: ShapeLike, rank: int, least: int) -> Shape:
    sizes = as_ints(value)
    if len(sizes) not in (1, rank) or min(sizes) < least:
        raise ValueError(f"{name} must be 1 or {rank} integers of at least {least}, not {value}")
    return sizes * (rank // len(sizes))


def _batched(function: str, x: Tensor, rank: int) -> Tensor:
    if x.ndim not in (rank + 1, rank + 2) or 0 in x.shape[-rank - 1 :]:
        raise ValueError(
            f"{function} takes ([batch,] channels, and {rank} more axes), all but the batch "
            f"non-empty, not the shape {tuple(x.shape)}"
        )
    return x if x.ndim == rank + 2 else expand_dims(x, 0)


def _output_size(x: Tensor, kernel: Shape, stride: Shape, padding: Shape, dilation: Shape) -> Shape:
    sizes = [
        (x.shape[2 + i] + 2 * padding[i] - dilation[i] * (kernel[i] - 1) - 1) // stride[i] + 1
        for i in range(len(kernel))
    ]
    if min(sizes) < 1:
        raise ValueError(
            f"a kernel of {kernel} does not fit into the padded input {tuple(x.shape)}"
        )
    return tuple(sizes)


def _convolve(
    rank: int,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: ShapeLike,
    padding: ShapeLike | str,
    dilation: ShapeLike,
    groups: int,
) -> Tensor:
    function = f"conv{rank}d"
    adapter, (x, weight, bias) = floating(function, input, weight, bias)
    x, shape = _batched(function, x, rank), tuple(weight.shape)
    if (
        len(shape) != rank + 2
        or 0 in shape
        or groups < 1
        or shape[0] % groups
        or shape[1] * groups != x.shape[1]
    ):
        raise ValueError(
            f"a weight of shape {shape} in {groups} groups does not fit {tuple(x.shape)}"
        )
    require_shape(shape[:1], bias=bias)
    strides, gaps = per_axis("stride", stride, rank, 1), per_axis("dilation", dilation, rank, 1)
    if isinstance(padding, str):
        one_of("padding", padding, ("valid", "same"))
        if padding == "same" and max(strides) > 1:
            raise ValueError("padding='same' needs a stride of 1")
        totals = [gap * (size - 1) * (padding == "same") for gap, size in zip(gaps, shape[2:])]
        if sum([total % 2 for total in totals]):
            x = pad(x, [(0, 0), (0, 0), *[(0, total % 2) for total in totals]])
        padding = [total // 2 for total in totals]
    margins = per_axis("padding", padding, rank, 0)
    size = _output_size(x, shape[2:], strides, margins, gaps)
    if x.shape[0] == 0:
        return constant(x, 0, (0, shape[0], *size))
    if rank == 1:
        x, weight = expand_dims(x, 2), expand_dims(weight, 2)
        strides, margins, gaps = (1, *strides), (0, *margins), (1, *gaps)
    result = adapter.dtypes.widened(
        adapter.nn.conv2d, x, weight, bias, strides, margins, gaps, groups
    )
    return _unbatched(input, squeeze(result, 2) if rank == 1 else result)


def _unbatched(input: Tensor, result: Tensor) -> Tensor:
    return result if result.ndim == input.ndim else squeeze(result, 0)


def conv1d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: ShapeLike = 1,
    padding: ShapeLike | str = 0,
    dilation: ShapeLike = 1,
    groups: int = 1,
) -> Tensor:
    """Correlate with `weight` of shape (out, in / groups, width)."""
    return _convolve(1, input, weight, bias, stride, padding, dilation, groups)


def conv2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: ShapeLike = 1,
    padding: ShapeLike | str = 0,
    dilation: ShapeLike = 1,
    groups: int = 1,
) -> Tensor:
    """Correlate with `weight` of shape (out, in / groups, height, width)."""
    return _convolve(2, input, weight, bias, stride, padding, dilation, groups)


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
