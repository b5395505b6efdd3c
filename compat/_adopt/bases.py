"""Lets a class be defined whose bases mix a name that compat lacks with another metaclass."""

from __future__ import annotations

from typing import Any, NoReturn

from compat.torch._missing import Missing, unsupported


def _without_metaclass(base: Missing) -> type:
    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        raise unsupported(base._torch_path)

    return type(base.__name__, (), {"__init__": refuse, "__new__": refuse})


def compatible_bases(*bases: Any) -> tuple[Any, ...]:
    if all(type(base) in (type, Missing) for base in bases):
        return bases
    return tuple(_without_metaclass(base) if type(base) is Missing else base for base in bases)
