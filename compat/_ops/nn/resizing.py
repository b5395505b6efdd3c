"""Resizing images, one axis at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias

from compat._devices.placement import device_of, features_at, to_device
from compat._ops import reductions
from compat._ops.checks import as_ints, one_of
from compat._ops.copying import positive
from compat._ops.creation import positions
from compat._ops.elementwise import abs, add, divide, equal, multiply, sin
from compat._ops.indexing import take
from compat._ops.nn.checks import dtype_name, image_size, rounded, widened
from compat._ops.nn.pools import adaptive_means
from compat._ops.nn.windows import window_sums
from compat._ops.rounding import floor
from compat._ops.selection import clip, where
from compat._ops.shapes import expand_dims
from compat._registry.dispatch import require_tensor
from compat._registry.overrides import overridable
from compat._typing import Shape, ShapeLike, Tensor

Mode: TypeAlias = Literal[
    "nearest", "nearest-exact", "area", "linear", "bilinear", "bicubic", "lanczos", "trilinear"
]
_RANKS = {"linear": 1, "bilinear": 2, "bicubic": 2, "lanczos": 2, "trilinear": 3}


def cubic(distance: Tensor, sharpness: float = -0.75) -> Tensor:
    """Keys' cubic convolution kernel, for distances from 0 to 2."""
    near = (distance * (sharpness + 2) - (sharpness + 3)) * distance * distance + 1
    far = (((distance - 5) * distance + 8) * distance - 4) * sharpness
    return where(distance < 1, near, far)


def _sinc(x: Tensor) -> Tensor:
    angle = multiply(x, math.pi)
    return where(equal(x, 0), 1, divide(sin(angle), angle))


# For antialiasing: how far each filter reaches, and its weight at a distance within that.
_FILTERS: dict[str, tuple[int, Callable[[Tensor], Tensor]]] = {
    "bilinear": (1, lambda distance: 1 - distance),
    "bicubic": (2, lambda distance: cubic(distance, -0.5)),
    "lanczos": (3, lambda distance: _sinc(distance) * _sinc(divide(distance, 3))),
}


def _step(old: int, new: int, factor: float | None, align_corners: bool) -> float:
    """Return the distance in the input between two neighbours in the result."""
    if align_corners:
        return (old - 1) / (new - 1) if new > 1 else 0.0
    return 1 / factor if factor else old / new


def _nearest(x: Tensor, axis: int, new: int, step: float, exact: bool) -> Tensor:
    # In float32 whatever the dtype, since torch's choice at a tie goes by that rounding.
    places = multiply(rounded(positions(x, new), "float32") + 0.5 * exact, step)
    return take(x, clip(rounded(places, "int64"), 0, x.shape[axis] - 1), axis=axis)


def _interpolation_taps(
    numbers: Tensor, old: int, step: float, mode: str, align_corners: bool
) -> tuple[Tensor, Tensor]:
    places = multiply(numbers, step) if align_corners else multiply(numbers + 0.5, step) - 0.5
    places = places if mode == "bicubic" else clip(places, 0)
    below = clip(floor(places), None, old - 1)
    offsets = positions(numbers, 4) - 1 if mode == "bicubic" else positions(numbers, 2)
    distances = abs(clip(places - below, 0, 1) - rounded(offsets, dtype_name(numbers)))
    taps = clip(rounded(below, "int64") + offsets, 0, old - 1)
    return taps, cubic(distances) if mode == "bicubic" else 1 - distances


def _filter_taps(numbers: Tensor, old: int, step: float, mode: str) -> tuple[Tensor, Tensor]:
    """The filter widens as the image shrinks, and is normalised over the part that is inside."""
    (reach, weigh), stretch = _FILTERS[mode], max(step, 1)
    centres, width = multiply(numbers + 0.5, step), min(2 * math.ceil(reach * stretch) + 1, old)
    first = clip(floor(add(centres, 0.5 - reach * stretch)), 0, old - width)
    places = first + rounded(positions(numbers, width), dtype_name(numbers))
    distances = abs(divide(places - centres + 0.5, stretch))
    weights = where(distances < reach, weigh(distances), 0)
    total = reductions.sum(weights, axis=1, keepdims=True)
    return rounded(places, "int64"), divide(weights, where(equal(total, 0), 1, total))


def _byte_sums(x: Tensor, axis: int, taps: Tensor, weights: Tensor) -> Tensor:
    """Resample whole numbers as torch and PIL do bytes: with weights of 16 bits, and rounding."""
    # Taps past the border repeat a pixel, whose weights are added up before they are rounded.
    same = equal(expand_dims(taps, 2), expand_dims(taps, 1))
    is_first = equal(reductions.argmax(rounded(same, "int64"), axis=2), positions(x, taps.shape[1]))
    weights = where(is_first, reductions.sum(where(same, expand_dims(weights, 1), 0), axis=2), 0)
    largest, bits = float(reductions.max(weights)), 0
    while bits < 22 and int(0.5 + largest * 2 ** (bits + 1)) < 2**15:
        bits += 1
    whole = floor(abs(weights) * 2**bits + 0.5)
    sums = window_sums(x, axis, taps, None, where(weights < 0, -whole, whole))
    return clip(floor(sums * 2.0**-bits + 0.5), 0, 255)


