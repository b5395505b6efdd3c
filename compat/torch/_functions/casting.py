"""Changing the dtype or the device of a tensor."""

from __future__ import annotations

from typing import Any

from compat._devices import meta
from compat._devices.placement import to_device
from compat._dtypes import CATEGORY, COMPLEX, dtype_name, name_in, name_of
from compat._errors import warn_once
from compat._ops.complex_parts import real
from compat._ops.copying import positive
from compat._ops.promotion import cast
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import DeviceLike, DType, Tensor
from compat.torch import _types
from compat.torch._functions import properties
from compat.torch._table import method
from compat.torch._tensor_class import TYPED_NAMES, TypedTensor


def _cast(x: Tensor, dtype: DType) -> Tensor:
    adapter = adapter_of(x)
    own, name = name_of(adapter, x), name_in(adapter, dtype)
    if own == name:
        return x
    if CATEGORY[own] == COMPLEX != CATEGORY[name] and name != "bool":
        warn_once("casting complex values to real discards the imaginary part")
        x = positive(real(x))
    return cast(adapter, x, name)


def _moved(x: Tensor, device: DeviceLike, non_blocking: bool = False) -> Tensor:
    if device is properties.device.get(x):
        return x
    if meta.holds(x):
        if meta.is_named_by(device):
            return x
        raise NotImplementedError("Cannot copy out of meta tensor: it has no data. Load it first.")
    return to_device(x, device, non_blocking=non_blocking)


def _is_dtype(value: object) -> bool:
    return isinstance(value, (type, _types.dtype))


def _device_and_dtype(args: tuple[Any, ...], device: Any, dtype: Any) -> tuple[Any, Any, list[Any]]:
    """Read them from the front of the arguments of `to`, and return the rest too."""
    given = list(args)
    if given and is_tensor(given[0]):
        given[:1] = properties.device.get(given[0]), given[0].dtype
    if given and not _is_dtype(given[0]):
        device = given.pop(0)
    if given and (given[0] is None or _is_dtype(given[0])):
        dtype = given.pop(0)
    return device, dtype, given


def parse_to(
    *args: Any,
    device: DeviceLike = None,
    dtype: DType = None,
    non_blocking: bool = False,
    memory_format: Any = None,
) -> tuple[Any, Any, bool, Any]:
    """Return the device, dtype, `non_blocking` and memory format that a call of `to` asks for."""
    device, dtype, rest = _device_and_dtype(args, device, dtype)
    named = None if device is None else _types.device(device)
    return named, dtype, rest[0] if rest else non_blocking, memory_format


@method()
def to(
    self: Tensor,
    *args: Any,
    device: DeviceLike = None,
    dtype: DType = None,
    non_blocking: bool = False,
    copy: bool = False,
    memory_format: Any = None,
    other: Tensor | None = None,
) -> Tensor:
    """Return this tensor with another device or dtype, or with those of another tensor."""
    given = (other,) if other is not None else args
    device, dtype, rest = _device_and_dtype(given, device, dtype)
    flags: list[Any] = [*rest, *(non_blocking, copy)[len(rest) :]]
    non_blocking, copy = flags
    result = self if device is None else _moved(self, device, non_blocking)
    result = result if dtype is None else _cast(result, dtype)
    return positive(self) if copy and result is self else result


@method()
def type_as(self: Tensor, other: Tensor) -> Tensor:
    """Return this tensor with the dtype and device of `other`."""
    return _cast(_moved(self, properties.device.get(other)), other.dtype)


@method(name="type")
def typed(self: Tensor, dtype: Any = None, non_blocking: bool = False, **kwargs: Any) -> Any:
    """Cast to a dtype or to a type such as `torch.LongTensor`, or with neither name the type."""
    if dtype is None:
        kind = properties.device.get(self).type
        module = "torch" if kind == "cpu" else f"torch.{kind}"
        return f"{module}.{TYPED_NAMES[dtype_name(self.dtype)]}Tensor"
    if isinstance(dtype, TypedTensor):
        return _cast(_moved(self, dtype.device_type, non_blocking), dtype.dtype_name)
    if isinstance(dtype, str):
        module, _, name = dtype.rpartition(".")
        dtypes = {f"{kind}Tensor": key for key, kind in TYPED_NAMES.items()}
        if name not in dtypes:
            raise ValueError(f"invalid type: {dtype!r}. Write it like 'torch.FloatTensor'.")
        return _cast(_moved(self, module.partition(".")[2] or "cpu", non_blocking), dtypes[name])
    return _cast(self, dtype)


def _add_cast(name: str, dtype: str) -> None:
    def to_dtype(self: Tensor, memory_format: Any = None) -> Tensor:
        return _cast(self, dtype)

    method(name=name)(to_dtype)


_OTHER_CASTS = {"bool": "bool", "byte": "uint8", "char": "int8", "bfloat16": "bfloat16"}
for _name, _dtype in {**_types.DTYPE_ALIASES, **_OTHER_CASTS}.items():
    _add_cast(_name, _dtype)


@method()
def cpu(self: Tensor, memory_format: Any = None) -> Tensor:
    """Return this tensor on the CPU."""
    return self if properties.device.get(self).type == "cpu" else _moved(self, "cpu")


def _add_move(kind: str) -> None:
    def to_accelerator(
        self: Tensor, device: Any = None, non_blocking: bool = False, memory_format: Any = None
    ) -> Tensor:
        if device is None and properties.device.get(self).type == kind:
            return self
        index = device if device is None or isinstance(device, int) else _types.device(device).index
        return _moved(self, _types.device(kind, index), non_blocking)

    method(name=kind)(to_accelerator)


for _kind in ("cuda", "xpu"):
    _add_move(_kind)
