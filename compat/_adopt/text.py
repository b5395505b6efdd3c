"""Has tensors and dtypes show as torch's do, wherever adopted code makes text of a value."""

from __future__ import annotations

import copy
import dataclasses
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

from compat import _dtypes
from compat._adopt.kinds import ADAPTER, DTYPE, SCALARS, is_tensor
from compat.torch import Tensor
from compat.torch._functions.printing import text_of
from compat.torch._table import ATTRIBUTES, METHODS, RETURN_TYPES
from compat.torch._tensor_subclasses import own_member

_DICTS = (dict, OrderedDict, defaultdict)
_DICT_VIEWS: tuple[type, ...] = (type({}.keys()), type({}.values()), type({}.items()))
_COLLECTIONS = frozenset([set, frozenset, deque, *_DICT_VIEWS])
_TORCHS_REPR = Tensor.__repr__


class _Text(str):
    __repr__ = str.__str__


def _has_own_repr(x: Any) -> bool:
    owner = next(cls for cls in type(x).__mro__ if "__repr__" in vars(cls))
    return not issubclass(owner, ADAPTER.TYPES)


class _ShownTensor:
    def __init__(self, tensor: Any) -> None:
        self.__tensor = tensor

    def __repr__(self) -> str:
        x = self.__tensor
        is_eager = ADAPTER.layouts.strides(x) is not None  # a traced value has nothing to show
        if not is_eager or _has_own_repr(x):
            return repr(x)
        if Tensor.__repr__ is not _TORCHS_REPR:  # the program has put its own in
            return Tensor.__repr__(x)
        return "Parameter containing:\n" * ADAPTER.modules.is_parameter(x) + text_of(x)

    def __str__(self) -> str:
        own = own_member(type(self.__tensor).__mro__, "__str__")
        return repr(self) if own is NotImplemented else str(self.__tensor)

    def __format__(self, spec: str) -> str:
        x = self.__tensor
        if Tensor in type(x).__mro__:
            return format(x, spec)
        return super().__format__(spec) if x.ndim else format(self._item(), spec)

    def _item(self) -> Any:
        return METHODS["item"](self.__tensor)

    def __float__(self) -> float:
        return float(self._item())

    def __int__(self) -> int:
        return int(self._item())

    def __index__(self) -> Any:
        return self._item()

    # These two are for fields such as "{0.shape}".
    def __getitem__(self, index: Any) -> Any:
        return shown(METHODS["__getitem__"](self.__tensor, index))

    def __getattr__(self, name: str) -> Any:
        x = self.__tensor
        return shown(ATTRIBUTES[name].get(x) if name in ATTRIBUTES else getattr(x, name))


def shown(value: Any, inside: tuple[int, ...] = ()) -> Any:
    """Return what formats as torch's object would: `value` itself, unless it holds a tensor."""
    kind = type(value)
    if kind in SCALARS or id(value) in inside:
        return value
    if kind is DTYPE:
        return _Text(f"torch.{_dtypes.dtype_name(value)}")
    if is_tensor(value):
        return _ShownTensor(value)
    is_named = issubclass(kind, tuple) and hasattr(kind, "_make")
    if not (kind is list or kind is tuple or is_named or any(kind is each for each in _DICTS)):
        return _shown_by_parts(value, inside)
    items = value.values() if isinstance(value, dict) else value
    if SCALARS.issuperset(map(type, items)):
        return value
    inside += (id(value),)
    changed = [shown(item, inside) for item in items]
    if all(new is old for new, old in zip(changed, items, strict=True)):
        return value
    return _rebuilt(value, changed)


class _ShownAs:
    """Stands for an object that cannot be made again with other parts."""

    def __init__(self, value: Any, text: Callable[[], str]) -> None:
        self.__value, self.__text = value, text

    def __repr__(self) -> str:
        return self.__text()

    def __getattr__(self, name: str) -> Any:
        return shown(getattr(self.__value, name))


def _shown_by_parts(value: Any, inside: tuple[int, ...]) -> Any:
    kind = type(value)
    parts: Any
    if type(kind) is type and kind in _COLLECTIONS:
        parts = list(value)
    elif kind is SimpleNamespace or (kind.__name__, kind.__module__) == ("Namespace", "argparse"):
        parts = vars(value)
    elif _prints_as_a_dataclass(kind):
        parts = {f.name: getattr(value, f.name, None) for f in dataclasses.fields(value) if f.repr}
    else:
        return value
    changed = shown(parts, (*inside, id(value)))
    return value if changed is parts else _ShownAs(value, partial(_text_from, value, changed))


def _text_from(value: Any, parts: Any) -> str:
    kind = type(value)
    if type(parts) is dict:
        fields = ", ".join(f"{name}={part!r}" for name, part in parts.items())
        return f"{'namespace' if kind is SimpleNamespace else kind.__qualname__}({fields})"
    if kind is deque:
        return repr(deque(parts, value.maxlen))
    items = f"{{{repr(parts)[1:-1]}}}" if kind in (set, frozenset) else repr(parts)
    return items if kind is set else f"{kind.__name__}({items})"


def _prints_as_a_dataclass(kind: Any) -> bool:
    if "__dataclass_fields__" not in vars(kind) or "__repr__" not in vars(kind):
        return False
    # A generated method is the one with no file.
    code = getattr(getattr(kind.__repr__, "__wrapped__", None), "__code__", None)
    has_no_other = kind.__str__ is object.__str__ and kind.__format__ is object.__format__
    return has_no_other and code is not None and code.co_filename == "<string>"


def _rebuilt(container: Any, items: list[Any]) -> Any:
    kind = type(container)
    if isinstance(container, dict):
        made = copy.copy(container)
        made.update(zip(container, items, strict=True))
        return made
    if kind is list or kind is tuple:
        return kind(items)
    if RETURN_TYPES.get(kind.__name__) is kind:
        return _ShownResult(items, kind)
    # A subclass may have a `__repr__` that computes with its fields.
    return kind._make(items) if "_fields" in vars(kind) and kind.__base__ is tuple else container


class _ShownResult(tuple[Any, ...]):
    _kind: Any

    def __new__(cls, items: list[Any], kind: Any) -> _ShownResult:
        made = super().__new__(cls, items)
        made._kind = kind
        vars(made).update(zip(kind._fields, items, strict=True))
        return made

    def __repr__(self) -> str:
        fields = ",\n".join(f"{name}={getattr(self, name)!r}" for name in self._kind._fields)
        return f"torch.return_types.{self._kind.__name__}(\n{fields})"


def all_shown(values: Any) -> Any:
    return map(shown, METHODS["__iter__"](values) if is_tensor(values) else values)


def _format(template: str, /, *args: Any, **kwargs: Any) -> str:
    if SCALARS.issuperset(map(type, args)) and not kwargs:
        return template.format(*args)
    return template.format(*map(shown, args), **{key: shown(x) for key, x in kwargs.items()})


def format_method(owner: Any, name: str) -> Any:
    """`owner.format` or `format_map`, which for a string shows tensors as torch does."""
    if type(owner) is not str:
        return getattr(owner, name)
    return partial(_format, owner) if name == "format" else lambda x, /: owner.format_map(shown(x))


def logged(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Return this call, with the values of a logger's template ready to show."""
    if getattr(function, "__module__", None) == "logging":
        args = tuple(map(shown, args))
    return partial(function, *args, **kwargs) if callable(function) else function
