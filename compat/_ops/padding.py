"""Padding, as NumPy spells it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

from compat._dtypes import name_of
from compat._ops.arithmetic import remainder
from compat._ops.checks import UNKNOWN, as_scalar, as_shape, known, one_of
from compat._ops.creation import full_like, positions
from compat._ops.indexing import take
from compat._ops.promotion import constant, fitted
from compat._ops.selection import clip, where
from compat._ops.shapes import concat, narrow, reshape, tile
from compat._registry.dispatch import adapter_of
from compat._registry.overrides import overridable
from compat._typing import Scalar, Tensor

PadMode: TypeAlias = Literal["constant", "edge", "reflect", "symmetric", "wrap"]


def pad(
    x: Tensor,
    /,
    pad_width: int | Sequence[Any],
    mode: PadMode = "constant",
    *,
    constant_values: Scalar = 0,
) -> Tensor:
    """Return `x` padded as by `numpy.pad`: a (before, after) pair for each axis, in order.

    One number or one pair serves every axis. `mode` is "constant", "edge", "reflect",
    "symmetric" or "wrap".

    >>> compat.pad(compat.arange(3), (2, 1), "reflect").tolist()
    [2, 1, 0, 1, 2, 1]
    """
    adapter = adapter_of(x)
    one_of("mode", mode, ("constant", "edge", "reflect", "symmetric", "wrap"))
    pairs = _pad_pairs(pad_width, x.ndim)
    if mode == "constant":
        return bordered(x, pairs, fitted(as_scalar(constant_values), name_of(adapter, x)))
    result = x
    for axis, (before, after) in enumerate(pairs):
        if before or after:
            sources = _pad_sources(x, known(x.shape[axis]), before, after, mode)
            result = take(result, sources, axis=axis)
    return adapter.creation.clone(x) if result is x else result


@overridable
def bordered(x: Tensor, pairs: Sequence[Sequence[int]], value: Scalar) -> Tensor:
    """Return `x` padded with a `value` that its dtype holds, by a pair of widths for each axis."""
    result = x
    for axis, (before, after) in enumerate(pairs):
        if before or after:
            head, tail = [[_border(result, axis, n, value)] if n else [] for n in (before, after)]
            result = concat([*head, result, *tail], axis=axis)
    return adapter_of(x).creation.clone(x) if result is x else result


def _border(x: Tensor, axis: int, width: int, value: Scalar) -> Tensor:
    shape = [width if i == axis else size for i, size in enumerate(x.shape)]
    if UNKNOWN not in shape:
        return constant(x, value, as_shape(shape))
    edge = full_like(narrow(x, axis, 0, 1), value)
    return tile(edge, [width if i == axis else 1 for i in range(x.ndim)])


def _pad_pairs(pad_width: Any, ndim: int) -> list[tuple[int, ...]]:
    widths: Any = (
        pad_width if isinstance(pad_width, (int, float, list, tuple)) else pad_width.tolist()
    )
    nested = isinstance(widths, (list, tuple)) and widths and isinstance(widths[0], (list, tuple))
    pairs = [as_shape(pair) for pair in (widths if nested else [widths])]
    if ndim and (
        len(pairs) not in (1, ndim) or [pair for pair in pairs if len(pair) not in (1, 2)]
    ):
        raise ValueError(
            f"pad_width must be a number, a pair, or a pair for each of the {ndim} axes"
        )
    return [(pairs[axis % len(pairs)][0], pairs[axis % len(pairs)][-1]) for axis in range(ndim)]


def _pad_sources(x: Tensor, length: int, before: int, after: int, mode: str) -> Tensor:
    if length == 0:
        raise ValueError(f"cannot pad an empty axis in mode {mode!r}. Use mode 'constant'.")
    places = positions(x, before + length + after) - before
    if mode == "edge" or length == 1:
        return clip(places, 0, length - 1)
    period = {"wrap": length, "reflect": 2 * length - 2, "symmetric": 2 * length}[mode]
    places = remainder(places, period)
    return where(places < length, places, period - int(mode == "symmetric") - places)


@overridable
def on_diagonal(x: Tensor, offset: int) -> Tensor:
    """Return square matrices of zeros, with the last axis of `x` on a diagonal."""
    *batch, count = x.shape
    size = known(count) + abs(offset)
    kept = [(0, 0)] * len(batch)
    if count:
        # In the flattened matrix, `size` zeros follow each entry of a diagonal.
        first = offset if offset >= 0 else -offset * size
        spaced = pad(reshape(x, (*batch, count, 1)), [*kept, (0, 0), (0, size)])
        line = reshape(spaced, (*batch, count * (size + 1)))
        line = narrow(line, len(batch), 0, (count - 1) * (size + 1) + 1)
    else:
        first, line = 0, x
    flat = pad(line, [*kept, (first, size**2 - first - line.shape[-1])])
    return reshape(flat, (*batch, size, size))
