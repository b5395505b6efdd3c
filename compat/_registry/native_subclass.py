"""A class is declared once, and each instance belongs to its twin: the class plus a native base."""

from __future__ import annotations

from typing import Any

from compat._registry.loading import Backend, lock


class _Quiet:
    """Keeps a twin from the `__init_subclass__` of its class, which may register subclasses."""

    def __init_subclass__(cls) -> None:
        pass


def native_subclass(declared: Any, backend: Backend, base: type[Any]) -> Any:
    with lock:
        # On the class itself, so that they live as long as it does and no subclass inherits them.
        if "_compat_twins" not in declared.__dict__:
            declared._compat_twins = {}
        if backend.name not in declared._compat_twins:
            namespace = {
                "__module__": declared.__module__,
                "__qualname__": declared.__qualname__,
                "__doc__": declared.__doc__,
                "_compat_declared": declared,
                "_compat_backend": backend.name,
                "_compat_base": base,
            }
            declared._compat_twins[backend.name] = type(declared)(
                declared.__name__, (_Quiet, declared, base), namespace
            )
        return declared._compat_twins[backend.name]


def set_public_module(namespace: dict[str, Any]) -> None:
    """Name a public module's classes after it, so that pickles outlive private file names."""
    for name in namespace["__all__"]:
        if isinstance(namespace[name], type):
            namespace[name].__module__ = namespace["__name__"]
