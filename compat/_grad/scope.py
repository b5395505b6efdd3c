"""A per-thread setting that is changed for a block or a function, and reliably put back."""

from __future__ import annotations

import threading
import types
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from functools import wraps
from typing import Any, Generic, TypeVar, cast

Decorated = TypeVar("Decorated", bound=Callable[..., Any])
Saved = TypeVar("Saved")
Result = TypeVar("Result")


def call_and_restore(run: Callable[[], Result], restore: Callable[[], None]) -> Result:
    """Call `run` and then `restore`, which may be repeated: Ctrl-C can cut a `finally` short."""
    try:
        try:
            return run()
        finally:
            restore()
    except KeyboardInterrupt:
        restore()
        raise


class Entry(Generic[Saved]):
    """An open scope, with the setting that it will put back."""

    __slots__ = ("saved", "scope")

    def __init__(self, scope: Scope[Saved], saved: Saved) -> None:
        self.scope, self.saved = scope, saved


class OpenScopes(threading.local, Generic[Saved]):
    def __init__(self) -> None:
        self.entries: list[Entry[Saved]] = []


class Scope(ABC, Generic[Saved]):
    """A context manager and decorator. It keeps no state itself, so one object can be shared."""

    _open: OpenScopes[Saved]

    @abstractmethod
    def _present(self) -> Saved: ...

    @abstractmethod
    def _apply(self) -> Saved:
        """Change the setting, and return what it was."""

    @abstractmethod
    def _restore(self, saved: Saved) -> None: ...

    def __enter__(self) -> None:
        self._open.entries.append(Entry(self, self._apply()))

    def __exit__(self, *exc_info: object) -> None:
        entries = self._open.entries
        if entries and entries[-1].scope is self:
            return self._restore(entries.pop().saved)
        position = len(entries) - 1
        while position >= 0 and entries[position].scope is not self:
            position -= 1
        if position < 0:
            return None  # a generator that was entered in one thread is being closed in another
        # Overlapping tasks leave out of order: the next one inherits what to put back.
        entries[position].saved = entries.pop(position).saved
        return None

    def __call__(self, function: Decorated) -> Decorated:
        import inspect

        if inspect.isasyncgenfunction(function) or inspect.isclass(function):
            raise TypeError("decorate a function, generator or coroutine, or use a with block")

        def plain(*args: Any, **kwargs: Any) -> Any:
            depth, before = len(self._open.entries), self._present()
            try:
                with self:
                    return function(*args, **kwargs)
            except KeyboardInterrupt:  # it may have come inside __enter__ or __exit__
                del self._open.entries[depth:]
                self._restore(before)
                raise

        def generator(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            return (yield from self._stepwise(function(*args, **kwargs)))

        async def coroutine(*args: Any, **kwargs: Any) -> Any:
            return await self._stepwise(function(*args, **kwargs))

        if inspect.iscoroutinefunction(function):
            return cast("Decorated", wraps(function)(coroutine))
        wrapper = generator if inspect.isgeneratorfunction(function) else plain
        return cast("Decorated", wraps(function)(wrapper))

    @types.coroutine
    def _stepwise(self, steps: Any) -> Generator[Any, Any, Any]:
        """Run a generator or coroutine with the scope open only while it is running."""
        resume, value = steps.send, None
        while True:
            try:
                with self:
                    item = resume(value)
            except StopIteration as stop:
                return stop.value
            try:
                resume, value = steps.send, (yield item)
            except BaseException as error:
                resume, value = steps.throw, error
