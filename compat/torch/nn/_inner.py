"""Fills those of torch's inner modules whose contents are all defined elsewhere."""

from __future__ import annotations

from importlib import import_module
from types import ModuleType
from typing import Any

from compat.torch import _names


def classes_of(source: ModuleType) -> dict[str, Any]:
    return {name: value for name, value in vars(source).items() if isinstance(value, type)}


def fill(module_name: str, *sources: ModuleType) -> None:
    """Give a module each name that torch defines there and that one of `sources` has."""
    path, namespace = module_name.removeprefix("compat."), vars(import_module(module_name))
    for name, home in _names.names_in(path).items():
        for source in sources:
            if home == f"{path}.{name}" and name in vars(source):
                namespace[name] = vars(source)[name]
