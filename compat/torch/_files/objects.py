"""Builds whole modules and a program's own objects from a parsed pickle.

A file chooses nothing to call, and can have nothing imported. It gets blank instances of classes
that the program has imported, filled by Python's own methods. Only modules, optimizers and
schedules are handed their state, and an object that they could set going is still empty by then.
"""

from __future__ import annotations

import dataclasses
import sys
from collections import OrderedDict, defaultdict
from enum import Enum
from importlib import import_module
from inspect import getattr_static, isfunction, ismemberdescriptor, unwrap
from typing import Any

from compat._checkpoints.errors import DamagedFile, UnknownValue
from compat._checkpoints.pickles import Call, Name
from compat._checkpoints.torch_file import Contents
from compat._models.hooks import RemovableHandle
from compat._models.module import Module
from compat._models.parameter import Parameter, _uninitialized
from compat._ops.random.generators import TorchGenerator, state_bytes
from compat._optim.optimizer import Optimizer
from compat._optim.scheduler import LRScheduler
from compat._registry.dispatch import is_tensor
from compat._registry.selection import get_backend
from compat._tree import MAX_DEPTH
from compat.torch import _types
from compat.torch._files.reading import WeightsBuilder, trusted, trusted_as
from compat.torch._missing import is_missing
from compat.torch.torch_version import TorchVersion

_MODELS = (Module, Optimizer, LRScheduler)
_CONTAINERS = (defaultdict, OrderedDict, dict, list)
_TYPES: dict[str, Any] = {
    **{f"{kind.__module__}.{kind.__name__}": kind for kind in _CONTAINERS},
    **{f"builtins.{kind.__name__}": kind for kind in (set, tuple, bool, int, float, str)},
    **{"builtins.long": int, "builtins.unicode": str},  # as protocol 2 spells them
}
_FROM_PLAIN_VALUES: dict[str, Any] = {
    "compat.Device": _types.device,
    "compat.nn.Parameter": Parameter,
    "compat._models.parameter._uninitialized": _uninitialized,
    "torch.torch_version.TorchVersion": TorchVersion,
}
# The functions that a module may hold, as it holds its activation. They only compute.
_COMPUTING = (
    *("compat._ops.", "compat._models.initializers", "compat.torch._pointwise"),
    *("compat.torch._functions.", "compat.torch.nn.functional", "compat.torch.special"),
)
# A special method besides these could be run by a mere loop over the object, or a look at it.
_INERT = frozenset(
    """__init__ __post_init__ __repr__ __str__ __eq__ __ne__ __lt__ __le__ __gt__ __ge__ __hash__
    __setattr__ __delattr__ __getstate__ __replace__""".split()
)


def _refusal(name: str) -> UnknownValue:
    return UnknownValue(f"it needs {name[:100]!r}, and compat never runs code from a file.", name)


def _imported(path: str) -> Any:
    """Find a dotted name in what is imported already, or in `compat.torch` if it is torch's."""
    if path.startswith("torch._C._nn."):
        path = "torch.nn.functional." + path.rpartition(".")[2].replace("log_sigm", "logsigm")
    path = f"compat.{path}" if path.startswith("torch.") else path
    module, _, name = path.rpartition(".")
    if f"{module}.".startswith("compat.torch."):
        try:
            found = getattr(import_module(module), name)
        except (ImportError, AttributeError):
            found = None
        if found is None or is_missing(found):
            raise UnknownValue(f"it holds a {path[7:107]}, which compat does not have.", path)
        return found
    while module and module not in sys.modules:
        module = module.rpartition(".")[0]
    if module != "__main__" and module.partition(".")[0] in sys.stdlib_module_names:
        raise _refusal(path)
    found = sys.modules.get(module)
    look = getattr if path.startswith("compat.") else getattr_static
    for part in path[len(module) + 1 :].split("."):
        found = look(found, part, None)
    if found is None:
        raise UnknownValue(f"it holds a {path[:100]}. Import that first.", path)
    return found


