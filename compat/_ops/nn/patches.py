"""Rearranging images: into patches and back, and between channels and space."""

from __future__ import annotations

from operator import index

from compat._ops.checks import count_of, known, merged
from compat._ops.copying import positive
from compat._ops.indexing import index_add, take
from compat._ops.nn.checks import batched, image_size, per_axis, require_axes
from compat._ops.nn.padding import pad
from compat._ops.nn.windows import flat_taps, sliding_taps, window_counts
from compat._ops.promotion import constant
from compat._ops.shapes import matrix_transpose, permute_dims, reshape
from compat._registry.dispatch import require_tensor
from compat._registry.overrides import overridable
from compat._typing import Shape, ShapeLike, Tensor


def _patch_sources(
    x: Tensor,
    size: Shape,
    kernel_size: ShapeLike,
    dilation: ShapeLike,
    padding: ShapeLike,
    stride: ShapeLike,
) -> tuple[Tensor, Shape, Shape]:
    """Return (element, patch) positions in the flat padded image, its size, and the padding."""
    kernel, steps = per_axis("kernel_size", kernel_size, 2, 1), per_axis("stride", stride, 2, 1)
    spacing, margins = per_axis("dilation", dilation, 2, 1), per_axis("padding", padding, 2, 0)
    counts = window_counts(size, kernel, steps, margins, spacing)
    padded = (size[0] + 2 * margins[0], size[1] + 2 * margins[1])
    taps = [sliding_taps(x, counts[i], kernel[i], steps[i], spacing[i]) for i in (0, 1)]
    widths = (margins[1], margins[1], margins[0], margins[0])
    return matrix_transpose(flat_taps(taps, padded)), padded, widths


@overridable
def unfold(
    input: Tensor,
    kernel_size: ShapeLike,
    dilation: ShapeLike = 1,
    padding: ShapeLike = 0,
    stride: ShapeLike = 1,
) -> Tensor:
    """Return the patches of images as columns: ([batch,] channels * kernel elements, patches)."""
    require_tensor(input)
    size = image_size(batched("unfold", input, 2), 2)
    sources, padded, widths = _patch_sources(input, size, kernel_size, dilation, padding, stride)
    flat = reshape(pad(input, widths), (*input.shape[:-2], count_of(padded)))
    rows = known(input.shape[-3]) * sources.shape[0]
    return reshape(take(flat, sources, axis=-1), (*input.shape[:-3], rows, sources.shape[1]))


@overridable
def fold(
    input: Tensor,
    output_size: ShapeLike,
    kernel_size: ShapeLike,
    dilation: ShapeLike = 1,
    padding: ShapeLike = 0,
    stride: ShapeLike = 1,
) -> Tensor:
    """Add columns, as `unfold` gives them, back into images of `output_size`."""
    require_tensor(input)
    require_axes("fold", input, "([batch,] channels * kernel elements, patches)", 2, 3)
    size = per_axis("output_size", output_size, 2, 0)
    sources, padded, widths = _patch_sources(input, size, kernel_size, dilation, padding, stride)
    (rows, patches), (elements, expected) = image_size(input, 2), sources.shape
    if not rows or rows % elements or patches != expected:
        raise ValueError(
            f"an image of {size} has {expected} patches of {elements} elements for each channel, "
            f"which the shape {tuple(input.shape)} does not hold"
        )
    leading = (*input.shape[:-2], rows // elements)
    values = reshape(input, (*leading, elements * patches))
    blank = constant(input, 0, (*map(known, leading), count_of(padded)))
    images = reshape(index_add(blank, reshape(sources, (-1,)), values, -1), (*leading, *padded))
    return pad(images, [-width for width in widths])


def _rearranged(x: Tensor, pieces: Shape, order: Shape, shape: Shape) -> Tensor:
    moved = reshape(permute_dims(reshape(x, pieces), order), shape)
    return positive(moved) if 1 in pieces[1:] else moved  # which may still be a view of `x`


def _image_and_factor(function: str, x: Tensor, factor: int) -> tuple[int, ...]:
    require_tensor(x)
    if x.ndim < 3 or index(factor) < 1:
        raise ValueError(
            f"{function} takes (..., channels, height, width) and a positive factor, not the "
            f"shape {tuple(x.shape)} and {factor}"
        )
    return *image_size(x, 3), index(factor)


@overridable
def pixel_shuffle(input: Tensor, upscale_factor: int) -> Tensor:
    """Rearrange (..., C * r * r, H, W) into (..., C, H * r, W * r)."""
    channels, height, width, r = _image_and_factor("pixel_shuffle", input, upscale_factor)
    if channels % (r * r):
        raise ValueError(f"the {channels} channels must be a multiple of {r} squared")
    leading, channels = input.shape[:-3], channels // (r * r)
    pieces = (merged(leading), channels, r, r, height, width)
    shape = (*leading, channels, height * r, width * r)
    return _rearranged(input, pieces, (0, 1, 4, 2, 5, 3), shape)


@overridable
def pixel_unshuffle(input: Tensor, downscale_factor: int) -> Tensor:
    """Rearrange (..., C, H * r, W * r) into (..., C * r * r, H, W)."""
    channels, height, width, r = _image_and_factor("pixel_unshuffle", input, downscale_factor)
    if height % r or width % r:
        raise ValueError(f"the height {height} and the width {width} must be multiples of {r}")
    leading, height, width = input.shape[:-3], height // r, width // r
    pieces = (merged(leading), channels, height, r, width, r)
    shape = (*leading, channels * r * r, height, width)
    return _rearranged(input, pieces, (0, 1, 3, 5, 2, 4), shape)


@overridable
def channel_shuffle(input: Tensor, groups: int) -> Tensor:
    """Interleave the `groups` groups of channels of (batch, channels, ...)."""
    require_tensor(input)
    if input.ndim < 3 or groups < 1 or known(input.shape[1]) % groups:
        raise ValueError(
            f"channel_shuffle takes (batch, channels, and more axes) with channels in {groups} "
            f"equal groups, not the shape {tuple(input.shape)}"
        )
    pieces = (input.shape[0], groups, input.shape[1] // groups, count_of(input.shape[2:]))
    return _rearranged(input, pieces, (0, 2, 1, 3), tuple(input.shape))
