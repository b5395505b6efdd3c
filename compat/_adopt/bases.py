"""Lets a class be defined though it can have no instances, whatever its bases' metaclasses are."""

from __future__ import annotations

from typing import Any, NoReturn

from compat.torch._missing import Missing, unsupported


def _without_metaclass(base: Any) -> type:
    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        raise unsupported(base._torch_path)

    return type(base.__name__, (), {"__init__": refuse, "__new__": refuse})


def compatible_bases(*bases: Any) -> tuple[Any, ...]:
    if len({type(base) for base in bases} - {type}) < 2:
        return bases
    return tuple(_without_metaclass(b) if type(b) is Missing else b for b in bases)