@overridable
def resize(
    x: Tensor,
    size: Shape,
    factors: Sequence[float] | None,
    mode: str,
    align_corners: bool,
    antialias: bool,
) -> Tensor:
    """The checked core of `interpolate`. `factors`, if given, set the steps in place of `size`."""
    is_bytes = dtype_name(x) == "uint8" and (mode not in _RANKS or _RANKS[mode] == 2)
    if is_bytes and mode in _RANKS and not features_at(x).float64:  # which exact rounding needs
        on_host = resize(to_device(x, "cpu"), size, factors, mode, align_corners, antialias)
        return to_device(on_host, device_of(x))
    if is_bytes:
        dtype, result = "uint8", rounded(x, "float64") if mode in _RANKS else x
    else:
        dtype, (result,) = widened("interpolate", x)
        if result is not x:  # so that a kernel for 32 bits is found
            return rounded(resize(result, size, factors, mode, align_corners, antialias), dtype)
    for i in range(len(size) - 1, -1, -1):
        axis, old, new = i + 2, x.shape[i + 2], size[i]
        step = _step(old, new, factors[i] if factors else None, align_corners)
        if old == new and (step == 1 or is_bytes or antialias or mode.endswith("linear")):
            continue
        if mode not in _RANKS:
            result = _nearest(result, axis, new, step, mode == "nearest-exact")
            continue
        numbers = expand_dims(rounded(positions(x, new), dtype_name(result)), 1)
        if antialias:
            taps, weights = _filter_taps(numbers, old, step, mode)
        else:
            taps, weights = _interpolation_taps(numbers, old, step, mode, align_corners)
        if is_bytes:
            result = _byte_sums(result, axis, taps, weights)
        else:
            inside = ~equal(weights, 0) if antialias else None
            result = window_sums(result, axis, taps, inside, weights)
    return positive(x) if result is x else rounded(result, dtype)


def _for_each_axis(name: str, value: Any, rank: int) -> list[Any]:
    values = list(value) if isinstance(value, (tuple, list)) else [value] * rank
    if len(values) != rank:
        raise ValueError(f"{name} must have an entry for each of the {rank} axes, not {value}")
    return values


@overridable
def interpolate(
    input: Tensor,
    size: ShapeLike | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: Mode = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
) -> Tensor:
    """Resize (batch, channels, and 1 to 3 more axes) to `size`, or by `scale_factor`.

    >>> line = compat.asarray([[[0.0, 4.0]]])
    >>> compat.nn.functional.interpolate(line, scale_factor=2, mode="linear").tolist()
    [[[0.0, 1.0, 3.0, 4.0]]]
    """
    require_tensor(input)
    one_of("mode", mode, ("nearest", "nearest-exact", "area", *_RANKS))
    rank = input.ndim - 2
    if rank != _RANKS.get(mode, rank) or not 1 <= rank <= 3 or 0 in input.shape[1:]:
        raise ValueError(
            f"mode {mode!r} takes (batch, channels, and {_RANKS.get(mode, '1 to 3')} more axes), "
            f"all but the batch non-empty, not the shape {tuple(input.shape)}"
        )
    if align_corners is not None and mode not in _RANKS:
        raise ValueError(f"align_corners has no meaning in mode {mode!r}. Leave it out.")
    if antialias and mode not in _FILTERS:
        raise ValueError(f"antialias needs one of the modes {', '.join(map(repr, _FILTERS))}")
    if mode == "lanczos" and (align_corners or not antialias):
        raise ValueError("mode 'lanczos' needs antialias=True, and no align_corners")
    if (size is None) == (scale_factor is None) or (size is not None and recompute_scale_factor):
        raise ValueError("give either size, or scale_factor and perhaps recompute_scale_factor")
    old, factors = image_size(input, rank), None
    if size is None:
        factors = [float(factor) for factor in _for_each_axis("scale_factor", scale_factor, rank)]
        size = [math.floor(old[i] * factors[i]) for i in range(rank)]
    new = as_ints(_for_each_axis("size", size, rank))
    if min(new) < 1:
        raise ValueError(f"the result must have positive sizes, not {new}")
    if mode == "area":
        return adaptive_means(input, new)
    factors = None if recompute_scale_factor else factors
    return resize(input, new, factors, mode, bool(align_corners), bool(antialias))
