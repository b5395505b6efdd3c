"""Turning gradient recording on and off: per thread, in every imported framework."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TypeAlias, TypeVar, overload

from compat._grad.higher_order import mode
from compat._grad.scope import Decorated, OpenScopes, Scope, call_and_restore
from compat._registry import loading
from compat._registry.loading import Backend
from compat._registry.selection import active_adapter, get_backend

Result = TypeVar("Result")
Flags: TypeAlias = list[tuple[Callable[[bool], None], bool]]
"""Each framework's switch, with the position to put it back to."""

_switches: dict[str, tuple[Callable[[], bool], Callable[[bool], None]]] = {}
_module_count = 0


def _look_for_frameworks() -> None:
    global _module_count
    for backend in loading.imported_backends() or [get_backend()]:
        _add_switch(backend)
    _module_count = len(sys.modules)


def _add_switch(backend: Backend) -> None:
    """Take in a framework. If it loads inside a block, bring it under that block's mode."""
    if backend.name in _switches or not backend._has("grad", "set_enabled"):
        return
    grad = backend._adapter.grad
    _switches[backend.name] = grad.is_enabled, grad.set_enabled
    for entry in GradMode._open.entries:
        assert isinstance(entry.scope, GradMode)
        entry.saved.append((grad.set_enabled, grad.is_enabled()))
        grad.set_enabled(entry.scope._flag)


def _present_flags() -> Flags:
    if len(sys.modules) != _module_count:  # only an import can bring a framework
        _look_for_frameworks()
    return [(switch, is_enabled()) for is_enabled, switch in _switches.values()]


class GradMode(Scope[Flags]):
    _open = OpenScopes[Flags]()

    def __init__(self, flag: bool) -> None:
        self._flag = flag

    def _present(self) -> Flags:
        return _present_flags()

    def _apply(self) -> Flags:
        if len(sys.modules) != _module_count:
            _look_for_frameworks()
        saved = []
        for is_enabled, switch in _switches.values():  # one loop, as this is on every step's path
            saved.append((switch, is_enabled()))
            switch(self._flag)
        return saved

    def _restore(self, saved: Flags) -> None:
        for switch, flag in saved:
            switch(flag)


loading.on_load.append(_add_switch)


def call_recording(
    function: Callable[[], Result], *, higher: bool, nested: bool, recomputing: bool
) -> Result:
    """Call `function` with gradients on and these modes."""
    flags, before = _present_flags(), (mode.on, mode.nested, mode.recomputing)

    def run() -> Result:
        mode.on, mode.nested, mode.recomputing = higher, nested, recomputing
        for switch, _ in flags:
            switch(True)
        return function()

    def restore() -> None:
        mode.on, mode.nested, mode.recomputing = before
        for switch, flag in flags:
            switch(flag)

    return call_and_restore(run, restore)


def call_keeping_mode(function: Callable[..., Result], *args: object) -> Result:
    """Call a framework's code that changes the grad mode, and may not put it back at Ctrl-C."""
    flags = _present_flags()
    try:
        return function(*args)
    except KeyboardInterrupt:
        for switch, flag in flags:
            switch(flag)
        raise


class AppliedMode(GradMode):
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

    def __call__(self, function: Decorated) -> Decorated:
        self._undo()
        return super().__call__(function)


@overload
def no_grad() -> GradMode: ...
@overload
def no_grad(function: Decorated, /) -> Decorated: ...
def no_grad(function: Decorated | None = None, /) -> GradMode | Decorated:
    """Stop recording gradients. A context manager and a decorator.

    >>> import compat
    >>> with compat.no_grad():
    ...     compat.requires_grad(compat.ones(1, requires_grad=True) * 2)
    False
    """
    return GradMode(False) if function is None else GradMode(False)(function)


@overload
def enable_grad() -> GradMode: ...
@overload
def enable_grad(function: Decorated, /) -> Decorated: ...
def enable_grad(function: Decorated | None = None, /) -> GradMode | Decorated:
    """Record gradients again. A context manager and a decorator."""
    return GradMode(True) if function is None else GradMode(True)(function)


def set_grad_enabled(flag: bool) -> GradMode:
    """Record gradients or not. A context manager, a decorator, or, as in torch, a plain call."""
    if not isinstance(flag, bool):
        raise TypeError(f"set_grad_enabled takes True or False, not {type(flag).__name__}")
    return AppliedMode(flag)


def is_grad_enabled() -> bool:
    """Return whether the active framework records gradients in this thread."""
    return active_adapter().grad.is_enabled()
