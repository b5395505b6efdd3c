"""Paddle's kernels that rearrange.

Inside `higher_order`, those that Paddle differentiates only once give way to slices, joins and
gathers, whose derivatives are again of those kinds.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import accumulate

import paddle
from paddle import _C_ops

from compat._errors import UnsupportedError
from compat._grad.higher_order import mode
from compat._typing import DType, Shape, Tensor

from .creation import arange_beside
from .devices import move
from .dtypes import DIFFERENTIABLE, is_on_host, is_readable, require_one_device, widened, widening
from .layouts import own_strides
from .nodes import flagged
from .tracing import is_tracing
from .versions import IS_CURRENT

SLICED_AXES = 6
"""The most axes that Paddle slices, and that its backward passes of `expand` and `tile` take."""
LONG_SUM = 1024
"""From this many terms, the float32 sum of a backward pass on the CPU drifts."""

permute = paddle.transpose
flip = widening(paddle.flip)
squeeze = paddle.squeeze
expand_dims = paddle.unsqueeze


def reshape(x: Tensor, shape: Sequence[int], /) -> Tensor:
    if IS_CURRENT and not is_tracing():
        return _C_ops.reshape(x, shape)  # a new tensor, where `paddle.reshape` may return `x`
    return paddle.reshape(x, shape)


def _needs_higher_order(x: Tensor) -> bool:
    return not x.stop_gradient and mode.on


def _around(x: Tensor, axis: int) -> Tensor:
    """Return `x` with three axes: those before `axis`, that one, and those after it."""
    shape = x.shape
    return reshape(x, (math.prod(shape[:axis]), shape[axis], math.prod(shape[axis:][1:])))


def _with_size(shape: Sequence[int], axis: int, size: int) -> list[int]:
    return [*shape[:axis], size, *shape[axis:][1:]]


def narrow(x: Tensor, axis: int, start: int, length: int, /) -> Tensor:
    if x.ndim > SLICED_AXES:
        part = narrow(_around(x, axis), 1, start, length)
        return reshape(part, _with_size(x.shape, axis, length))
    return paddle.slice(x, [axis], [start], [start + length])


def _repeating(
    kernel: Callable[[Tensor, Shape], Tensor], x: Tensor, sizes: Shape, copies: int
) -> Tensor:
    """Call a kernel whose backward pass adds up `copies` terms one by one, in their dtype."""
    if copies > LONG_SUM and not x.stop_gradient and x.dtype == paddle.float32 and is_readable(x):
        return paddle.cast(kernel(paddle.cast(x, paddle.float64), sizes), paddle.float32)
    return kernel(x, sizes)


def _tile_by_axes(x: Tensor, counts: Shape) -> Tensor:
    for axis, count in enumerate(counts):
        if count != 1:
            shape = _with_size(x.shape, axis, x.shape[axis] * count)
            x = reshape(paddle.tile(_around(x, axis), (1, count, 1)), shape)
    return x


@widening
def tile(x: Tensor, counts: Shape, /) -> Tensor:
    ndim = max(x.ndim, len(counts))
    counts = (*[1] * (ndim - len(counts)), *counts)
    if x.ndim < ndim:
        x = paddle.unsqueeze(x, list(range(ndim - x.ndim)))
    copies = 1
    for count in counts:
        copies *= count
    if copies == 1:
        return paddle.clone(x)
    if copies == 0 or 0 in x.shape:
        return _emptied(x, [size * count for size, count in zip(x.shape, counts)])  # noqa: B905
    return _repeating(paddle.tile if ndim <= SLICED_AXES else _tile_by_axes, x, counts, copies)


def _emptied(x: Tensor, shape: Sequence[int]) -> Tensor:
    """Return an empty result that is still in the graph of `x`, and on its device."""
    empty = reshape(paddle.slice(reshape(x, (math.prod(x.shape),)), [0], [0], [0]), shape)
    return empty if is_tracing() or empty.place._equals(x.place) else move(empty, x.place, False)


@widening
def broadcast_to(x: Tensor, shape: Shape, /) -> Tensor:
    if 0 in shape:
        return _emptied(x, shape)
    copies, own = 1, (*[1] * (len(shape) - x.ndim), *x.shape)
    for axis, size in enumerate(shape):
        copies *= size // own[axis]
    if len(shape) > SLICED_AXES:
        return tile(x, tuple([size // own[axis] for axis, size in enumerate(shape)]))
    return _repeating(paddle.expand, x, shape, copies)


@widening
def roll(x: Tensor, shifts: Shape, axes: Shape, /) -> Tensor:
    if not _needs_higher_order(x):
        return paddle.roll(x, shifts, axes)
    for shift, axis in zip(shifts, axes, strict=True):
        cut = x.shape[axis] - shift
        x = concat([narrow(x, axis, cut, shift), narrow(x, axis, 0, cut)], axis)
    return x


def _triangle(kernel: Callable[[Tensor, int], Tensor]) -> Callable[[Tensor, int], Tensor]:
    @widening
    def triangle(x: Tensor, offset: int, /) -> Tensor:
        if 0 in x.shape:
            return paddle.clone(x)
        if not _needs_higher_order(x):
            return kernel(x, offset)
        kept = kernel(paddle.ones_like(x, paddle.bool), offset)
        return paddle.where(kept, x, paddle.zeros_like(x))

    return triangle


tril, triu = _triangle(paddle.tril), _triangle(paddle.triu)


def diagonal(x: Tensor, offset: int, /) -> Tensor:
    *batch, rows, columns = x.shape
    if -1 not in x.shape:
        count = min(rows + min(offset, 0), columns - max(offset, 0))
        if count <= 0 or 0 in batch:
            return _emptied(x, (*batch, max(count, 0)))
        if _needs_higher_order(x):
            first = offset if offset >= 0 else -offset * columns
            places = arange_beside(x, count) * (columns + 1) + first
            flat = reshape(x, (-1, rows * columns))
            return reshape(widened(paddle.gather, flat, places, 1), (*batch, count))
    return paddle.diagonal(x, offset, -2, -1)


def _require_one_device(tensors: Sequence[Tensor]) -> None:
    # A plugin leaves most empty results on the CPU.
    require_one_device(*[x for x in tensors if 0 not in x.shape])


def _joinable(tensors: Sequence[Tensor]) -> Sequence[Tensor]:
    """Paddle cannot differentiate a join twice if one of its parts is a constant."""
    if all([x.stop_gradient for x in tensors]):
        return tensors
    # A reduction of no elements is such a join, and is often made outside the mode.
    if not mode.on and (is_tracing() or not any([0 in x.shape for x in tensors])):
        return tensors
    return [flagged(x) if x.stop_gradient and x.dtype in DIFFERENTIABLE else x for x in tensors]


def concat(tensors: Sequence[Tensor], axis: int, /) -> Tensor:
    _require_one_device(tensors)
    first = tensors[0]
    if (
        first.dtype in (paddle.bfloat16,)
        and not all([x.stop_gradient for x in tensors])
        and is_on_host(first)
    ):  # the CPU has the forward kernel, but not the backward one
        wide = concat([paddle.cast(x, paddle.float32) for x in tensors], axis)
        return paddle.cast(wide, paddle.bfloat16)
    return paddle.concat(_joinable(tensors), axis)


def stack(tensors: Sequence[Tensor], axis: int, /) -> Tensor:
    _require_one_device(tensors)
    if 0 in tensors[0].shape:  # stack's backward pass crashes if one of them is a constant
        return concat([expand_dims(x, axis) for x in tensors], axis)
    return paddle.stack(_joinable(tensors), axis)


def separate(pieces: Sequence[Tensor]) -> Sequence[Tensor]:
    """Give each piece a node of its own: `paddle.grad` mixes up the outputs of one node."""
    if pieces[0].stop_gradient or is_tracing():
        return pieces
    return [_C_ops.reshape(piece, piece.shape) for piece in pieces]


def split(x: Tensor, sizes: list[int], axis: int, /) -> Sequence[Tensor]:
    if 0 in x.shape:
        return [reshape(x, _with_size(x.shape, axis, size)) for size in sizes]
    if len(sizes) > x.shape[axis]:  # which a traced split refuses
        ends = accumulate(sizes)
        return [narrow(x, axis, end - size, size) for end, size in zip(ends, sizes, strict=True)]
    return separate(paddle.split(x, sizes, axis))


def unstack(x: Tensor, axis: int, /) -> Sequence[Tensor]:
    shape = x.shape
    if 0 in shape or len(shape) > SLICED_AXES:
        rest = [*shape[:axis], *shape[axis + 1 :]]
        return [reshape(piece, rest) for piece in split(x, [1] * shape[axis], axis)]
    if is_tracing():  # unbind ends the process if the bytecode tracer has let that size vary
        return [paddle.squeeze(piece, axis) for piece in split(x, [1] * shape[axis], axis)]
    return separate(paddle.unbind(x, axis))


def _require_memory(feature: str) -> None:
    if is_tracing():
        raise UnsupportedError(f"a traced tensor has no memory, so {feature}. Call it eagerly.")


def view_dtype(x: Tensor, dtype: DType, /) -> Tensor:
    _require_memory("its bytes cannot be read as another dtype")
    return paddle.view(x, dtype)


def layout(x: Tensor, /) -> tuple[Shape, int]:
    _require_memory("it has no strides")
    return own_strides(x), x._offset() // x.element_size() if x._is_initialized() else 0
