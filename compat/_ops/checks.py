"""Checks of axes and shapes. A bad axis is an `IndexError`, and a bad shape a `ValueError`."""

from __future__ import annotations

from collections.abc import Sequence
from operator import index
from typing import TYPE_CHECKING, Any

from compat._errors import UnsupportedError
from compat._typing import Axes, Scalar, Shape, ShapeLike

if TYPE_CHECKING:
    pass

MAX_AXES = 9  # Paddle's limit
REFUSALS = (RuntimeError, TypeError, ValueError, IndexError, AttributeError, OverflowError)
"""What a kernel raises for input that it cannot take.

Not `Exception`: torch ends the recomputation of a checkpoint by raising one, which must pass.
"""
UNKNOWN = -1
"""What a shape holds for a size that may vary, such as the batch, while a function is traced."""
_MAX_ELEMENTS = 2**58  # past this, a size in bytes overflows


class UnknownSizeError(UnsupportedError, TypeError):
    """A traced call needs a size that is unknown.

    It is a `TypeError` because at that Paddle's bytecode tracer runs the call eagerly instead.
    """


def _as_int(value: Any) -> int:
    """As on torch, a tensor of one element is an integer whatever its axes."""
    if isinstance(value, int):
        return int(value)
    shape = tuple(getattr(value, "shape", ()))
    return index(value.item() if shape and shape == (1,) * len(shape) else value)


def as_axis(axis: int, ndim: int) -> int:
    """Return `axis` counted from the front."""
    if not isinstance(axis, int):
        axis = _as_int(axis)
    if not -ndim <= axis < ndim:
        raise IndexError(f"axis {axis} is out of range for a tensor with {ndim} axes")
    return axis + ndim if axis < 0 else axis


def as_ints(value: int | Sequence[int]) -> Shape:
    if isinstance(value, (tuple, list, range)):
        return tuple([item if isinstance(item, int) else _as_int(item) for item in value])
    if len(getattr(value, "shape", ())) == 1:
        return as_ints(value.tolist())  # type: ignore[union-attr]
    return (_as_int(value),)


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
            raise ValueError(
                f"a size cannot be negative, as in the shape {tuple(sizes)}. If it was read from "
                "a traced tensor, give that axis a fixed size in the input specification."
            )
        count *= size or 1
    if count > _MAX_ELEMENTS or len(sizes) > MAX_AXES:
        raise ValueError(
            f"the shape {tuple(sizes)} is too large: a tensor has at most {MAX_AXES} axes "
            "and 2**58 elements"
        )
    return sizes


def require_rank(ndim: int) -> int:
    if ndim > MAX_AXES:
        raise ValueError(f"a tensor has at most {MAX_AXES} axes, and this one would have {ndim}")
    return ndim


def known(size: int) -> int:
    """Return a size that was read from a shape, for arithmetic: it must not be `UNKNOWN`."""
    if size < 0:
        raise UnknownSizeError(
            "this call computes with a size that is unknown while the function is traced. "
            "Give that axis a fixed size in the input specification."
        )
    return size


def count_of(sizes: Sequence[int]) -> int:
    """Return the product of sizes, which must be known."""
    count = 1
    for size in sizes:
        count *= known(size)
    return count


def merged(sizes: Sequence[int]) -> int:
    """Return the size of these axes as one, for `reshape`: `UNKNOWN` if any of them is."""
    return UNKNOWN if UNKNOWN in sizes else count_of(sizes)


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


def one_of(name: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def broadcast_shapes(*shapes: Sequence[int]) -> Shape:
    """Return the shape that `shapes` broadcast to."""
    shapes = tuple([as_ints(shape) for shape in shapes])
    ndim = max([0, *[len(shape) for shape in shapes]])
    result = [1] * ndim
    for shape in shapes:
        for position, size in zip(range(ndim - len(shape), ndim), shape):
            if result[position] == 1:
                result[position] = size
            elif size not in (1, result[position]):
                if UNKNOWN in (size, result[position]):  # it must be 1 or the other
                    result[position] = max(size, result[position])
                    continue
                listed = " and ".join([str(shape) for shape in shapes])
                raise ValueError(f"the shapes {listed} do not broadcast together")
    return tuple(result)
