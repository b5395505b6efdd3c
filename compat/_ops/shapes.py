"""Functions that rearrange the elements of one tensor."""

from __future__ import annotations

from collections.abc import Sequence
from operator import index

from compat._ops.checks import (
    MAX_AXES,
    REFUSALS,
    as_axes,
    as_axis,
    as_ints,
    as_shape,
    broadcast_shapes,
    count_of,
    one_of,
)
from compat._ops.promotion import ANY, promoted, require_compatible
from compat._registry import dispatch
from compat._registry.dispatch import adapter_of, require_same_framework, require_tensor
from compat._typing import Axes, Shape, ShapeLike, Tensor


def reshape(x: Tensor, /, shape: ShapeLike, *, copy: bool | None = None) -> Tensor:
    """Return the elements of `x` in a new shape, in which one size may be -1."""
    adapter = dispatch.first
    if copy is None and isinstance(x, adapter.TYPES) and isinstance(shape, tuple):
        try:
            if 0 not in shape and len(shape) <= MAX_AXES:
                return adapter.shapes.reshape(x, shape)
        except REFUSALS:
            pass
    adapter = adapter_of(x)
    sizes = _resolved(x, shape)
    if copy is False and sizes != tuple(x.shape) and adapter.creation.contiguous(x) is not x:
        raise ValueError("this reshape may need a copy. Leave out copy=False.")
    return adapter.shapes.reshape(adapter.creation.clone(x) if copy else x, sizes)


