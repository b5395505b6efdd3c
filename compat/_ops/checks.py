"""Checks of axes and shapes. A bad axis is an `IndexError`, and a bad shape a `ValueError`."""

from __future__ import annotations

from collections.abc import Sequence
from operator import index
from typing import TYPE_CHECKING, Any

from compat._typing import Axes, Scalar, Shape, ShapeLike

if TYPE_CHECKING:
    from typing_extensions import TypeIs

MAX_AXES = 9  # Paddle's limit
REFUSALS = (RuntimeError, TypeError, ValueError, IndexError, AttributeError, OverflowError)
"""What a kernel raises for input that it cannot take. torch's checkpoint ends by another error."""
_MAX_ELEMENTS = 2**58  # past this, a size in bytes overflows


def as_axis(axis: int, ndim: int) -> int:
    """Return `axis` counted from the front."""
    if not isinstance(axis, int):
        axis = index(axis)
    if not -ndim <= axis < ndim:
        raise IndexError(f"axis {axis} is out of range for a tensor with {ndim} axes")
    return axis + ndim if axis < 0 else axis


def as_ints(value: int | Sequence[int]) -> Shape:
    if isinstance(value, (tuple, list, range)):
        return tuple([item if isinstance(item, int) else index(item) for item in value])
    if len(getattr(value, "shape", ())) == 1:
        return as_ints(value.tolist())  # type: ignore[union-attr]
    return (index(value),)  # type: ignore[arg-type]


def as_axes(axes: Axes, ndim: int) -> Shape:
    """Return distinct axes counted from the front. `None` means all of them."""
    if axes is None:
        return tuple(range(ndim))
    found = tuple([as_axis(axis, ndim) for axis in as_ints(axes)])
    if [i for i in range(len(found)) if found[i] in found[:i]]:
        raise ValueError(f"an axis is repeated in {as_ints(axes)}")
    return found


def as_shape(shape: ShapeLike) -> Shape:
    sizes = shape if isinstance(shape, tuple) else as_ints(shape)
    count = 1
    for size in sizes:
        if not isinstance(size, int):
            sizes = as_shape(as_ints(sizes))
            count = 1
            break
        if size < 0:
            raise ValueError(f"a size cannot be negative, as in the shape {tuple(sizes)}")
        count *= size or 1
    if count > _MAX_ELEMENTS or len(sizes) > MAX_AXES:
        raise ValueError(
            f"the shape {tuple(sizes)} is too large: a tensor has at most {MAX_AXES} axes "
            "and 2**58 elements"
        )
    return sizes


def count_of(sizes: Sequence[int]) -> int:
    """`math.prod`, at which Paddle's tracer would split its graph."""
    count = 1
    for size in sizes:
        count *= size
    return count


def as_scalar(value: Any) -> Scalar:
    """Return a Python or NumPy scalar as a Python one."""
    if type(value).__module__ == "numpy" and getattr(value, "shape", None) == ():
        value = value.item()
    if isinstance(value, (int, float, complex)):
        return value
    raise TypeError(
        f"expected a tensor or a number, not {type(value).__name__}. "
        "Make a tensor with compat.asarray(...)."
    )


def absent(x: object) -> TypeIs[None]:
    """`x is None`, for what may be a tensor: Paddle's tracer splits its graph at that branch."""
    return x is None


def one_of(name: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def broadcast_shapes(*shapes: Sequence[int]) -> Shape:
    """Return the shape that `shapes` broadcast to."""
    shapes = tuple([tuple(shape) for shape in shapes])
    ndim = max([0, *[len(shape) for shape in shapes]])
    result = [1] * ndim
    for shape in shapes:
        for position, size in zip(range(ndim - len(shape), ndim), shape):
            if result[position] == 1:
                result[position] = size
            elif size not in (1, result[position]):
                listed = " and ".join([str(shape) for shape in shapes])
                raise ValueError(f"the shapes {listed} do not broadcast together")
    return tuple(result)
