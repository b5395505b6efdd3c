"""Functions that change the axes of a tensor, and as a rule share its memory."""

from __future__ import annotations

from collections.abc import Sequence

from compat._ops.checks import (
    MAX_AXES,
    UNKNOWN,
    as_axes,
    as_axis,
    as_ints,
    as_shape,
    broadcast_shapes,
    count_of,
    known,
    require_rank,
)
from compat._registry.dispatch import adapter_of, is_tensor, require_same_framework, require_tensor
from compat._registry.overrides import overridable
from compat._typing import Shape, ShapeLike, Tensor, TensorLike


@overridable
def reshape(x: Tensor, /, shape: ShapeLike, *, copy: bool | None = None) -> Tensor:
    """Return the elements of `x` in a new shape, in which one size may be -1.

    >>> compat.reshape(compat.arange(6), (2, -1)).tolist()
    [[0, 1, 2], [3, 4, 5]]
    """
    adapter = adapter_of(x)
    sizes = _resolved(x, shape)
    if copy is False and sizes != tuple(x.shape) and adapter.creation.contiguous(x) is not x:
        raise ValueError("this reshape may need a copy. Leave out copy=False.")
    return adapter.shapes.reshape(adapter.creation.clone(x) if copy else x, sizes)


def _resolved(x: Tensor, shape: ShapeLike) -> Shape:
    if UNKNOWN in x.shape and isinstance(shape, (tuple, list)) and any(map(is_tensor, shape)):
        # In the source that it rewrites, Paddle's tracer gives such a size as a traced tensor.
        plain = as_ints([size for size in shape if not is_tensor(size)])
        if 0 not in plain and len(shape) <= MAX_AXES:
            return tuple(shape)
    sizes = as_ints(shape)
    given = count_of(as_shape([1 if size == -1 else size for size in sizes]))
    open_sizes = len([size for size in sizes if size == -1])
    if UNKNOWN in x.shape and given and open_sizes <= 1:
        return sizes  # the traced graph checks it when it runs
    count = count_of(x.shape)
    if open_sizes == 1 and given and count % given == 0:
        return tuple([count // given if size == -1 else size for size in sizes])
    if open_sizes or given != count:
        raise ValueError(f"cannot reshape a tensor of shape {tuple(x.shape)} to {sizes}")
    return sizes


@overridable
def permute_dims(x: Tensor, /, axes: Sequence[int]) -> Tensor:
    """Return `x` with its axes in the order `axes`.

    >>> tuple(compat.permute_dims(compat.ones((2, 3, 4)), (2, 0, 1)).shape)
    (4, 2, 3)
    """
    adapter = adapter_of(x)
    order = as_axes(as_ints(axes), x.ndim)
    if len(order) != x.ndim:
        raise ValueError(f"{as_ints(axes)} does not name each of the {x.ndim} axes")
    return adapter.shapes.permute(x, order)


@overridable
def swap_axes(x: Tensor, first: int, second: int) -> Tensor:
    """Return `x` with two axes swapped. As in torch, a tensor with no axes takes 0 and -1."""
    require_tensor(x)
    order = list(range(x.ndim))
    first, second = as_axis(first, x.ndim or 1), as_axis(second, x.ndim or 1)
    if order:
        order[first], order[second] = second, first
    return permute_dims(x, order)


@overridable
def matrix_transpose(x: TensorLike, /) -> Tensor:
    """Return `x` with its last two axes swapped."""
    adapter = adapter_of(x)
    ndim = require_matrices("matrix_transpose", x)
    return adapter.shapes.permute(x, (*range(ndim - 2), ndim - 1, ndim - 2))


def require_matrices(function: str, x: Tensor) -> int:
    ndim: int = x.ndim
    if ndim < 2:
        raise ValueError(f"{function} needs at least 2 axes, not the shape {tuple(x.shape)}")
    return ndim


@overridable
def moveaxis(x: Tensor, source: int | Sequence[int], destination: int | Sequence[int], /) -> Tensor:
    """Return `x` with the axes `source` moved to `destination`, and the rest in their order."""
    require_tensor(x)
    sources, targets = as_axes(source, x.ndim), as_axes(destination, x.ndim)
    if len(sources) != len(targets):
        raise ValueError("moveaxis needs one destination for each source")
    order = [axis for axis in range(x.ndim) if axis not in sources]
    for target in range(x.ndim):
        if target in targets:
            order.insert(target, sources[targets.index(target)])
    return permute_dims(x, tuple(order))


@overridable
def expand_dims(x: Tensor, /, axis: int | Sequence[int] = 0) -> Tensor:
    """Return `x` with a new axis of size 1 at each position `axis` of the result."""
    adapter = adapter_of(x)
    axes = as_ints(axis)
    ndim = require_rank(x.ndim + len(axes))
    for position in sorted(as_axes(axes, ndim)):
        x = adapter.shapes.expand_dims(x, position)
    return x


@overridable
def squeeze(x: Tensor, /, axis: int | Sequence[int]) -> Tensor:
    """Return `x` without the axes `axis`, which must have size 1."""
    adapter = adapter_of(x)
    shape = x.shape
    axes = as_axes(as_ints(axis), len(shape))
    for position in axes:
        if known(shape[position]) != 1:
            raise ValueError(f"cannot squeeze axis {position} of shape {tuple(shape)}: it is not 1")
    return adapter.shapes.squeeze(x, axes) if axes else x


@overridable
def broadcast_to(x: Tensor, /, shape: ShapeLike) -> Tensor:
    """Return `x` broadcast to `shape`. Treat the result as read-only: it may share memory."""
    adapter = adapter_of(x)
    own, sizes = tuple(x.shape), as_ints(shape)
    if len(own) <= len(sizes) and UNKNOWN in own:
        # While tracing, leave alone each axis whose size is unknown.
        padded = (*[1] * (require_rank(len(sizes)) - len(own)), *own)
        return adapter.shapes.tile(x, tuple([_copies(*pair) for pair in zip(padded, sizes)]))
    sizes = as_shape(sizes)
    if broadcast_shapes(own, sizes) != sizes:
        raise ValueError(f"cannot broadcast {own} to {sizes}")
    return adapter.shapes.broadcast_to(x, sizes)


def _copies(size: int, wanted: int) -> int:
    if size != wanted and known(size) != 1:
        raise ValueError(f"cannot broadcast an axis of size {size} to {known(wanted)}")
    return 1 if size == wanted else known(wanted)


def broadcast_beside(x: Tensor, shape: Shape) -> Tensor:
    """`broadcast_to` a shape that was read from tensors, which may hold unknown sizes."""
    if tuple(x.shape) == shape:
        return x
    return broadcast_to(x, shape if UNKNOWN in x.shape else [known(size) for size in shape])


def broadcast_arrays(*arrays: Tensor) -> tuple[Tensor, ...]:
    """Return the tensors broadcast to one shape."""
    if arrays:
        require_same_framework(adapter_of(arrays[0]), arrays)
    shape = broadcast_shapes(*[x.shape for x in arrays])
    return tuple([broadcast_beside(x, shape) for x in arrays])
