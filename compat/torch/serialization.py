"""`torch.serialization`: the classes and functions that `load` lets a file call."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from compat.torch._files import reading
from compat.torch._modules import complete

DEFAULT_PROTOCOL = 2


class SourceChangeWarning(Warning):
    """torch's warning about a pickled class that has changed. Programs filter it; we give none."""


def add_safe_globals(safe_globals: Iterable[Any]) -> None:
    """Let files call these. Each is a class, a function, or a pair of one and its dotted name."""
    reading.trusted.update(map(reading.entry_of, safe_globals))


def get_safe_globals() -> list[Any]:
    """Return what `add_safe_globals` has added."""
    return list(reading.trusted.values())


def clear_safe_globals() -> None:
    """Forget what `add_safe_globals` has added."""
    reading.trusted.clear()


@contextmanager
def safe_globals(safe_globals: Iterable[Any]) -> Iterator[None]:
    """As `add_safe_globals`, until the block ends."""
    added = {k: v for k, v in map(reading.entry_of, safe_globals) if k not in reading.trusted}
    reading.trusted.update(added)
    try:
        yield
    finally:
        for name in added:
            reading.trusted.pop(name, None)


__getattr__ = complete(__name__)
