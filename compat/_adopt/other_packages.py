"""Follows the views that the functions of a package that is not adopted make."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from compat._adopt.kinds import ADAPTER, PLAIN, is_tensor
from compat._devices.placement import device_of
from compat._grad.flags import requires_grad
from compat._ops import aliasing
from compat._typing import Tensor
from compat.torch._functions.slices import positions_among
from compat.torch._table import FUNCTIONS

_own = ADAPTER.aliasing


def lending(function: Any, /, *args: Any, **kwargs: Any) -> Callable[[], Any]:
    """Return this call of another package's function, ready to be made from the caller's frame."""
    for x in (*args, *kwargs.values()) if kwargs else args:
        if type(x) not in PLAIN and is_tensor(x):
            return partial(_noting_views, function, args, kwargs)
    return partial(function, *args, **kwargs) if callable(function) else function


def _noting_views(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Note the views that the function makes, so that a write reaches them and their base."""
    result = function(*args, **kwargs)
    for part in result if type(result) is list or type(result) is tuple else (result,):
        if type(part) not in PLAIN and is_tensor(part) and _own.base_of(part) is None:
            for x in (*args, *kwargs.values()):
                if x is not part and is_tensor(x) and _own.shares_memory(part, x):
                    _note_view(part, x)
                    break
    return result


def _note_view(result: Tensor, x: Tensor) -> None:
    if result.dtype is not x.dtype or requires_grad(result) != requires_grad(x):
        return
    wanted, own = [(tuple(y.shape), *ADAPTER.shapes.layout(y)) for y in (result, x)]
    made = [result]

    def same_elements(base: Tensor) -> Tensor:
        if made:  # the first time, it is the function's own result, with its graph
            return made.pop()
        places = positions_among(own, wanted)
        return FUNCTIONS["take"](base, FUNCTIONS["as_tensor"](places, device=device_of(base)))

    aliasing.viewed(same_elements, x, (), {}, True)
