"""The names that real torch has, whether or not compat does. Needs no framework."""

from __future__ import annotations

from functools import cache
from importlib.resources import files

_TEXT = files("compat.torch").joinpath("_names.txt").read_text(encoding="utf-8")
_LINES = {key: rest for key, _, rest in (line.partition(" ") for line in _TEXT.splitlines())}

VERSION = _LINES.pop("version")
TENSOR_MEMBERS = frozenset(_LINES.pop("Tensor").split())
_MODULES = {f"torch{key}".rstrip("."): names for key, names in _LINES.items()}


def is_open(module: str) -> bool:
    """Whether `module` lies in a part of torch that is not listed name by name."""
    while module and module not in _MODULES:
        module = module.rpartition(".")[0]
    return _MODULES.get(module) == "*"


def listed_modules() -> list[str]:
    return list(_MODULES)


def is_listed_module(path: str) -> bool:
    return path in _MODULES


def is_module(path: str) -> bool:
    return path in _MODULES or is_open(path)


@cache
def names_in(module: str) -> dict[str, str]:
    """Map each name in `module` to the path of its home, such as "torch.nn.Linear"."""
    entries = [entry.partition("=") for entry in _MODULES.get(module, "").split() if entry != "*"]
    return {name: f"torch{home}" if home else f"{module}.{name}" for name, _, home in entries}
