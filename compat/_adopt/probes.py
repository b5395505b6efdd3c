"""Answers for torch when adopted code looks for it by name, installed or not."""

from __future__ import annotations

import builtins
import importlib
from collections.abc import Callable
from functools import partial
from importlib import metadata
from typing import Any

from compat._adopt.rewriting.bindings import is_torch, stand_in_for
from compat.torch._names import VERSION


def module_key(name: Any) -> Any:
    return stand_in_for(name) if isinstance(name, str) and is_torch(name) else name


def as_torch_names(name: Any) -> Any:
    """Return a `__name__` or `__module__` as it would be on torch."""
    is_ours = type(name) is str and f"{name}.".startswith("compat.torch.")
    return name.removeprefix("compat.") if is_ours else name


class _Torch(metadata.Distribution):
    def read_text(self, filename: str) -> str | None:
        return f"Name: torch\nVersion: {VERSION}\n" if filename == "METADATA" else None

    def locate_file(self, path: Any) -> Any:
        raise FileNotFoundError(f"{path} is one of torch's files, and compat stands in for torch")


def _by_module(theirs: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    return theirs(*map(module_key, args[:1]), *args[1:], **kwargs)


def _import(theirs: Callable[..., Any], name: str, *args: Any, **kwargs: Any) -> Any:
    options = dict(zip(("globals", "locals", "fromlist", "level"), args, strict=False), **kwargs)
    if options.get("level") or not is_torch(name):
        return theirs(name, *args, **kwargs)
    module = importlib.import_module(module_key(name))
    top = name.partition(".")[0]
    return module if options.get("fromlist") else importlib.import_module(stand_in_for(top))


def _by_distribution(theirs: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    if [*args, *kwargs.values()] != ["torch"]:
        return theirs(*args, **kwargs)
    return {"version": VERSION, "metadata": _Torch().metadata}.get(theirs.__name__, _Torch())


def _safe_open(*args: Any, **kwargs: Any) -> Any:
    from compat.torch._safe_open import safe_open

    return safe_open(*args, **kwargs)


def _with_torch(theirs: Callable[..., Any]) -> Any:
    return {**theirs(), "torch": ["torch"]}


_ANSWERS: dict[tuple[Any, Any], Callable[..., Any]] = {
    ("importlib", "import_module"): _by_module,
    ("importlib.util", "find_spec"): _by_module,
    ("pkgutil", "resolve_name"): _by_module,
    ("unittest.mock", "patch"): _by_module,
    ("_pytest.outcomes", "importorskip"): _by_module,
    (builtins.__name__, "__import__"): _import,
    ("builtins", "safe_open"): _safe_open,  # that of safetensors, which is compiled
    ("pkg_resources", "get_distribution"): _by_distribution,
}
for _module in ("importlib.metadata", "importlib_metadata"):
    _ANSWERS[_module, "packages_distributions"] = _with_torch
    for _name in ("version", "distribution", "metadata"):
        _ANSWERS[_module, _name] = _by_distribution


def probe(function: Any) -> Any:
    """Return `function`, or ours if it is one of those. Matched by name, to import none of them."""
    key = getattr(function, "__module__", None), getattr(function, "__name__", None)
    answer = _ANSWERS.get(key) if isinstance(key[1], str) else None
    return function if answer is None else partial(answer, function)