def _is_harmless(value: Any) -> bool:
    """Whether a file may hold this class, function or constant as a value."""
    if isinstance(value, type):
        is_record = dataclasses.is_dataclass(value) or issubclass(value, (tuple, Enum))
        return is_record or issubclass(value, _MODELS)
    if isfunction(value):
        home: str = unwrap(value).__module__
        return home.startswith(_COMPUTING) and home != "compat.torch._functions.files"
    return isinstance(value, (_types.layout, _types.memory_format))


def _own_methods(cls: type) -> set[str]:
    """Return the names of the methods that do not come from Python's own classes."""
    bases = [c for c in cls.__mro__ if c.__module__ not in ("builtins", "collections", "typing")]
    return {name for base in bases for name, value in vars(base).items() if callable(value)}


def _fill(obj: Any, items: list[Any], state: Any) -> None:
    kind: Any = next((kind for kind in _CONTAINERS if issubclass(type(obj), kind)), None)
    if kind is list:
        list.extend(obj, items)
    elif kind:
        for key, value in items:
            kind.__setitem__(obj, key, value)
    attributes, slots = state if type(state) is tuple else (state, None)
    if attributes is not None:
        dict.update(object.__getattribute__(obj, "__dict__"), dict.items(attributes))
    for name, value in dict.items(slots or {}):
        slot = getattr_static(type(obj), name)
        if not ismemberdescriptor(slot):  # such as a property
            raise _refusal(f"{type(obj).__name__}.{name}")
        slot.__set__(obj, value)


