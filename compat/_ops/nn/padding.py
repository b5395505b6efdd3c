"""Padding, with torch's order of axes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from compat._dtypes import BOOL, INTEGER
from compat._ops import elementwise, indexing, padding
from compat._ops.checks import as_ints, as_scalar, one_of
from compat._ops.copying import positive
from compat._ops.creation import positions
from compat._ops.nn.checks import image_size
from compat._ops.promotion import category_of
from compat._ops.selection import clip
from compat._ops.shapes import concat, narrow
from compat._registry.dispatch import is_tensor, require_tensor
from compat._registry.overrides import overridable
from compat._typing import Scalar, Tensor


@overridable
def pad(
    input: Tensor,
    pad: Sequence[int],
    mode: Literal["constant", "reflect", "replicate", "circular"] = "constant",
    value: Scalar | None = None,
) -> Tensor:
    """Return `input` padded by (before, after) pairs, the last axis first. A negative one crops.

    >>> compat.nn.functional.pad(compat.asarray([[1, 2, 3]]), (2, -1), mode="reflect").tolist()
    [[3, 2, 1, 2]]
    """
    require_tensor(input)
    one_of("mode", mode, ("constant", "reflect", "replicate", "circular"))
    widths, ndim = as_ints(pad), input.ndim
    rank = len(widths) // 2
    if len(widths) % 2 or rank > ndim:
        raise ValueError(f"pad must hold a pair for each of at most {ndim} axes, not {widths}")
    pairs = [(0, 0)] * (ndim - rank) + [widths[2 * i : 2 * i + 2] for i in range(rank)][::-1]
    if mode == "constant":
        return _filled(input, pairs, 0 if value is None else value)
    if value or not 1 <= rank <= 3 or ndim - rank not in (1, 2):
        raise ValueError(
            f"mode {mode!r} takes no value, and pads 1 to 3 axes after ([batch,] channels), not "
            f"{rank} of the shape {tuple(input.shape)}"
        )
    x = input
    for axis, size in enumerate(image_size(input, rank), ndim - rank):
        before, after = pairs[axis]
        most = {"reflect": size - 1, "circular": size}.get(mode, max(before, after))
        if size < 1 or max(before, after) > most or size + before + after < (mode != "circular"):
            raise ValueError(f"mode {mode!r} cannot pad a size of {size} by {before} and {after}")
        if before or after:
            x = (_wrapped if mode == "circular" else _extended)(x, axis, before, after, mode)
    return positive(x) if x is input else x


def _cropped(x: Tensor, axis: int, before: int, after: int) -> Tensor:
    if min(before, after) >= 0:
        return x
    size = image_size(x, x.ndim - axis)[0]
    length = size + min(before, 0) + min(after, 0)
    if length < 0:
        raise ValueError(f"a padding of {before} and {after} crops more than the size of {size}")
    return narrow(x, axis, max(-before, 0), length)


def _filled(x: Tensor, pairs: Sequence[Sequence[int]], value: Scalar | Tensor) -> Tensor:
    for axis in range(x.ndim):
        x = _cropped(x, axis, pairs[axis][0], pairs[axis][1])
    fill = as_scalar(value.item() if is_tensor(value) else value)
    if category_of(x) in (BOOL, INTEGER):
        fill = bool(fill) if category_of(x) == BOOL else int(fill.real)
    if not x.ndim:
        return positive(x)
    return padding.pad(x, [(max(a, 0), max(b, 0)) for a, b in pairs], constant_values=fill)


def _wrapped(x: Tensor, axis: int, before: int, after: int, mode: str) -> Tensor:
    x = _cropped(x, axis, before, after)
    size = x.shape[axis]
    if max(before, after) > size:
        raise ValueError(f"mode {mode!r} cannot pad what is left, {size}, by {before} and {after}")
    head = [narrow(x, axis, size - before, before)] if before > 0 else []
    tail = [narrow(x, axis, 0, after)] if after > 0 else []
    return concat([*head, x, *tail], axis=axis)


def _extended(x: Tensor, axis: int, before: int, after: int, mode: str) -> Tensor:
    last = x.shape[axis] - 1
    places = positions(x, last + 1 + before + after) - before
    if mode == "reflect":
        places = last - elementwise.abs(last - elementwise.abs(places))
    return indexing.take(x, clip(places, 0, last), axis=axis)
