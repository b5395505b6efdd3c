"""`__torch_function__`, by which an object that is no tensor takes over torch's functions.

It is looked for only once a function has refused its arguments, so tensors pay nothing for it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from compat._registry.dispatch import is_tensor


def overloading(*arguments: Any) -> list[Any]:
    """Return one argument of each class that overloads: from the left, but subclasses first."""
    found: list[Any] = []
    for argument in arguments:
        for x in argument if isinstance(argument, (list, tuple)) else [argument]:
            kind = type(x)
            if is_tensor(x) or not callable(getattr(kind, "__torch_function__", None)):
                continue
            if kind not in map(type, found):
                parents = (i for i, other in enumerate(found) if isinstance(x, type(other)))
                found.insert(next(parents, len(found)), x)
    return found


def handed_to(
    objects: list[Any], function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    types = tuple(map(type, objects))
    for x in objects:
        result = x.__torch_function__(function, types, args, kwargs)
        if result is not NotImplemented:
            return result
    names = ", ".join(kind.__name__ for kind in types)
    raise TypeError(f"the __torch_function__ of {names} does not implement {function.__name__}")
