"""How torch's functions read sizes and axes."""

from __future__ import annotations

from typing import Any

from compat._ops.checks import as_axes, as_axis, as_ints
from compat._ops.reshaping import reshape
from compat._registry.dispatch import adapter_of
from compat._typing import Shape, Tensor


def sizes_from(spread: tuple[Any, ...], named: Any = None) -> Any:
    """Return the sizes of `f(2, 3)`, `f((2, 3))` or `f(size=(2, 3))`, unchecked."""
    if named is not None:
        if spread:
            raise TypeError("the sizes were given twice: by position and by name")
        spread = (named,)
    if len(spread) == 1 and type(spread[0]) is not int:
        return tuple(spread[0]) if isinstance(spread[0], (tuple, list)) else as_ints(spread[0])
    if not spread:
        raise TypeError("the sizes are missing. For a tensor with no axes, pass ().")
    return spread


def shape_of(x: Tensor) -> Any:
    try:
        return x.shape
    except AttributeError:
        adapter_of(x)  # raises, and says what `x` is
        raise


def dim_of(x: Tensor, dim: int) -> int:
    """Return `dim` counted from the front. As in torch, a tensor with no axes takes 0 and -1."""
    return as_axis(dim, len(shape_of(x)) or 1)


def dims_of(x: Tensor, dims: Any) -> Shape:
    return as_axes(as_ints(dims), len(shape_of(x)) or 1)


def with_axis(x: Tensor) -> Tensor:
    """Return `x`, with one axis if it has none."""
    return x if len(shape_of(x)) else reshape(x, (1,))
