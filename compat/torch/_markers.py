"""The shapes of torch's hints to its compilers, which mean nothing to code that runs eagerly."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ContextDecorator
from typing import Any


def unchanged(target: Any, *args: Any, **kwargs: Any) -> Any:
    """A decorator that does nothing."""
    return target


def with_options(*args: Any, **kwargs: Any) -> Callable[..., Any]:
    """Return a decorator that does nothing."""
    return unchanged


def optionally_with_options(target: Any = None, *args: Any, **kwargs: Any) -> Any:
    """A decorator that does nothing, with or without brackets."""
    return target if callable(target) else unchanged


def ignored(*args: Any, **kwargs: Any) -> None:
    """A call that does nothing."""


def never(*args: Any, **kwargs: Any) -> bool:
    """A query whose answer is always no."""
    return False


class Block(ContextDecorator):
    """A `with` block, or a decorator, that does nothing."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def __enter__(self) -> Block:
        return self

    def __exit__(self, *error: object) -> None:
        pass


class Settings:
    """A tree of switches for a compiler. Each can be set, and reads as off until it is."""

    patch = Block

    def __getattr__(self, name: str) -> Settings:
        if name.startswith("__"):
            raise AttributeError(name)
        return vars(self).setdefault(name, Settings())  # type: ignore[no-any-return]

    def __bool__(self) -> bool:
        return False
