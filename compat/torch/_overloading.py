"""`__torch_function__`, by which an object or a subclass of `Tensor` takes over torch's functions.

An object that is no tensor is looked for only once a function has refused its arguments, and a
subclass only once one has an instance. So plain tensors pay nothing for it.
"""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from compat._registry.dispatch import is_tensor
from compat._registry.native_subclass import declared_class


class state:
    has_tensors = False
    """Whether a subclass of `Tensor` that overloads has had an instance."""


_is_paused = ContextVar("is_paused", default=False)


class DisableTorchFunctionSubclass:
    """Inside this block, a tensor of a subclass is taken for a plain one."""

    def __enter__(self) -> None:
        self._token = _is_paused.set(True)

    def __exit__(self, *error: object) -> None:
        _is_paused.reset(self._token)


def off(*args: Any, **kwargs: Any) -> Any:
    """As the `__torch_function__` of a class, this says that it overloads nothing."""
    return NotImplemented


def overloads(kind: type) -> bool:
    handler = getattr(kind, "__torch_function__", None)
    return callable(handler) and handler is not off


def _is_subclass_instance(x: Any) -> bool:
    return hasattr(type(x), "_compat_base") and not _is_paused.get()


def overloading(*arguments: Any, tensors: bool = False) -> list[Any]:
    """Return one argument of each class that overloads: from the left, but subclasses first."""
    found: list[Any] = []
    for argument in arguments:
        for x in argument if isinstance(argument, (list, tuple)) else [argument]:
            kind = type(x)
            if not overloads(kind) or (is_tensor(x) and not (tensors and _is_subclass_instance(x))):
                continue
            if kind not in map(type, found):
                parents = (
                    i for i, other in enumerate(found) if isinstance(x, declared_class(other))
                )
                found.insert(next(parents, len(found)), x)
    return found


def with_subclasses(*arguments: Any) -> list[Any]:
    """As `overloading`, if a tensor is among those that overload, and otherwise none."""
    found = [] if _is_paused.get() else overloading(*arguments, tensors=True)
    return found if any(map(is_tensor, found)) else []


def dispatched(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    objects = with_subclasses(*args, *kwargs.values())
    return handed_to(objects, function, args, kwargs) if objects else function(*args, **kwargs)


def handed_to(
    objects: list[Any], function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    types = tuple(map(declared_class, objects))
    for x in objects:
        handler = x.__torch_function__
        if is_tensor(x) and isinstance(getattr(handler, "__self__", None), type):
            handler = declared_class(x).__torch_function__  # so that `cls` is the user's class
        result = handler(function, types, args, kwargs)
        if result is not NotImplemented:
            return result
    names = ", ".join(kind.__name__ for kind in types)
    raise TypeError(f"the __torch_function__ of {names} does not implement {function.__name__}")
