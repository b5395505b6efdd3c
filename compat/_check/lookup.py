"""Looks a dotted name up in `compat.torch` itself, so that a check cannot disagree with a run."""

from __future__ import annotations

import inspect
from enum import EnumMeta
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any, Literal, NamedTuple

from compat._dtypes import CATEGORY
from compat.torch import _names, _table, _types
from compat.torch._missing import is_missing

# Reading these would load a framework.
_OF_THE_FRAMEWORK = {f"torch.{name}" for name in (*CATEGORY, *_types.DTYPE_ALIASES, "version.cuda")}
# torch keeps these only to raise.
_REMOVED = {f"torch.{name}" for name in ("eig", "symeig", "lstsq", "solve", "matrix_rank")}


class Found(NamedTuple):
    state: Literal["present", "missing", "unknown", "no member"]
    """It is "missing" if torch has it, and "unknown" if torch lacks it too. Of a class's members
    we know only our own."""
    path: str
    value: Any = None


@cache
def look_up(path: str) -> Found:
    parent, _, name = path.rpartition(".")
    if not parent:
        return Found("present", path, import_module("compat.torch"))
    owner = look_up(parent)
    if owner.state == "missing" and _names.is_open(parent) and _names.is_module(path):
        return Found("missing", path)
    if owner.state != "present":
        return owner
    if path in _REMOVED:
        return Found("unknown", path)
    if isinstance(owner.value, EnumMeta) and not hasattr(owner.value, name):
        return Found("no member", path)
    is_plain_class = isinstance(owner.value, type) and not hasattr(type(owner.value), "__getattr__")
    if is_plain_class and inspect.getattr_static(owner.value, name, Found) is Found:
        return Found("no member", path)
    if path in _OF_THE_FRAMEWORK or not (
        isinstance(owner.value, ModuleType) or parent == "torch.Tensor"
    ):
        return Found("present", path)
    value = getattr(owner.value, name, Found)
    if value is Found:
        return Found("unknown", path)
    return Found("missing", path) if is_missing(value) else Found("present", path, value)


@cache
def keywords_of(path: str) -> frozenset[str] | None:
    """Return the keywords that a function or class takes, or `None` if any may do."""
    value = look_up(path).value
    if isinstance(value, type):
        value = value.__init__ if type(value).__call__ is type.__call__ else None  # type: ignore[misc]
    if not inspect.isfunction(value):
        return None
    parameters = inspect.signature(value).parameters.values()
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return None
    named = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
    own = [parameter.name for parameter in parameters if parameter.kind in named]
    return frozenset([*own, *getattr(value, "shared_keywords", ())])


@cache
def lacking_members() -> frozenset[str]:
    """Return the members of tensors that we lack, less those that common objects have too."""
    import numpy as np

    ours = {*_table.METHODS, *_table.ATTRIBUTES}
    common = {name for kind in (str, dict, list, set, np.ndarray) for name in dir(kind)}
    common |= {"indices", "rename", "storage", "name"}
    return frozenset(name for name in _names.TENSOR_MEMBERS - ours - common if name[0] != "_")
