"""Writing in place, with gradients, and the views that must see it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from compat._ops.conversion import assign
from compat._typing import Shape, Tensor


def viewed(function: Callable[..., Any], x: Tensor, args: Any, kwargs: Any, always: bool) -> Any:
    return function(x, *args, **kwargs)


def before_write(x: Tensor) -> Tensor:
    """Return `x` for computing what is then written into it: `write(x, f(before_write(x)))`."""
    return x


def write(x: Tensor, value: Any, fresh: bool = False) -> Tensor:
    """`x.copy_(value)` as in torch. `fresh` says that nothing else holds `value`."""
    return assign(x, value)


def become(x: Tensor, change: Callable[[Tensor], Tensor]) -> Tensor:
    raise NotImplementedError


def resize(x: Tensor, shape: Shape) -> None:
    raise NotImplementedError