def _resolved(x: Tensor, shape: ShapeLike) -> Shape:
    sizes = as_ints(shape)
    count = count_of(x.shape)
    known = count_of(as_shape([1 if size == -1 else size for size in sizes]))
    if len([size for size in sizes if size == -1]) == 1 and known and count % known == 0:
        return tuple([count // known if size == -1 else size for size in sizes])
    if -1 in sizes or known != count:
        raise ValueError(f"cannot reshape a tensor of shape {tuple(x.shape)} to {sizes}")
    return sizes


def permute_dims(x: Tensor, /, axes: Sequence[int]) -> Tensor:
    """Return `x` with its axes in the order `axes`."""
    adapter = dispatch.first
    try:
        if isinstance(axes, tuple) and (
            adapter.STRICT or (isinstance(x, adapter.TYPES) and len(axes) == x.ndim)
        ):
            return adapter.shapes.permute(x, axes)
    except REFUSALS:
        pass
    return adapter_of(x).shapes.permute(x, _permutation(axes, x.ndim))


def _permutation(axes: Sequence[int], ndim: int) -> Shape:
    order = as_axes(as_ints(axes), ndim)
    if len(order) != ndim:
        raise ValueError(f"{as_ints(axes)} does not name each of the {ndim} axes")
    return order


def matrix_transpose(x: Tensor, /) -> Tensor:
    """Return `x` with its last two axes swapped."""
    adapter = adapter_of(x)
    ndim = require_matrices("matrix_transpose", x)
    return adapter.shapes.permute(x, (*range(ndim - 2), ndim - 1, ndim - 2))


def require_matrices(function: str, x: Tensor) -> int:
    ndim: int = x.ndim
    if ndim < 2:
        raise ValueError(f"{function} needs at least 2 axes, not the shape {tuple(x.shape)}")
    return ndim


def moveaxis(x: Tensor, source: int | Sequence[int], destination: int | Sequence[int], /) -> Tensor:
    """Return `x` with the axes `source` moved to `destination`, and the rest in their order."""
    adapter = adapter_of(x)
    sources, targets = as_axes(source, x.ndim), as_axes(destination, x.ndim)
    if len(sources) != len(targets):
        raise ValueError("moveaxis needs one destination for each source")
    order = [axis for axis in range(x.ndim) if axis not in sources]
    for target in range(x.ndim):
        if target in targets:
            order.insert(target, sources[targets.index(target)])
    return adapter.shapes.permute(x, tuple(order))


def expand_dims(x: Tensor, /, axis: int | Sequence[int] = 0) -> Tensor:
    """Return `x` with a new axis of size 1 at each position `axis` of the result."""
    adapter = dispatch.first
    if adapter.STRICT and isinstance(axis, int):
        try:
            return adapter.shapes.expand_dims(x, axis)
        except REFUSALS:
            pass
    adapter = adapter_of(x)
    ndim = x.ndim
    if isinstance(axis, int) and -ndim - 1 <= axis <= ndim < MAX_AXES:
        return adapter.shapes.expand_dims(x, axis)
    shape = list(x.shape)
    for position in sorted(as_axes(axis, ndim + len(as_ints(axis)))):
        shape.insert(position, 1)
    return reshape(x, as_shape(shape))


def squeeze(x: Tensor, /, axis: int | Sequence[int]) -> Tensor:
    """Return `x` without the axes `axis`, which must have size 1."""
    adapter = adapter_of(x)
    shape = x.shape
    axes = (
        (as_axis(axis, len(shape)),)
        if isinstance(axis, int)
        else as_axes(as_ints(axis), len(shape))
    )
    for position in axes:
        if shape[position] != 1:
            raise ValueError(f"cannot squeeze axis {position} of shape {tuple(shape)}: it is not 1")
    return adapter.shapes.squeeze(x, axes) if axes else x


def broadcast_to(x: Tensor, /, shape: ShapeLike) -> Tensor:
    """Return `x` broadcast to `shape`. Treat the result as read-only: it may share memory."""
    adapter = adapter_of(x)
    sizes = as_shape(shape)
    try:
        return adapter.shapes.broadcast_to(x, sizes)
    except Exception:
        if broadcast_shapes(x.shape, sizes) != tuple(sizes):
            raise ValueError(f"cannot broadcast {tuple(x.shape)} to {tuple(sizes)}") from None
        raise


def broadcast_arrays(*arrays: Tensor) -> tuple[Tensor, ...]:
    """Return the tensors broadcast to one shape."""
    if arrays:
        require_same_framework(adapter_of(arrays[0]), arrays)
    shape = broadcast_shapes(*[x.shape for x in arrays])
    return tuple([x if tuple(x.shape) == shape else broadcast_to(x, shape) for x in arrays])


def meshgrid(*arrays: Tensor, indexing: str = "xy") -> tuple[Tensor, ...]:
    """Return coordinate grids from 1-d tensors. With "xy" the first two axes are swapped."""
    one_of("indexing", indexing, ("xy", "ij"))
    axes = list(range(len(arrays)))
    if indexing == "xy" and len(axes) > 1:
        axes = [1, 0, *axes[2:]]
    lines = []
    for axis, x in zip(axes, arrays):
        require_tensor(x)
        if x.ndim != 1:
            raise ValueError(f"meshgrid takes 1-d tensors, not the shape {tuple(x.shape)}")
        lines.append(reshape(x, [x.shape[0] if i == axis else 1 for i in range(len(arrays))]))
    return broadcast_arrays(*lines)


def flip(x: Tensor, /, *, axis: Axes = None) -> Tensor:
    """Return `x` reversed along `axis`, by default along all."""
    adapter = adapter_of(x)
    axes = as_axes(axis, x.ndim)
    return adapter.shapes.flip(x, axes) if axes and 0 not in x.shape else adapter.creation.clone(x)


def roll(x: Tensor, /, shift: int | Sequence[int], *, axis: Axes = None) -> Tensor:
    """Return `x` shifted in a circle along `axis`, or as if flattened."""
    adapter = adapter_of(x)
    if axis is None:
        return reshape(roll(reshape(x, (count_of(x.shape),)), shift, axis=0), x.shape)
    axes, shifts = as_axes(axis, x.ndim), as_ints(shift)
    if len(shifts) not in (1, len(axes)):
        raise ValueError(f"roll got {len(shifts)} shifts for {len(axes)} axes")
    if not axes or 0 in x.shape:
        return adapter.creation.clone(x)
    steps = [shifts[i % len(shifts)] % x.shape[position] for i, position in enumerate(axes)]
    return adapter.shapes.roll(x, tuple(steps), axes)


def tile(x: Tensor, repetitions: ShapeLike, /) -> Tensor:
    """Return `x` repeated whole along each axis. The counts line up with the last axes."""
    adapter = adapter_of(x)
    counts = as_shape(repetitions)
    return adapter.shapes.tile(x, counts) if counts else adapter.creation.clone(x)


def tril(x: Tensor, /, *, k: int = 0) -> Tensor:
    """Return `x` with zeros above its `k`-th diagonal."""
    return adapter_of(x).shapes.tril(x, clamped_offset("tril", x, k))


def triu(x: Tensor, /, *, k: int = 0) -> Tensor:
    """Return `x` with zeros below its `k`-th diagonal."""
    return adapter_of(x).shapes.triu(x, clamped_offset("triu", x, k))


def clamped_offset(function: str, x: Tensor, offset: int) -> int:
    require_matrices(function, x)
    return int(min(max(index(offset), -x.shape[-2]), x.shape[-1]))


def narrow(x: Tensor, axis: int, start: int, length: int) -> Tensor:
    """Return `length` entries of `x` from `start` along `axis`. All three must be in range."""
    return adapter_of(x).shapes.narrow(x, axis, start, length)


def concat(arrays: Sequence[Tensor], /, *, axis: int | None = 0) -> Tensor:
    """Join tensors along an existing axis. With `axis=None` they are flattened first.

    As in torch, a tensor of shape (0,) fits anywhere.
    """
    if axis is None:
        return concat([reshape(x, -1) for x in _listed("concat", arrays)], axis=0)
    adapter = dispatch.first
    if adapter.STRICT and isinstance(arrays, (list, tuple)):
        try:
            return adapter.shapes.concat(arrays, axis)
        except REFUSALS:
            pass
    tensors = _alike("concat", arrays, axis)
    try:
        return adapter_of(tensors[0]).shapes.concat(tensors, axis)
    except Exception:
        _require_joinable(tensors, as_axis(axis, tensors[0].ndim))
        require_compatible(*tensors)
        raise


def stack(arrays: Sequence[Tensor], /, *, axis: int = 0) -> Tensor:
    """Join tensors of one shape along a new axis."""
    adapter = dispatch.first
    if adapter.STRICT and isinstance(arrays, (list, tuple)):
        try:
            return adapter.shapes.stack(arrays, axis)
        except REFUSALS:
            pass
    tensors = _alike("stack", arrays, None)
    ndim = len(tensors[0].shape)
    if ndim >= MAX_AXES:
        as_shape((1, *tensors[0].shape))
    position = as_axis(axis, ndim + 1)
    try:
        return adapter_of(tensors[0]).shapes.stack(tensors, position)
    except Exception:
        _require_joinable(tensors, None)
        require_compatible(*tensors)
        raise


def _listed(function: str, arrays: Sequence[Tensor]) -> Sequence[Tensor]:
    if not isinstance(arrays, (list, tuple)):
        raise TypeError(f"{function} takes a list or tuple of tensors, not {type(arrays).__name__}")
    if not arrays:
        raise ValueError(f"{function} needs at least one tensor")
    return arrays


def _alike(function: str, arrays: Sequence[Tensor], axis: int | None) -> Sequence[Tensor]:
    """Return the tensors with one dtype."""
    adapter = adapter_of(_listed(function, arrays)[0])
    dtype = (arrays[0].dtype,)
    # Paddle skips an empty tensor instead of checking it.
    plain = 0 not in arrays[0].shape
    for x in arrays[1:]:
        plain = plain and isinstance(x, adapter.TYPES) and x.dtype in dtype and 0 not in x.shape
    if plain:
        return arrays
    require_same_framework(adapter, arrays)
    tensors = promoted(function, ANY, *arrays)[1]
    if axis is not None and max([x.ndim for x in tensors]) > 1:
        tensors = [x for x in tensors if tuple(x.shape) != (0,)]
    _require_joinable(tensors, None if axis is None else as_axis(axis, tensors[0].ndim))
    return tensors


def _require_joinable(tensors: Sequence[Tensor], axis: int | None) -> None:
    others = [[-1 if i == axis else size for i, size in enumerate(x.shape)] for x in tensors]
    for x, shape in zip(tensors, others):
        if shape != others[0]:
            raise ValueError(
                f"cannot join the shapes {tuple(tensors[0].shape)} and {tuple(x.shape)}"
            )


def unstack(x: Tensor, /, *, axis: int = 0) -> tuple[Tensor, ...]:
    """Return the slices of `x` along `axis`, each without that axis."""
    adapter = adapter_of(x)
    position = as_axis(axis, x.ndim)
    return tuple(adapter.shapes.unstack(x, position)) if x.shape[position] else ()


def split(
    x: Tensor,
    /,
    *,
    size: int | Sequence[int] | None = None,
    sections: int | None = None,
    axis: int = 0,
) -> tuple[Tensor, ...]:
    """Cut `x` along `axis`: into pieces of `size`, or into so many equal `sections`.

    With one `size` the last piece may be shorter; a list of sizes must add up to the length. The
    argument is named because a bare number means opposite things in the two frameworks.
    """
    adapter = adapter_of(x)
    shape = x.shape
    position = as_axis(axis, len(shape))
    length = shape[position]
    if size is None and sections is not None:
        if index(sections) < 1 or length % sections:
            raise ValueError(f"cannot cut a length of {length} into {sections} equal sections")
        sizes = [length // sections] * sections
    elif size is None or sections is not None:
        raise TypeError("split takes either size= (of each piece) or sections= (how many)")
    elif isinstance(size, (list, tuple)):
        sizes = list(as_ints(size))
        if not sizes or min(sizes) < 0 or sum(sizes) != length:
            raise ValueError(f"the sizes {sizes} must not be negative, and must add up to {length}")
    else:
        step = index(size)  # type: ignore[arg-type]
        if step < 1:
            raise ValueError(f"the size of a piece must be at least 1, not {step}")
        sizes = [step] * (length // step) + ([length % step] if length % step or not length else [])
    return tuple(adapter.shapes.split(x, sizes, position))
