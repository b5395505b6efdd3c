"""Modules that only hold other modules."""

from __future__ import annotations

from collections.abc import ItemsView, Iterable, Iterator, KeysView, Mapping, ValuesView
from itertools import groupby
from operator import index
from typing import TYPE_CHECKING, Any

from compat._models import members
from compat._models.module import Module, outline
from compat._registry.native_subclass import declared_class

if TYPE_CHECKING:
    from typing_extensions import Self

_FEW = 64


def position_in(length: int, position: int) -> int:
    position = position if isinstance(position, int) else index(position)
    if not -length <= position < length:
        raise IndexError(f"index {position} is out of range for {length} items")
    return position % length


def like(container: Module, *args: Any, cls: Any = None) -> Any:
    """Build another container of the same class, under the same backend."""
    made = (cls or declared_class(container))._blank(container._compat_backend)
    type(made).__init__(made, *args)
    return made


class _Numbered(Module):
    def __len__(self) -> int:
        return len(self._modules)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._modules.values())

    def _compat_key(self, position: int) -> str:
        return str(position_in(len(self._modules), position))

    def __setitem__(self, idx: int, module: Any) -> None:
        self.add_module(self._compat_key(idx), module)

    def __delitem__(self, idx: int | slice) -> None:
        kept = list(self._modules.values())
        del kept[idx]
        self._compat_renumber(kept)

    def __iadd__(self, modules: Iterable[Any]) -> Self:
        return self.extend(modules)

    def _compat_renumber(self, modules: list[Any]) -> None:
        vars(self).pop("_compat_keys", None)
        self._modules.clear()
        self._modules.update({str(i): module for i, module in enumerate(modules)})

    def append(self, module: Any) -> Self:
        """Add `module` at the end."""
        number = len(self._modules)
        while str(number) in self._modules:  # a slice keeps its numbers
            number += 1
        self.add_module(str(number), module)
        return self

    def extend(self, modules: Iterable[Any]) -> Self:
        """Add each of `modules` at the end."""
        for module in list(modules):
            _Numbered.append(self, module)
        return self

    def insert(self, index: int, module: Any) -> Self:
        """Add `module` before position `index`."""
        members.require_kind("module", str(index), module)
        members.require_same_backend(self, str(index), module)
        modules = list(self._modules.values())
        modules.insert(index, module)
        self._compat_renumber(modules)
        return self

    def pop(self, key: int | slice = -1) -> Any:
        """Remove and return the module at position `key`."""
        found = self[key]  # type: ignore[index]
        del self[key]
        return found


class Sequential(_Numbered):
    """Calls its modules in turn. It takes them one by one, or in a dict by name.

    >>> model = compat.nn.Sequential(compat.nn.Linear(4, 8), compat.nn.ReLU())
    >>> list(model.state_dict())
    ['0.weight', '0.bias']
    """

    def __init__(self, *args: Any) -> None:
        super().__init__()
        is_named = len(args) == 1 and isinstance(args[0], dict)
        named = args[0] if is_named else {str(i): module for i, module in enumerate(args)}
        for name, module in named.items():
            self.add_module(name, module)

    def _compat_key(self, position: int) -> str:
        table = self._modules
        position = position_in(len(table), position)
        if len(table) <= _FEW:
            return list(table)[position]
        # Tools change the table behind our back, so the remembered keys are checked at each use.
        keys: list[str] = vars(self).get("_compat_keys", [])
        if len(keys) != len(table) or keys[-1] != next(reversed(table)):
            keys = vars(self)["_compat_keys"] = list(table)
        return keys[position]

    def __getitem__(self, idx: int | slice) -> Any:
        if not isinstance(idx, slice):
            return self._modules[self._compat_key(idx)]
        takes_modules = type(self).__init__ is Sequential.__init__
        part = dict(list(self._modules.items())[idx])
        return like(self, part, cls=None if takes_modules else Sequential)

    def __add__(self, other: Sequential) -> Sequential:
        if not isinstance(other, Sequential):
            raise ValueError(f"only a Sequential can be added to one, not {type(other).__name__}")
        return like(self, *self, *other, cls=Sequential)  # type: ignore[no-any-return]

    def __mul__(self, other: int) -> Sequential:
        if index(other) < 1:
            raise ValueError(f"a Sequential can be repeated once or more, not {other} times")
        return like(self, *list(self) * other, cls=Sequential)  # type: ignore[no-any-return]

    __rmul__ = __mul__

    def __imul__(self, other: int) -> Self:
        return self.extend(list(self * other)[len(self) :])

    def forward(self, input: Any) -> Any:
        for module in self._modules.values():
            input = module(input)
        return input


class ModuleList(_Numbered):
    """A list whose modules are registered."""

    def __init__(self, modules: Iterable[Any] | None = None) -> None:
        super().__init__()
        if modules is not None:
            self.extend(modules)

    def __getitem__(self, idx: int | slice) -> Any:
        if isinstance(idx, slice):
            takes_modules = type(self).__init__ is ModuleList.__init__
            part = list(self._modules.values())[idx]
            return like(self, part, cls=None if takes_modules else ModuleList)
        key = self._compat_key(idx)
        return self._modules[key] if key in self._modules else list(self)[idx]

    def __add__(self, other: Iterable[Any]) -> ModuleList:
        return like(self, [*self, *other], cls=ModuleList)  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        lines, first = [], 0
        for text, run in groupby(map(repr, self)):
            count = len(list(run))
            label = f"({first}-{first + count - 1}): {count} x" if count > 1 else f"({first}):"
            lines.append(f"{label} {text}")
            first += count
        return outline(self._get_name(), "", lines)


class ModuleDict(Module):
    """An ordered dict whose modules are registered."""

    def __init__(
        self, modules: Mapping[str, Any] | Iterable[tuple[str, Any]] | None = None
    ) -> None:
        super().__init__()
        if modules is not None:
            self.update(modules)

    def __getitem__(self, key: str) -> Any:
        return self._modules[key]

    def __setitem__(self, key: str, module: Any) -> None:
        self.add_module(key, module)

    def __delitem__(self, key: str) -> None:
        del self._modules[key]

    def __len__(self) -> int:
        return len(self._modules)

    def __iter__(self) -> Iterator[str]:
        return iter(self._modules)

    def __contains__(self, key: str) -> bool:
        return key in self._modules

    def keys(self) -> KeysView[str]:
        """Return the names."""
        return self._modules.keys()

    def values(self) -> ValuesView[Any]:
        """Return the modules."""
        return self._modules.values()

    def items(self) -> ItemsView[str, Any]:
        """Return pairs of a name and its module."""
        return self._modules.items()

    def update(self, modules: Mapping[str, Any] | Iterable[tuple[str, Any]]) -> None:
        """Add or replace modules, from a mapping or from pairs."""
        for key, module in dict(modules).items():
            self[key] = module

    def pop(self, key: str) -> Any:
        """Remove and return the module `key`."""
        return self._modules.pop(key)

    def clear(self) -> None:
        """Remove every module."""
        self._modules.clear()
