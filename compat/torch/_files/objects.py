"""Unpickles whole modules and a program's own objects, without calling what a file chooses.

A file may name the classes that the program has imported, and gets instances of them with their
attributes filled in. It can have nothing imported, and can call only the makers of plain values.
"""

from __future__ import annotations

import pickle
import sys
from enum import EnumMeta
from importlib import import_module
from inspect import getattr_static, isroutine
from types import ModuleType
from typing import Any, ClassVar

from compat._checkpoints.errors import UnknownValue
from compat._checkpoints.pickles import dotted_name
from compat._models.module import Module
from compat.torch import _types

_MAKERS = frozenset(
    """builtins.set builtins.frozenset builtins.slice builtins.range builtins.xrange
    builtins.complex collections.OrderedDict collections.defaultdict collections.Counter
    collections.deque argparse.Namespace types.SimpleNamespace _codecs.encode
    pathlib.PosixPath pathlib.PurePosixPath
    datetime.date datetime.time datetime.datetime datetime.timedelta datetime.timezone
    numpy.dtype numpy._core.multiarray._reconstruct numpy._core.multiarray.scalar
    compat.Device compat.torch.Size compat.torch.device torch.Size torch.device compat.nn.Parameter
    compat._models.parameter._uninitialized""".split()
)
_VALUES = ("builtins.dict", "builtins.list", "builtins.int", "builtins.float", "numpy.ndarray")
_OWN_HOOKS = ("__new__", "__setstate__", "__setitem__", "__del__", "append", "extend")
_STANDARD: dict[int, Any] = pickle._Unpickler.dispatch


def _refusal(name: str) -> UnknownValue:
    return UnknownValue(f"it needs {name[:100]!r}, and compat never runs code from a file.", name)


def _blank_of(cls: Any, name: object) -> Any:
    """Stands for `getattr`, by which a pickle reaches the maker of an empty module."""
    if name != "_blank" or not isinstance(cls, type):
        raise _refusal(f"getattr(..., {name!r})")
    return cls._blank  # type: ignore[attr-defined]


def _is_ours(value: object) -> bool:
    return str(getattr(value, "__module__", "")).partition(".")[0] == "compat"


def _is_passive(cls: type) -> bool:
    """Whether making and filling an instance runs nothing but Python's code, or a model's."""
    if issubclass(cls, Module) or isinstance(cls, EnumMeta) or hasattr(cls, "_fields"):
        return True
    others = [base for base in cls.__mro__ if base.__module__ not in ("builtins", "collections")]
    return all(_is_ours(base) or vars(base).keys().isdisjoint(_OWN_HOOKS) for base in others)


class ObjectUnpickler(pickle._Unpickler):  # the one in Python, since C's cannot be asked first
    dispatch: ClassVar[dict[int, Any]] = dict(_STANDARD)
    stack: list[Any]

    def __init__(self, file: Any, allowed: dict[str, Any], strict: bool, **options: Any) -> None:
        """`allowed` holds what the file may call besides. If `strict`, no other class is made."""
        super().__init__(file, **options)
        self._is_strict = strict
        self._allowed = {**allowed, "builtins.getattr": _blank_of}
        self._makers = list(self._allowed.values())

    def persistent_load(self, identifier: Any) -> Any:
        return identifier[1] if identifier[0] == "module" else identifier

    def find_class(self, module: str, name: str, /) -> Any:
        path = dotted_name(module, name)
        top = path.partition(".")[0]
        if path in self._allowed:
            return self._allowed[path]
        if top == "torch" and name.endswith("Storage"):
            return name
        found = self._imported(path.removesuffix(f".{name}"), name)
        if path in _MAKERS:
            self._makers.append(found)
        elif self._is_strict and path not in _VALUES and not isinstance(found, _types.dtype):
            raise _refusal(path)
        elif top in sys.stdlib_module_names and top != "__main__":
            if path not in _VALUES:
                raise _refusal(path)
        elif isinstance(found, type):
            if path not in _VALUES and not _is_passive(found):
                raise _refusal(path)
        elif isinstance(found, ModuleType) or (callable(found) and not _is_ours(found)):
            raise _refusal(path)
        return found

    def _imported(self, module: str, name: str) -> Any:
        top = module.partition(".")[0]
        if top == "torch" or module == "compat" or f"{module}.{name}" in _MAKERS:
            owner: Any = import_module(f"compat.{module}" if top == "torch" else module)
            return getattr(owner, "range" if name == "xrange" else name)
        owner = sys.modules.get(module)
        for part in name.split("."):
            owner = getattr_static(owner, part, None)
        if owner is None:
            raise UnknownValue(f"it holds a {module}.{name}. Import that first.", name)
        return owner

    def require_maker(self, function: Any) -> None:
        is_blank = getattr(function, "__name__", "") == "_blank" and _is_ours(function)
        if not (
            is_blank or isinstance(function, EnumMeta) or any(function is m for m in self._makers)
        ):
            raise _refusal(getattr(function, "__qualname__", type(function).__name__))

    def _reduce(self) -> None:
        self.require_maker(self.stack[-2])
        _STANDARD[pickle.REDUCE[0]](self)

    def _build(self) -> None:
        if isinstance(self.stack[-2], (type, ModuleType)) or isroutine(self.stack[-2]):
            raise _refusal("a change to a class or function")
        _STANDARD[pickle.BUILD[0]](self)

    def _new_object(self) -> None:
        if getattr(self.stack[-2], "__module__", "") == "numpy":  # it would take raw memory
            raise _refusal("a bare NumPy constructor")
        _STANDARD[pickle.NEWOBJ[0]](self)

    def _unused(self) -> None:
        raise _refusal("a pickle instruction that no checkpoint uses")

    dispatch.update({pickle.REDUCE[0]: _reduce, pickle.BUILD[0]: _build})
    dispatch.update({pickle.NEWOBJ[0]: _new_object})
    dispatch.update(dict.fromkeys(pickle.INST + pickle.OBJ + pickle.NEWOBJ_EX, _unused))
    dispatch.update(dict.fromkeys(pickle.EXT1 + pickle.EXT2 + pickle.EXT4, _unused))
