"""Functions that broadcast a tensor, or give it more axes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from compat._ops import shapes
from compat._ops.checks import UNKNOWN, as_ints, broadcast_shapes, known
from compat._registry.dispatch import is_tensor
from compat._typing import Tensor
from compat.torch._functions.views import unsqueeze
from compat.torch._sizes import shape_of, sizes_from
from compat.torch._table import export, method


def expanded(x: Tensor, size: Sequence[int]) -> Tensor:
    own = shape_of(x)
    size = as_ints(size) if any(map(is_tensor, size)) else size
    extra = len(size) - len(own)
    if -1 not in size or extra < 0:
        return shapes.broadcast_to(x, size)
    sizes = [own[i - extra] if n == -1 and i >= extra else n for i, n in enumerate(size)]
    return shapes.broadcast_to(x, sizes)


@method(view=True)
def expand(self: Tensor, *sizes: Any, size: Any = None, implicit: bool = False) -> Tensor:
    """Return this tensor broadcast to the sizes, in which -1 leaves an axis as it is."""
    return expanded(self, sizes_from(sizes, size))


@method(view=True)
def expand_as(self: Tensor, other: Tensor) -> Tensor:
    """Return this tensor broadcast to the shape of `other`."""
    shape = shape_of(other)
    return shapes.broadcast_to(self, shape if UNKNOWN in self.shape else [*map(known, shape)])


@export(view=True)
def broadcast_to(input: Tensor, size: Sequence[int]) -> Tensor:
    """Return `input` broadcast to `size`, in which -1 leaves an axis as it is."""
    return expanded(input, size)


@method(name="broadcast_to", view=True)
def broadcast_to_method(self: Tensor, *sizes: Any, size: Any = None) -> Tensor:
    """As `expand`."""
    return expanded(self, sizes_from(sizes, size))


@export()
def broadcast_tensors(*tensors: Tensor) -> tuple[Tensor, ...]:
    """Return the tensors broadcast to one shape."""
    shape = broadcast_shapes(*map(shape_of, tensors))
    if UNKNOWN in shape:
        return shapes.broadcast_arrays(*tensors)
    return tuple([x if tuple(x.shape) == shape else expand(x, shape) for x in tensors])


def _at_least(tensors: tuple[Any, ...], new_axes: tuple[tuple[int, ...], ...]) -> Any:
    """`new_axes` lists, for each rank that is too low, where to put axes."""
    if len(tensors) == 1 and is_tensor(tensors[0]):
        return _at_least(([*tensors],), new_axes)[0]
    found = []
    for x in tensors[0] if len(tensors) == 1 else tensors:
        rank = len(shape_of(x))
        found.append(unsqueeze(x, new_axes[rank]) if rank < len(new_axes) else x)  # type: ignore[arg-type]
    return tuple(found)


@export()
def atleast_1d(*tensors: Any) -> Any:
    """Return each tensor with at least one axis."""
    return _at_least(tensors, ((0,),))


@export()
def atleast_2d(*tensors: Any) -> Any:
    """Return each tensor with at least two axes. A vector becomes a row."""
    return _at_least(tensors, ((0, 1), (0,)))


@export()
def atleast_3d(*tensors: Any) -> Any:
    """Return each tensor with at least three axes. A vector's own is the middle one."""
    return _at_least(tensors, ((0, 1, 2), (0, 2), (2,)))
