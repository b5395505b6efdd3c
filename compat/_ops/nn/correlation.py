"""Convolutions of any rank, plain and transposed, from the adapter's 2-d one."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, TypeAlias

from compat._dtypes import COMPLEX, FLOAT
from compat._grad.higher_order import mode
from compat._ops import reductions
from compat._ops.checks import UNKNOWN, one_of
from compat._ops.complex_parts import imag, real
from compat._ops.derivatives import as_linear
from compat._ops.elementwise import add, multiply
from compat._ops.indexing import take
from compat._ops.nn.checks import (
    alike,
    batched,
    image_size,
    misfit,
    per_axis,
    require_shape,
    unbatched,
)
from compat._ops.nn.layers import with_bias
from compat._ops.nn.padding import pad
from compat._ops.nn.windows import along, sliding_taps, window_counts
from compat._ops.promotion import Domain, category_of
from compat._ops.shapes import (
    broadcast_to,
    expand_dims,
    flip,
    moveaxis,
    reshape,
    squeeze,
)
from compat._registry.dispatch import adapter_of
from compat._registry.overrides import overridable
from compat._typing import Shape, ShapeLike, Tensor

Padding: TypeAlias = ShapeLike | Literal["valid", "same"] | str
_INEXACT = Domain("floating", (FLOAT, COMPLEX))


def _conv2d(
    x: Tensor, weight: Tensor, stride: Shape, padding: Shape, dilation: Shape, groups: int
) -> Tensor:
    adapter = adapter_of(x)
    kernel = as_linear(adapter.nn.conv2d, 2) if mode.on else adapter.nn.conv2d
    return adapter.dtypes.widened(kernel, x, weight, None, stride, padding, dilation, groups)


@overridable
def correlate(
    x: Tensor, weight: Tensor, stride: Shape, padding: Shape, dilation: Shape, groups: int
) -> Tensor:
    """The checked core of a convolution: real tensors of one dtype, and a batch with members."""
    if x.ndim == 4:
        return _conv2d(x, weight, stride, padding, dilation, groups)
    if x.ndim == 3:
        x, weight = expand_dims(x, 2), expand_dims(weight, 2)
        return squeeze(correlate(x, weight, (1, *stride), (0, *padding), (1, *dilation), groups), 2)
    # The depth of the result joins the batch, and the depth of the kernel joins the channels.
    size, kernel = image_size(x, 3), tuple(weight.shape[2:])
    depth = window_counts(size, kernel, stride, padding, dilation)[0]
    taps = sliding_taps(x, depth, kernel[0], stride[0], dilation[0])
    slabs = take(pad(x, (0, 0, 0, 0, padding[0], padding[0])), taps, axis=2)
    images = reshape(moveaxis(slabs, 2, 1), (-1, x.shape[1] * kernel[0], *size[1:]))
    filters = reshape(weight, (weight.shape[0], -1, *kernel[1:]))
    result = correlate(images, filters, stride[1:], padding[1:], dilation[1:], groups)
    return moveaxis(reshape(result, (-1, depth, *result.shape[1:])), 1, 2)


@overridable
def correlate_transposed(
    x: Tensor,
    weight: Tensor,
    stride: Shape,
    padding: Shape,
    output_padding: Shape,
    dilation: Shape,
    groups: int,
) -> Tensor:
    """Like `correlate`: spreads `x` out by the stride, and correlates with the reversed kernel."""
    rank, kernel = x.ndim - 2, weight.shape[2:]
    margins: list[int] = []
    for i, size in enumerate(image_size(x, rank)):
        if stride[i] > 1:
            spread = pad(expand_dims(x, i + 3), [0, 0] * (rank - 1 - i) + [0, stride[i] - 1])
            x = reshape(spread, (*x.shape[: i + 2], size * stride[i], *x.shape[i + 3 :]))
        margin = dilation[i] * (kernel[i] - 1) - padding[i]
        margins = [margin, margin + output_padding[i] - stride[i] + 1, *margins]
    # Cropping comes second, since it may take more than the input has.
    x = pad(pad(x, [max(n, 0) for n in margins]), [min(n, 0) for n in margins])
    by_group = moveaxis(reshape(weight, (groups, -1, *weight.shape[1:])), 1, 2)
    filters = reshape(by_group, (groups * weight.shape[1], -1, *kernel))
    for axis in range(2, rank + 2):
        filters = flip(filters, axis=axis)
    return correlate(x, filters, (1,) * rank, (0,) * rank, dilation, groups)


def _applied(
    core: Callable[[Tensor, Tensor], Tensor],
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    shape: Shape,
) -> Tensor:
    """Return `core(x, weight) + bias`, of `shape` for each sample, also where `core` cannot."""
    if x.shape[0] == 0:
        # Made of both operands, so that each gets its gradient of zeros.
        nothing = multiply(reductions.sum(x), reductions.sum(weight))
        result = broadcast_to(nothing, (0, *shape))
    elif category_of(x) == COMPLEX:
        (a, b), (c, d) = (real(x), imag(x)), (real(weight), imag(weight))
        result = add(core(a, c) - core(b, d), multiply(core(a, d) + core(b, c), 1j))
    else:
        result = core(x, weight)
    return with_bias(result, None if bias is None else along(bias, 1, result.ndim))


def _require_fit(x: Tensor, weight: Tensor, groups: int, transposed: bool) -> None:
    shape = tuple(weight.shape)
    if (
        len(shape) != x.ndim
        or 0 in shape
        or groups < 1
        or shape[0] % groups
        or (shape[0] if transposed else shape[1] * groups) != x.shape[1]
    ):
        raise misfit(
            f"a weight of shape {shape} in {groups} groups does not fit {tuple(x.shape)}", x, weight
        )


def convolve(
    rank: int,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: ShapeLike,
    padding: Padding,
    dilation: ShapeLike,
    groups: int,
) -> Tensor:
    function = f"conv{rank}d"
    x, weight, bias = alike(function, input, weight, bias, domain=_INEXACT)
    x, kernel = batched(function, x, rank), tuple(weight.shape[2:])
    _require_fit(x, weight, groups, transposed=False)
    require_shape(weight.shape[:1], bias=bias)
    strides, spacing = per_axis("stride", stride, rank, 1), per_axis("dilation", dilation, rank, 1)
    if isinstance(padding, str):
        one_of("padding", padding, ("valid", "same"))
        if padding == "same" and max(strides) > 1:
            raise ValueError("padding='same' needs a stride of 1")
        totals = [spacing[i] * (kernel[i] - 1) * (padding == "same") for i in range(rank)]
        if sum([total % 2 for total in totals]):
            x = pad(x, [n for total in totals[::-1] for n in (0, total % 2)])
        padding = [total // 2 for total in totals]
    margins, size = per_axis("padding", padding, rank, 0), tuple(x.shape[2:])
    if UNKNOWN not in size:
        size = window_counts(size, kernel, strides, margins, spacing)

    def core(x: Tensor, weight: Tensor) -> Tensor:
        return correlate(x, weight, strides, margins, spacing, groups)

    return unbatched(input, _applied(core, x, weight, bias, (weight.shape[0], *size)))


def convolve_transposed(
    rank: int,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: ShapeLike,
    padding: ShapeLike,
    output_padding: ShapeLike,
    groups: int,
    dilation: ShapeLike,
) -> Tensor:
    function = f"conv_transpose{rank}d"
    x, weight, bias = alike(function, input, weight, bias, domain=_INEXACT)
    x = batched(function, x, rank)
    _require_fit(x, weight, groups, transposed=True)
    require_shape((weight.shape[1] * groups,), bias=bias)
    strides, spacing = per_axis("stride", stride, rank, 1), per_axis("dilation", dilation, rank, 1)
    margins = per_axis("padding", padding, rank, 0)
    extra = per_axis("output_padding", output_padding, rank, 0)
    if [i for i in range(rank) if extra[i] >= max(strides[i], spacing[i])]:
        raise ValueError(f"output_padding {extra} must be less than the stride or the dilation")
    size = [
        (n - 1) * strides[i]
        + spacing[i] * (weight.shape[i + 2] - 1)
        + 1
        + extra[i]
        - 2 * margins[i]
        for i, n in enumerate(image_size(x, rank))
    ]
    if min(size) < 1:
        raise ValueError(f"a padding of {margins} leaves nothing of the input {tuple(x.shape)}")

    def core(x: Tensor, weight: Tensor) -> Tensor:
        return correlate_transposed(x, weight, strides, margins, extra, spacing, groups)

    return unbatched(input, _applied(core, x, weight, bias, (weight.shape[1] * groups, *size)))