class ObjectBuilder(WeightsBuilder):
    """Unless it is given `has_objects`, it makes only the classes that the program has named."""

    max_depth = 2 * MAX_DEPTH  # a module takes three levels

    def __init__(self, map_location: Any, contents: Contents, has_objects: bool) -> None:
        super().__init__(map_location, contents)
        self._has_objects = has_objects
        self._unfilled: list[tuple[Any, list[Any], Any]] = []

    def read(self) -> Any:
        root = self.build(self.contents.parse())
        for waiting in self._unfilled:
            _fill(*waiting)
        return root

    def name(self, name: str) -> Any:
        try:
            return _TYPES.get(name) or super().name(name)
        except UnknownValue:
            return self._as_value(self._found(Name(name)), name)

    def _as_value(self, found: Any, name: str) -> Any:
        if not (_is_harmless(found) or any(found is entry for entry in trusted.values())):
            raise _refusal(name)
        return found

    def _found(self, node: Any) -> Any:
        """Return the class or function that a node stands for. It is not yet known to be safe."""
        if isinstance(node, Name):
            if (known := trusted_as(node) or _TYPES.get(node)) is not None:
                return known
            if not self._has_objects:
                raise _refusal(node)
            return _imported(node)
        if isinstance(node, Call) and node.name == "persistent" and node.args[0][0] == "module":
            return self._found(node.args[0][1])  # how torch's old format names a module's class
        if isinstance(node, Call) and node.name == "builtins.getattr":
            owner, (name,) = node.args[0], self._plain(node.args[1:])
            if owner == "torch._C._VariableFunctionsClass":
                return self._found(Name(f"torch.{name}"))
            if isinstance(owner, Name):
                return self._found(Name(f"{owner}.{name}"))
        raise _refusal("a computed function")

    def call(self, call: Call) -> Any:
        name = call.name
        if name in _TYPES and issubclass(kind := _TYPES[name], _CONTAINERS) and not call.args:
            return self._filled(kind(), call)
        if name == "collections.defaultdict":
            is_plain = isinstance(call.args[0], Name) and call.args[0] in _TYPES
            return self._filled(defaultdict(_TYPES[call.args[0]] if is_plain else None), call)
        if name in _FROM_PLAIN_VALUES:
            return self._filled(_FROM_PLAIN_VALUES[name](*self._plain(call.args)), call)
        if name == "builtins.getattr":
            return self._member(call)
        if name in ("compat.torch.Generator", "torch._C.Generator") and self._has_objects:
            generator, state = TorchGenerator(*self._plain(call.args)), self.build(call.state)
            generator.__setstate__(state if type(state) is bytes else state_bytes(state[-1]))
            return generator
        try:
            return super().call(call)
        except UnknownValue as error:
            is_known = name.startswith(("torch._utils.", "torch._tensor."))
            if error.name != name[:100] or call.function is None or is_known:
                raise
        return self._instance(call)

    def _plain(self, nodes: tuple[Any, ...]) -> tuple[Any, ...]:
        """Build arguments, but no container: printing or hashing a nested one may never end."""
        args: tuple[Any, ...] = self.build(nodes)
        if not all(type(a) in (str, int, bool, _types.device) or is_tensor(a) for a in args):
            raise ValueError("a call has impossible arguments")
        return args

    def _member(self, call: Call) -> Any:
        owner, (name,) = call.args[0], self._plain(call.args[1:])
        if name in ("_infer_parameters", "_lazy_load_hook") and isinstance(owner, Call):
            return getattr(type(module := self.build(owner)), name).__get__(module)
        if isinstance(owner, Name) and owner != "torch._C._VariableFunctionsClass":
            cls = self._found(owner)
            if isinstance(cls, type) and issubclass(cls, Enum):
                return cls[name]
        return self._as_value(self._found(call), f"getattr(..., {name!r:.50})")

    def _instance(self, call: Call) -> Any:
        maker = call.function
        is_blank = isinstance(maker, Call) and maker.args[1:] == ("_blank",)
        cls: Any = self._found(maker.args[0] if is_blank else maker)
        if not isinstance(cls, type) or cls in _TYPES.values():
            raise _refusal(call.name)
        if issubclass(cls, (*_MODELS, RemovableHandle)) and (is_blank or call.is_new):
            return self._model(cls, call)
        name, args = f"{cls.__module__}.{cls.__qualname__}", self.build(call.args)
        if issubclass(cls, Enum) and len(args) == 1:
            if type(args[0]) is int:  # which may be several flags in one
                return cls(*args)
            return next(member for member in cls if member.value == args[0])
        if issubclass(cls, tuple) and hasattr(cls, "_fields"):
            fields = args if call.is_new else args[0]  # torch's own come as one tuple
            if type(fields) is tuple and len(fields) == len(cls._fields):
                return tuple.__new__(cls, fields)
        base = next((kind for kind in _CONTAINERS if issubclass(cls, kind)), object)
        is_plain = not args and (call.is_new or base is not object)
        if not is_plain or _own_methods(cls) & {"__new__", "__setstate__", "__del__"}:
            raise _refusal(name)
        obj = base.__new__(cls)
        is_inert = all(n in _INERT or not n.startswith("__") for n in _own_methods(cls))
        return self._filled(obj, call, at_once=is_inert)

    def _filled(self, obj: Any, call: Call, at_once: bool = True) -> Any:
        self._built[id(call)] = obj  # what it holds may lead back to it
        is_mapping = issubclass(type(obj), dict)
        items = self.pairs(call) if is_mapping else [self.build(item) for item in call.items]
        if at_once:
            _fill(obj, items, self.build(call.state))
        else:
            self._unfilled.append((obj, items, self.build(call.state)))
        return obj

    def _model(self, cls: Any, call: Call) -> Any:
        # Under the active backend, as its tensors are, whichever it was saved under.
        obj: Any = (
            cls._blank(get_backend().name) if issubclass(cls, Module) else object.__new__(cls)
        )
        self._built[id(call)] = obj
        state = self.build(call.state)
        names = dict.keys(state) if isinstance(state, dict) else ()
        if any(
            type(key) is str and key.startswith("_compat_") and hasattr(type(obj), key)
            for key in names
        ):
            raise _refusal("a change to compat's own attributes")
        if state is not None:
            try:
                type(obj).__setstate__(obj, state)
            except Exception as error:
                raise DamagedFile(
                    f"its {cls.__name__} is damaged, or was saved by another version or framework "
                    f"({type(error).__name__}). A state_dict() is portable, unlike a whole object"
                ) from error
        return obj
