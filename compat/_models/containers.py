"""Modules that only hold other modules or parameters."""

from __future__ import annotations

from collections.abc import ItemsView, Iterable, Iterator, KeysView, Mapping, ValuesView
from operator import index
from typing import TYPE_CHECKING, Any

from compat._models import members
from compat._models.module import Module
from compat._models.parameter import Parameter, is_parameter
from compat._typing import Tensor

if TYPE_CHECKING:
    from typing_extensions import Self


def _key_at(table: Mapping[str, Any], position: int) -> str:
    position = position if isinstance(position, int) else index(position)
    if not -len(table) <= position < len(table):
        raise IndexError(f"index {position} is out of range for {len(table)} items")
    return list(table)[position]


class _Numbered(Module):
    def __len__(self) -> int:
        return len(self._modules)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._modules.values())

    def __setitem__(self, idx: int, module: Any) -> None:
        self.add_module(_key_at(self._modules, idx), module)

    def __delitem__(self, idx: int | slice) -> None:
        kept = list(self)
        del kept[idx]
        self._renumber(kept)

    def __iadd__(self, modules: Iterable[Any]) -> Self:
        return self.extend(modules)

    def _renumber(self, modules: list[Any]) -> None:
        self._modules.clear()
        self._modules.update({str(i): module for i, module in enumerate(modules)})

    def append(self, module: Any) -> Self:
        """Add `module` at the end."""
        number = len(self)
        while str(number) in self._modules:  # a slice keeps its numbers
            number += 1
        self.add_module(str(number), module)
        return self

    def extend(self, modules: Iterable[Any]) -> Self:
        """Add each of `modules` at the end."""
        for module in list(modules):
            self.append(module)
        return self

    def insert(self, index: int, module: Any) -> Self:
        """Add `module` before position `index`."""
        members.require_kind("module", str(index), module)
        modules = list(self)
        modules.insert(index, module)
        self._renumber(modules)
        return self

    def pop(self, key: int | slice = -1) -> Any:
        """Remove and return the module at position `key`."""
        found = self[key]  # type: ignore[index]
        del self[key]
        return found


class Sequential(_Numbered):
    """Calls its modules in turn. It takes them one by one, or in a dict by name."""

    def __init__(self, *args: Any) -> None:
        super().__init__()
        if len(args) == 1 and isinstance(args[0], dict):
            for name, module in args[0].items():
                self.add_module(name, module)
        else:
            self.extend(args)

    def __getitem__(self, idx: int | slice) -> Any:
        if isinstance(idx, slice):
            part = Sequential._blank(self._compat_backend)
            Sequential.__init__(part, dict(list(self._modules.items())[idx]))
            return part
        return self._modules[_key_at(self._modules, idx)]

    def forward(self, input: Any) -> Any:
        for module in self._modules.values():
            input = module(input)
        return input


class ModuleList(_Numbered):
    """A list whose modules are registered."""

    def __init__(self, modules: Iterable[Any] | None = None) -> None:
        super().__init__()
        self.extend(() if modules is None else modules)

    def __getitem__(self, idx: int | slice) -> Any:
        if isinstance(idx, slice):
            part = ModuleList._blank(self._compat_backend)
            ModuleList.__init__(part, list(self)[idx])
            return part
        return self._modules[_key_at(self._modules, idx)]


class ModuleDict(Module):
    """An ordered dict whose modules are registered."""

    def __init__(
        self, modules: Mapping[str, Any] | Iterable[tuple[str, Any]] | None = None
    ) -> None:
        super().__init__()
        self.update(() if modules is None else modules)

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


class ParameterList(Module):
    """A list whose tensors are registered as parameters."""

    def __init__(self, values: Iterable[Tensor] | None = None) -> None:
        super().__init__()
        self.extend(() if values is None else values)

    def __len__(self) -> int:
        return len(self._parameters)

    def __iter__(self) -> Iterator[Tensor]:
        return iter([getattr(self, name) for name in self._parameters])

    def __getitem__(self, idx: int | slice) -> Tensor:
        if isinstance(idx, slice):
            part = ParameterList._blank(self._compat_backend)
            ParameterList.__init__(part)
            # Not through append, which would cut the graphs that functional_call swaps in.
            part._parameters.update({str(i): x for i, x in enumerate(list(self)[idx])})
            return part
        return getattr(self, _key_at(self._parameters, idx))

    def __setitem__(self, idx: int, param: Tensor) -> None:
        self._put(_key_at(self._parameters, idx), param)

    def __iadd__(self, values: Iterable[Tensor]) -> Self:
        return self.extend(values)

    def _put(self, name: str, value: Tensor) -> None:
        ready = value is None or is_parameter(value)
        self.register_parameter(name, value if ready else Parameter(value))

    def append(self, value: Tensor) -> Self:
        """Add `value` at the end. A plain tensor becomes a parameter."""
        self._put(str(len(self)), value)
        return self

    def extend(self, values: Iterable[Tensor]) -> Self:
        """Add each of `values` at the end."""
        for value in list(values):
            self.append(value)
        return self
