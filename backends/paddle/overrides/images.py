"""Paddle's kernels for padding, rearranging, resizing and sampling images."""

from __future__ import annotations

from typing import Any

from paddle import Tensor, _C_ops, float32

from compat._ops import nn
from compat._ops.nn import resizing
from compat._ops.nn.windows import window_count

from . import overrides
from ._fusing import (
    asked_together,
    has_every_kernel,
    is_finite,
    is_fusable,
    is_on_cpu,
    largest,
    matches,
    needs_gradient,
    per_axis,
    values_of,
)

_PADDED_AXES = 6  # Paddle refuses more
_LARGEST_HALF = 65504  # the definition knows what each dtype makes of a larger number


@overrides(nn.pad)
def pad(x: Any, widths: Any, how: str, value: Any) -> Any:
    """A number, and the edges of images and volumes. The rest is a join, or a lookup."""
    if not (is_fusable(x) and type(widths) in (tuple, list)):
        return NotImplemented
    if value is not None and (how != "constant" or type(value) not in (float, int)):
        return NotImplemented
    shape, rank = x.shape, len(widths) // 2
    if not (1 <= rank <= len(shape) <= _PADDED_AXES and per_axis(widths, 2 * rank, 0)):
        return NotImplemented
    if how == "constant" and abs(value or 0) < _LARGEST_HALF:
        pairs = [widths[2 * i + side] for i in range(rank - 1, -1, -1) for side in (0, 1)]
        return _C_ops.pad(x, [0, 0] * (len(shape) - rank) + pairs, float(value or 0))
    if how not in ("reflect", "replicate") or rank != len(shape) - 2 or rank > 3:
        return NotImplemented
    if any([width >= shape[-1 - i // 2] for i, width in enumerate(widths)]):
        return NotImplemented
    volume = _C_ops.reshape(x, [*shape[:2], *[1] * (3 - rank), *shape[2:]])
    padded = _C_ops.pad3d(volume, [*widths, *[0, 0] * (3 - rank)], how, 0.0, "NCDHW")
    return _C_ops.reshape(padded, [*shape[:2], *padded.shape[-rank:]])


def _are_images_with_factor(x: Any, factor: Any) -> bool:
    return has_every_kernel(x) and x.ndim == 4 and type(factor) is int and factor > 0


@overrides(nn.pixel_shuffle)
def pixel_shuffle(x: Any, factor: Any) -> Any:
    if _are_images_with_factor(x, factor) and not x.shape[1] % factor**2:
        return _C_ops.pixel_shuffle(x, factor, "NCHW")
    return NotImplemented


@overrides(nn.pixel_unshuffle)
def pixel_unshuffle(x: Any, factor: Any) -> Any:
    if _are_images_with_factor(x, factor) and not (x.shape[2] % factor or x.shape[3] % factor):
        return _C_ops.pixel_unshuffle(x, factor, "NCHW")
    return NotImplemented


@overrides(nn.channel_shuffle)
def channel_shuffle(x: Any, groups: Any) -> Any:
    if _are_images_with_factor(x, groups) and not x.shape[1] % groups:
        return _C_ops.channel_shuffle(x, groups, "NCHW")
    return NotImplemented


def _patches(size: Any, kernel_size: Any, dilation: Any, padding: Any, stride: Any) -> Any:
    """Return how many patches fit into an image, or 0, and their geometry in Paddle's order."""
    kernel, steps = per_axis(kernel_size, 2, 1), per_axis(stride, 2, 1)
    margins, spacing = per_axis(padding, 2, 0), per_axis(dilation, 2, 1)
    if not (size and kernel and steps and margins and spacing):
        return 0, ()
    rows, columns = map(window_count, size, kernel, steps, margins, spacing)
    return max(rows, 0) * max(columns, 0), (kernel, steps, margins * 2, spacing)


@overrides(nn.unfold)
def unfold(x: Any, *options: Any) -> Any:
    if not (has_every_kernel(x) and x.ndim == 4):
        return NotImplemented
    count, geometry = _patches(x.shape[2:], *options)
    return _C_ops.unfold(x, *geometry) if count else NotImplemented


@overrides(nn.fold)
def fold(x: Any, output_size: Any, *options: Any) -> Any:
    if not (has_every_kernel(x) and x.ndim == 3):
        return NotImplemented
    size, shape = per_axis(output_size, 2, 2), x.shape
    count, geometry = _patches(size, *options)
    if shape[2] != count or shape[1] % (geometry[0][0] * geometry[0][1]):
        return NotImplemented
    return _C_ops.fold(x, size, *geometry)


def _resized(kernel: Any, x: Any, size: Any, factors: Any, how: str, align_corners: bool) -> Any:
    sizes = [-1] * (3 - len(size)) + list(size)
    return kernel(x, None, None, None, "NCHW", *sizes, factors or [], how, align_corners, 0)


def _has_plain_steps(old: Any, size: Any, factors: Any) -> bool:
    """Paddle reads the corner for a single pixel, and passes over an axis that keeps its size."""
    kept = [i for i in range(len(old)) if old[i] == size[i] and factors and factors[i] != 1]
    return 1 not in size and not kept


@overrides(resizing.resize)
def resize(x: Any, size: Any, factors: Any, how: str, align_corners: bool, antialias: bool) -> Any:
    if not is_fusable(x) or how in ("nearest-exact", "lanczos"):
        return NotImplemented
    old = x.shape[2:]
    if list(size) == old or not (align_corners or _has_plain_steps(old, size, factors)):
        return NotImplemented
    if not is_on_cpu(x):
        return _resized_on_device(x, size, factors, how, align_corners, antialias)
    # A lookup is quicker for "nearest", and the kernels find their weights in float32.
    if how == "nearest" or x.dtype is not float32 or not is_finite(x):
        return NotImplemented
    kernel = _C_ops.interp_antialias if antialias else getattr(_C_ops, f"{how}_interp")
    return _resized(kernel, x, size, factors, how, align_corners)


def _resized_on_device(
    x: Any, size: Any, factors: Any, how: str, align_corners: bool, antialias: bool
) -> Any:
    """The two modes that every device has."""
    old = x.shape[2:]
    if antialias or len(old) != 2 or 1 in size:
        return NotImplemented
    if factors and [old[i] * factors[i] for i in (0, 1)] != list(size):
        return NotImplemented
    # Paddle rounds coordinates in its own way, which matters to "nearest" unless they are exact.
    is_exact = all([size[i] % old[i] == 0 and (size[i] // old[i]).bit_count() == 1 for i in (0, 1)])
    if (how == "nearest" and is_exact) or (how == "bilinear" and x.dtype is float32):
        return _resized(getattr(_C_ops, f"{how}_interp"), x, size, None, how, align_corners)
    return NotImplemented


def _samples_rightly(x: Any, grid: Any, how: str, padding_mode: str) -> bool:
    if not is_on_cpu(x):
        return how == "bilinear"  # CUDA rounds a tie in its own way
    if padding_mode != "zeros" and needs_gradient(grid):
        return False  # a point on the border would get a gradient
    return is_finite(x) and bool(largest(abs(values_of(grid))) < 1e4)


@overrides(nn.grid_sample)
def grid_sample(x: Any, grid: Any, how: str, padding_mode: str, align_corners: Any) -> Any:
    if how not in ("bilinear", "nearest") or padding_mode not in ("zeros", "border", "reflection"):
        return NotImplemented
    if align_corners is None or not (has_every_kernel(x) and isinstance(grid, Tensor)):
        return NotImplemented
    shape, points = x.shape, grid.shape[1:-1]
    if not (len(points) == len(shape) - 2 and len(points) in (2, 3)) or 0 in points:
        return NotImplemented
    if not matches(grid, x, [shape[0], *points, len(points)]):
        return NotImplemented
    if not _samples_rightly(x, grid, how, padding_mode):
        return NotImplemented
    if needs_gradient(grid):
        x, grid = asked_together(x, grid)
    return _C_ops.grid_sample(x, grid, how, padding_mode, bool(align_corners))


@overrides(nn.affine_grid)
def affine_grid(theta: Any, size: Any, align_corners: Any) -> Any:
    if align_corners is None or not (has_every_kernel(theta) and is_on_cpu(theta)):
        return NotImplemented
    shape = theta.shape
    sizes = per_axis(size, shape[-1] + 1, 1) if shape[1:] in ([2, 3], [3, 4]) else None
    if not sizes or type(size) is int or sizes[0] != shape[0] or 1 in sizes[2:]:
        return NotImplemented
    return _C_ops.affine_grid(theta, sizes, bool(align_corners))
