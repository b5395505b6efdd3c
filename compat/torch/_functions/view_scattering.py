"""Writing into the elements that a view picks."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from compat import _dtypes
from compat._ops import aliasing, shapes
from compat._ops.checks import count_of
from compat._ops.creation import positions
from compat._ops.promotion import cast, constant
from compat._registry.dispatch import adapter_of
from compat._typing import Tensor
from compat.torch._functions import slices
from compat.torch._functions.creation import number_from
from compat.torch._functions.scattering import at_flat, replace
from compat.torch._sizes import shape_of
from compat.torch._table import export, method


def _through(view: Callable[[Tensor], Tensor], x: Tensor, src: Tensor) -> Tensor:
    """Return `x` with `src`, cast to its dtype, in the elements that `view` picks."""
    places = view(shapes.reshape(positions(x, count_of(shape_of(x))), x.shape))
    if tuple(shape_of(src)) != tuple(places.shape):
        raise ValueError(
            f"the source must have the shape {tuple(places.shape)}, not {tuple(src.shape)}"
        )
    adapter = adapter_of(x)
    return at_flat(replace, x, places, cast(adapter, src, _dtypes.name_of(adapter, x)))


@export()
def slice_scatter(
    input: Tensor,
    src: Tensor,
    dim: int = 0,
    start: int | None = None,
    end: int | None = None,
    step: int = 1,
) -> Tensor:
    """Return `input` with `src` in the slice `start:end:step` along `dim`."""
    axis, length = slices.axis_and_length(input, dim)
    if step < 1:
        raise ValueError(f"the step must be at least 1, not {step}")
    span = range(length)[start:end:step]
    return _through(
        lambda x: shapes.strided_slice(x, axis, span.start, len(span), step), input, src
    )


@export()
def select_scatter(input: Tensor, src: Tensor, dim: int, index: int) -> Tensor:
    """Return `input` with `src` where `select` would read."""
    return _through(lambda x: slices.select(x, dim, index), input, src)


@export()
def diagonal_scatter(
    input: Tensor, src: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1
) -> Tensor:
    """Return `input` with `src` where `diagonal` would read."""
    return _through(lambda x: shapes.diagonal(x, offset, dim1, dim2), input, src)


@export()
def as_strided_scatter(
    input: Tensor, src: Tensor, size: Any, stride: Any, storage_offset: int | None = None
) -> Tensor:
    """Return `input` with `src` where `as_strided` would read."""
    places = slices.strided_positions(input, size, stride, storage_offset)
    return _through(lambda _: places, input, src)


@method()
def fill_diagonal_(self: Tensor, fill_value: Any, wrap: bool = False) -> Tensor:
    """Fill the main diagonal in place. With `wrap` it starts again down a tall matrix."""
    shape = tuple(self.shape)
    if len(shape) < 2 or (len(shape) > 2 and len(set(shape)) > 1):
        raise ValueError(f"fill_diagonal_ takes a matrix, or axes of one size, not {shape}")
    step = sum(count_of(shape[axis + 1 :]) for axis in range(len(shape)))
    count = len(range(0, count_of(shape), step)) if wrap and shape[0] > shape[1] else min(shape)
    values = constant(self, number_from(fill_value), (count,))
    result = at_flat(replace, aliasing.before_write(self), positions(self, count) * step, values)
    return aliasing.write(self, result, fresh=True)
