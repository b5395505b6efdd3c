"""Modules that only hold parameters. A plain tensor becomes one, and other values are kept."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from compat._devices.placement import device_of
from compat._dtypes import dtype_name
from compat._models.layers.container import like, position_in
from compat._models.module import Module
from compat._models.parameter import Parameter, is_parameter
from compat._registry.dispatch import is_tensor

if TYPE_CHECKING:
    from typing_extensions import Self

_TENSOR_CLASSES = {"float16": "HalfTensor", "float32": "FloatTensor", "float64": "DoubleTensor"}


def _store(module: Module, name: str, value: Any) -> None:
    setattr(
        module, name, Parameter(value) if is_tensor(value) and not is_parameter(value) else value
    )


def _described(key: int | str, value: Any) -> str:
    if not is_tensor(value):
        return f"  ({key}): Object of type: {type(value).__name__}"
    size = "x".join(map(str, value.shape))
    where = "" if device_of(value).type == "cpu" else f" ({device_of(value)})"
    kind = "Parameter" if is_parameter(value) else "Tensor"
    name = dtype_name(value.dtype)
    if isinstance(key, str):  # torch's dict names the class, and its list the dtype
        name = _TENSOR_CLASSES.get(name, name)
    return f"  ({key}): {kind} containing: [torch.{name} of size {size}{where}]"


class ParameterList(Module):
    """A list whose tensors are registered as parameters."""

    def __init__(self, values: Iterable[Any] | None = None) -> None:
        super().__init__()
        self._size = 0
        if values is not None:
            self.extend(values)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"_size": len(state["_parameters"]), **state})

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Any]:
        return iter([getattr(self, str(i)) for i in range(self._size)])

    def __getitem__(self, idx: int | slice) -> Any:
        if not isinstance(idx, slice):
            return getattr(self, str(position_in(self._size, idx)))
        part = like(self, cls=ParameterList)
        for i, value in enumerate(list(self)[idx]):
            # Not through append, which would cut the graphs that functional_call swaps in.
            (part._parameters if is_tensor(value) else vars(part))[str(i)] = value
            part._size += 1
        return part

    def __setitem__(self, idx: int, param: Any) -> None:
        _store(self, str(position_in(self._size, idx)), param)

    def __iadd__(self, values: Iterable[Any]) -> Self:
        return self.extend(values)

    def append(self, value: Any) -> Self:
        """Add `value` at the end."""
        _store(self, str(self._size), value)
        self._size += 1
        return self

    def extend(self, values: Iterable[Any]) -> Self:
        """Add each of `values` at the end."""
        if is_tensor(values):
            raise TypeError("expected a list of tensors, not one tensor")
        for value in list(values):
            self.append(value)
        return self

    def extra_repr(self) -> str:
        return "\n".join([_described(i, value) for i, value in enumerate(self)])


class ParameterDict(Module):
    """A dict whose tensors are registered as parameters. As in torch, a plain dict is sorted."""

    def __init__(self, parameters: Any = None) -> None:
        super().__init__()
        self._keys: dict[str, None] = {}
        if parameters is not None:
            self.update(parameters)

    def __getitem__(self, key: str) -> Any:
        return getattr(self, key)

    def __setitem__(self, key: str, value: Any) -> None:
        _store(self, key, value)
        self._keys[key] = None

    def __delitem__(self, key: str) -> None:
        del self._keys[key]
        delattr(self, key)

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __reversed__(self) -> Iterator[str]:
        return reversed(self._keys)

    def __contains__(self, key: str) -> bool:
        return key in self._keys

    def __or__(self, other: Any) -> ParameterDict:
        return self.copy().__ior__(other)

    def __ior__(self, other: Any) -> Self:
        self.update(other)
        return self

    def keys(self) -> Iterable[str]:
        """Return the names."""
        return self._keys.keys()

    def values(self) -> Iterator[Any]:
        """Yield the values."""
        return (self[key] for key in self._keys)

    def items(self) -> Iterator[tuple[str, Any]]:
        """Yield pairs of a name and its value."""
        return ((key, self[key]) for key in self._keys)

    def get(self, key: str, default: Any = None) -> Any:
        """Return the value of `key`, or `default` if there is none."""
        return self[key] if key in self._keys else default

    def setdefault(self, key: str, default: Any = None) -> Any:
        """Return the value of `key`, which becomes `default` if there is none."""
        if key not in self:
            self[key] = default
        return self[key]

    def update(self, parameters: Any) -> None:
        """Add or replace values, from a mapping or from pairs."""
        values = dict(parameters)
        is_plain = isinstance(parameters, Mapping) and not isinstance(parameters, OrderedDict)
        for key in sorted(values) if is_plain else values:
            self[key] = values[key]

    def pop(self, key: str) -> Any:
        """Remove and return the value of `key`."""
        value = self[key]
        del self[key]
        return value

    def popitem(self) -> tuple[str, Any]:
        """Remove and return the last name and its value."""
        key, _ = self._keys.copy().popitem()
        return key, self.pop(key)

    def clear(self) -> None:
        """Remove every value."""
        for key in list(self):
            del self[key]

    def copy(self) -> ParameterDict:
        """Return another dict of the same values."""
        return like(self, self.items(), cls=ParameterDict)  # type: ignore[no-any-return]

    def fromkeys(self, keys: Iterable[str], default: Any = None) -> ParameterDict:
        """Return another dict, with `default` for each of `keys`."""
        return like(self, [(key, default) for key in keys], cls=ParameterDict)  # type: ignore[no-any-return]

    def extra_repr(self) -> str:
        return "\n".join([_described(key, value) for key, value in self.items()])
