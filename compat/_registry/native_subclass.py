"""A class is declared once, and each instance belongs to a subclass that adds a native base.

The subclass stands in for the declared class wherever Python allows: the two are equal and hash
alike, `type(self).count += 1` reaches the declared class, and `super(type(self), self)` skips
both. Only `is` tells them apart, and `declared_class` is the answer to that.
"""

from __future__ import annotations

import copyreg
from abc import ABC
from collections.abc import Callable, Sequence
from functools import cache
from operator import getitem
from types import FunctionType
from typing import Any

from compat._registry.loading import Backend, lock


class _SkipInitSubclass:
    """Keeps the subclass from its class's `__init_subclass__`, which may register subclasses."""

    def __init_subclass__(cls) -> None:
        pass


class _SkipInitSubclassOfABC(ABC):  # noqa: B024
    """The same, laid out like a class whose first base is `ABC`, so `__class__` can be assigned."""

    def __init_subclass__(cls) -> None:  # noqa: B027
        pass


def _skipping_for(declared: Any) -> type[Any]:
    while declared not in (ABC, object):
        declared = declared.__base__
    return _SkipInitSubclassOfABC if declared is ABC else _SkipInitSubclass


class _StandIn(type):
    def __eq__(cls, other: object) -> bool:
        return cls is other or _declared(cls) is other

    def __ne__(cls, other: object) -> bool:
        return not cls == other

    def __hash__(cls) -> int:
        return type.__hash__(_declared(cls))

    def __setattr__(cls, name: str, value: object) -> None:
        # A patched method stays here, since whoever patched it will delete it from here.
        if _declared(cls) is cls or callable(value) or hasattr(value, "__get__"):
            super().__setattr__(name, value)
        else:
            setattr(_declared(cls), name, value)


class _BehindDeclared(_StandIn):
    """Follows the declared class in the MRO, so that `super(type(self), self)` passes both.

    Python may stop caching the attributes of such a class, so only those that need it get it.
    """

    def mro(cls) -> list[type]:
        order = super().mro()
        if cls.__bases__[0] in (_SkipInitSubclass, _SkipInitSubclassOfABC):
            order.insert(0, order.pop(2))
        return order


def _declared(cls: type[Any]) -> Any:
    return cls.__dict__.get("_compat_declared", cls)


def declared_class(instance: object) -> type[Any]:
    """Return `type(instance)` as its author wrote it."""
    cls = type(instance)
    return _declared(cls) if isinstance(cls, _StandIn) else cls


def _calls_super_on_own_type(declared: type[Any]) -> bool:
    for method in vars(declared).values():
        while isinstance(method, FunctionType):
            names = method.__code__.co_names
            if "super" in names and ("__class__" in names or "type" in names):
                return True
            method = vars(method).get("__wrapped__")
    return False


def _most_derived(classes: Sequence[type[Any]]) -> tuple[type[Any], ...]:
    distinct = list(dict.fromkeys(classes))
    return tuple(a for a in distinct if not any(a in b.__mro__[1:] for b in distinct))


@cache
def _metaclass(*metaclasses: type[Any]) -> Any:
    bases = _most_derived(metaclasses)
    made = bases[0] if len(bases) == 1 else type(bases[0].__name__, bases, {})
    copyreg.pickle(made, _pickled)
    return made


def _pickled(cls: type[Any]) -> Any:
    """Pickle finds a class by its name, which leads to the declared one."""
    return cls.__qualname__ if _declared(cls) is cls else (getitem, ([_declared(cls)], 0))


def native_subclass(
    declared: Any,
    backend: Backend,
    base: type[Any],
    *,
    counterpart: Callable[[str], Any] | None = None,
    behind: Sequence[type[Any]] = (),
) -> Any:
    """Return the class of the instances of `declared` under `backend`, made on first use.

    Methods are looked up in `declared`, then in `base`, then in `behind`. An ancestor of
    `declared` that is named in `behind` thereby yields to `base`. `counterpart` gives the native
    class of a name, or `None`: it is asked about each of compat's own classes that `declared`
    derives from, and its answers come just before `base`.
    """
    with lock:
        # On the class itself, so that they live as long as it does and no subclass inherits them.
        if "_compat_subclasses" not in declared.__dict__:
            declared._compat_subclasses = {}
        if backend.name not in declared._compat_subclasses:
            own = [cls.__name__ for cls in declared.__mro__ if cls.__module__.startswith("compat.")]
            namesakes = [cls for cls in map(counterpart, own) if cls] if counterpart else []
            # With `base` last, or `behind` would come between it and the classes derived from it.
            ahead = [cls for cls in _most_derived(namesakes) if cls not in base.__mro__]
            bases = (_skipping_for(declared), declared, *ahead, base, *behind)
            namespace = {
                "__module__": declared.__module__,
                "__qualname__": declared.__qualname__,
                "__doc__": declared.__doc__,
                "_compat_backend": backend.name,
                "_compat_base": base,
            }
            stand_in = _BehindDeclared if _calls_super_on_own_type(declared) else _StandIn
            made = _metaclass(stand_in, *map(type, bases))(declared.__name__, bases, namespace)
            made._compat_declared = declared  # last, or ABCMeta's own writes would be passed on
            declared._compat_subclasses[backend.name] = made
        return declared._compat_subclasses[backend.name]


def set_public_module(namespace: dict[str, Any]) -> None:
    """Name a public module's classes after it, so that pickles outlive private file names."""
    for name in namespace["__all__"]:
        if isinstance(namespace[name], type):
            namespace[name].__module__ = namespace["__name__"]
