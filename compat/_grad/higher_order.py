"""`higher_order`: the mode in which kernels are swapped for ones that differentiate repeatedly."""

from __future__ import annotations

import threading
import weakref
from typing import Any, overload

from compat._grad.scope import Decorated, OpenScopes, Scope

_default = _was_asked_for = False
_threads: weakref.WeakSet[_ThreadState] = weakref.WeakSet()


class _ThreadState:
    """Lets one thread reach the mode of another, for as long as that one lives."""

    def __init__(self, attributes: dict[str, Any]) -> None:
        self.attributes = attributes


class _Mode(threading.local):
    def __init__(self) -> None:
        self._state = _ThreadState(self.__dict__)
        _threads.add(self._state)
        # Not class defaults, whose changes torch's compiler would miss.
        self.on = _default
        self.nested = False
        """Whether something further out may differentiate what a transform returns."""
        self.recomputing = False
        """Whether `checkpoint` is running a function again, which then updates no statistics."""
        self.transposing = False
        """Whether this backward pass is recorded only to be turned into a forward product."""


mode = _Mode()


def make_default() -> None:
    """Turn the mode on for good, in every thread that runs or will run."""
    global _default
    _default = True
    for thread in list(_threads):
        thread.attributes["on"] = True


def was_asked_for() -> bool:
    """Return whether this program has used `higher_order` anywhere."""
    return _was_asked_for


class HigherOrder(Scope[bool]):
    _open = OpenScopes[bool]()

    def __init__(self, on: bool) -> None:
        self._on = on

    def _present(self) -> bool:
        return mode.on

    def _apply(self) -> bool:
        saved, mode.on = mode.on, self._on
        return saved

    def _restore(self, saved: bool) -> None:
        mode.on = saved or (_default and not self._open.entries)


@overload
def higher_order() -> HigherOrder: ...
@overload
def higher_order(function: Decorated, /) -> Decorated: ...
def higher_order(function: Decorated | None = None, /) -> HigherOrder | Decorated:
    """Make compat's functions right at every order, in this thread. A block or a decorator.

    It must cover the forward pass. Outside it they use the fused native kernels, many of which
    Paddle can differentiate only once. Native operators, such as `a / b`, are beyond its reach,
    except in adopted code.

    >>> import compat
    >>> x = compat.asarray(0.0, requires_grad=True)
    >>> with compat.autograd.higher_order():
    ...     y = compat.sin(x)
    >>> for _ in range(5):
    ...     (y,) = compat.grad(y, x, create_graph=True)
    >>> y.item()
    1.0
    """
    global _was_asked_for
    _was_asked_for = True
    return HigherOrder(True) if function is None else HigherOrder(True)(function)
