"""Joining tensors, and cutting them into pieces."""

from __future__ import annotations

from collections.abc import Sequence
from operator import index

from compat._ops.checks import UNKNOWN, as_axis, as_ints, known, require_rank
from compat._ops.promotion import ANY, promoted, require_compatible
from compat._ops.reshaping import reshape
from compat._registry.dispatch import adapter_of, require_same_framework, require_tensor
from compat._registry.overrides import overridable
from compat._typing import Tensor, TensorLike


@overridable
def concat(arrays: Sequence[TensorLike], /, *, axis: int | None = 0) -> Tensor:
    """Join tensors along an existing axis. With `axis=None` they are flattened first.

    As in torch, a tensor of shape (0,) fits anywhere.

    >>> compat.concat([compat.arange(2), compat.arange(3)]).tolist()
    [0, 1, 0, 1, 2]
    """
    tensors = _alike("concat", arrays)
    if axis is None:
        tensors = [reshape(x, -1) for x in tensors]
    position = 0 if axis is None else index(axis)
    shaped = [x for x in tensors if tuple(x.shape) != (0,)]
    if shaped:
        position = as_axis(position, shaped[0].ndim)
        # An empty vector takes the shape of the others, so that it stays in the graph.
        empty = [0 if i == position else size for i, size in enumerate(shaped[0].shape)]
        if len(shaped) < len(tensors):
            kept = shaped if UNKNOWN in empty else tensors
            tensors = [reshape(x, empty) if tuple(x.shape) == (0,) else x for x in kept]
        _require_joinable(tensors, position)
    try:
        return adapter_of(tensors[0]).shapes.concat(tensors, position if shaped else 0)
    except Exception:
        require_compatible(*tensors)
        raise


@overridable
def stack(arrays: Sequence[TensorLike], /, *, axis: int = 0) -> Tensor:
    """Join tensors of one shape along a new axis.

    >>> compat.stack([compat.arange(2), compat.arange(2)], axis=1).tolist()
    [[0, 0], [1, 1]]
    """
    tensors = _alike("stack", arrays)
    position = as_axis(axis, require_rank(tensors[0].ndim + 1))
    _require_joinable(tensors, None)
    try:
        return adapter_of(tensors[0]).shapes.stack(tensors, position)
    except Exception:
        require_compatible(*tensors)
        raise


def _alike(function: str, arrays: Sequence[Tensor]) -> Sequence[Tensor]:
    """Return the tensors with one dtype."""
    if not isinstance(arrays, (list, tuple)):
        raise TypeError(f"{function} takes a list or tuple of tensors, not {type(arrays).__name__}")
    if not arrays:
        raise ValueError(f"{function} needs at least one tensor")
    require_same_framework(adapter_of(arrays[0]), arrays)
    return promoted(function, ANY, *arrays)[1]


def _require_joinable(tensors: Sequence[Tensor], axis: int | None) -> None:
    first = tuple(tensors[0].shape)
    for x in tensors[1:]:
        shape = tuple(x.shape)
        if len(shape) != len(first) or [
            i
            for i in range(len(first))
            if i != axis and first[i] != shape[i] and UNKNOWN not in (first[i], shape[i])
        ]:
            raise ValueError(f"cannot join the shapes {first} and {shape}")


@overridable
def unstack(x: Tensor, /, *, axis: int = 0) -> tuple[Tensor, ...]:
    """Return the slices of `x` along `axis`, each without that axis."""
    adapter = adapter_of(x)
    position = as_axis(axis, x.ndim)
    return tuple(adapter.shapes.unstack(x, position)) if known(x.shape[position]) else ()


@overridable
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

    >>> [piece.tolist() for piece in compat.split(compat.arange(5), size=2)]
    [[0, 1], [2, 3], [4]]
    """
    require_tensor(x)
    shape = x.shape
    position = as_axis(axis, len(shape))
    length = known(shape[position])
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
    return tuple(cut(x, sizes, position))


@overridable
def cut(x: Tensor, sizes: list[int], axis: int) -> Sequence[Tensor]:
    """`split`, by sizes that add up, along an axis that counts from the front."""
    return adapter_of(x).shapes.split(x, sizes, axis)
