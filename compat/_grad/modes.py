"""Turning gradient recording on and off: per thread, in every imported framework."""

from __future__ import annotations

from typing import TypeAlias, overload

from compat._grad.scope import Function, OpenScopes, Scope
from compat._registry import loading
from compat._registry.loading import Backend
from compat._registry.selection import active_adapter, get_backend

Flags: TypeAlias = dict[str, bool]


class GradMode(Scope[Flags]):
    _open = OpenScopes[Flags]()

    def __init__(self, flag: bool) -> None:
        self._flag = flag

    def _apply(self) -> Flags:
        saved = {}
        for backend in loading.imported_backends() or [get_backend()]:
            if backend._has("grad", "set_enabled"):
                saved[backend.name] = backend._adapter.grad.is_enabled()
                backend._adapter.grad.set_enabled(self._flag)
        return saved

    def _restore(self, saved: Flags) -> None:
        for name, flag in saved.items():
            loading.loaded[name]._adapter.grad.set_enabled(flag)


class _AppliedMode(GradMode):
    """Takes effect when it is made, so that it also works as a plain call."""

    def __init__(self, flag: bool) -> None:
        super().__init__(flag)
        self._before: Flags | None = self._apply()

    def _undo(self) -> None:
        if self._before is not None:
            self._restore(self._before)
            self._before = None

    def __enter__(self) -> None:
        self._undo()
        super().__enter__()

    def __call__(self, function: Function) -> Function:
        self._undo()
        return super().__call__(function)


def _join_open_modes(backend: Backend) -> None:
    """Bring a framework that loads inside a block under that block's mode."""
    for entry in GradMode._open.entries if backend._has("grad", "set_enabled") else ():
        assert isinstance(entry.scope, GradMode)
        entry.saved[backend.name] = backend._adapter.grad.is_enabled()
        backend._adapter.grad.set_enabled(entry.scope._flag)


loading.on_load.append(_join_open_modes)


@overload
def no_grad() -> GradMode: ...
@overload
def no_grad(function: Function, /) -> Function: ...
def no_grad(function: Function | None = None, /) -> GradMode | Function:
    """Stop recording gradients. A context manager and a decorator."""
    return GradMode(False) if function is None else GradMode(False)(function)


@overload
def enable_grad() -> GradMode: ...
@overload
def enable_grad(function: Function, /) -> Function: ...
def enable_grad(function: Function | None = None, /) -> GradMode | Function:
    """Record gradients again. A context manager and a decorator."""
    return GradMode(True) if function is None else GradMode(True)(function)


def set_grad_enabled(flag: bool) -> GradMode:
    """Record gradients or not. A context manager, a decorator, or, as in torch, a plain call."""
    if not isinstance(flag, bool):
        raise TypeError(f"set_grad_enabled takes True or False, not {type(flag).__name__}")
    return _AppliedMode(flag)


def is_grad_enabled() -> bool:
    """Return whether the active framework records gradients in this thread."""
    return active_adapter().grad.is_enabled()
