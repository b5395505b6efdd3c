"""torch's small types: `Size`, `device`, `dtype`, layouts and memory formats."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from contextlib import AbstractContextManager
from enum import Enum
from typing import Any, NoReturn

from compat._devices import placement
from compat._devices.spec import Device, named
from compat._errors import DeviceError, UnsupportedError
from compat._registry import loading
from compat._registry.dispatch import is_tensor
from compat._typing import DeviceLike
from compat.torch import _meta

DTYPE_ALIASES = {
    **{"half": "float16", "float": "float32", "double": "float64"},
    **{"short": "int16", "int": "int32", "long": "int64"},
    **{"cfloat": "complex64", "cdouble": "complex128"},
}


class Size(tuple[int, ...]):
    """The shape of a tensor."""

    __slots__ = ()
    __module__ = "compat.torch"

    def __new__(cls, sizes: Iterable[int] = ()) -> Size:
        plain = [size.item() if is_tensor(size) else size for size in sizes]
        return tuple.__new__(cls, map(operator.index, plain))

    def numel(self) -> int:
        return math.prod(self)

    def __getitem__(self, index: Any) -> Any:
        found = tuple.__getitem__(self, index)
        return tuple.__new__(Size, found) if type(index) is slice else found

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, tuple):
            return NotImplemented
        return _size_if_whole((*self, *other))

    def __radd__(self, other: Any) -> Any:
        return _size_if_whole((*other, *self)) if isinstance(other, tuple) else NotImplemented

    def __mul__(self, count: Any) -> Size:
        return tuple.__new__(Size, tuple(self) * count)

    __rmul__ = __mul__

    def __repr__(self) -> str:
        return f"torch.Size({list(self)})"


def _size_if_whole(items: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple.__new__(Size, items) if all(type(item) is int for item in items) else items


class device(Device):  # type: ignore[misc]
    """The name of a device. In a `with` statement, where new tensors go."""

    __slots__ = ()
    __module__ = "compat.torch"

    def __init__(self, type: DeviceLike, index: int | None = None) -> None:
        parsed = Device(f"cuda:{type}" if isinstance(type, int) else type)
        if index is not None and parsed.index is not None:
            raise DeviceError(f"{parsed} has an index already. Give it only once.")
        super().__init__(parsed if index is None else named(parsed.type, index))

    def __repr__(self) -> str:
        index = "" if self.index is None else f", index={self.index}"
        return f"device(type={self.type!r}{index})"

    def __reduce__(self) -> tuple[Any, ...]:
        return device, (str(self),)

    def __enter__(self) -> device:
        block = _meta.block() if self.type == "meta" else placement.use_device(self)
        block.__enter__()
        _open_blocks.append(block)
        return self

    def __exit__(self, *error: Any) -> None:
        _open_blocks.pop().__exit__(*error)


_open_blocks: list[AbstractContextManager[Any]] = []


class _AnyDType(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return issubclass(type(instance), cls)

    def __subclasscheck__(cls, subclass: type) -> bool:
        adapters = [backend._adapter for backend in tuple(loading.loaded.values())]
        return subclass is cls or any(subclass is type(a.FLOATS[0]) for a in adapters)


class dtype(metaclass=_AnyDType):
    """The type of `torch.float32` and its kin, which are the framework's own."""

    __module__ = "compat.torch"


class _Constant(Enum):
    def __repr__(self) -> str:
        return f"torch.{self.name}"

    __str__ = __repr__


class layout(_Constant):
    """How a tensor is stored. Every tensor here is `strided`."""

    strided = 0


class memory_format(_Constant):
    """An order of axes in memory. It never changes values, and is taken as a hint."""

    contiguous_format = 0
    preserve_format = 1
    channels_last = 2
    channels_last_3d = 3


class TracedSize:
    """A size that a trace does not know. It can be handed on to `view`, but not computed with."""

    def _refuse(self, *args: object) -> NoReturn:
        raise UnsupportedError(
            "this code computes with a size that is unknown while tracing. Give every size in "
            "the InputSpec, or write -1 for this one in view and reshape."
        )

    __index__ = __int__ = __float__ = __bool__ = __neg__ = _refuse
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __hash__ = _refuse
    __add__ = __sub__ = __mul__ = __floordiv__ = __truediv__ = __mod__ = __pow__ = _refuse
    __radd__ = __rsub__ = __rmul__ = __rfloordiv__ = __rtruediv__ = __rmod__ = __rpow__ = _refuse

    def __repr__(self) -> str:
        return "?"
