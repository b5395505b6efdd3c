"""Convolution and pooling over (batch, channels, ...), where the batch axis may be left out."""

from __future__ import annotations

from compat._ops.checks import as_ints, one_of
from compat._ops.indexing import pad
from compat._ops.nn.checks import floating, require_shape
from compat._ops.promotion import constant
from compat._ops.shapes import expand_dims, squeeze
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
