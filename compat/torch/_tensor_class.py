"""`torch.Tensor`: the type that every native tensor passes for, with torch's members."""

from __future__ import annotations

from typing import Any

from compat import _dtypes
from compat._errors import UnsupportedError
from compat._models.parameter import Parameter
from compat._ops.conversion import asarray
from compat._ops.creation import empty
from compat._registry import loading
from compat._registry.dispatch import is_tensor
from compat._typing import DeviceLike
from compat.torch._missing import missing
from compat.torch._names import TENSOR_MEMBERS
from compat.torch._table import ATTRIBUTES, METHODS
from compat.torch._types import Size

TYPED_NAMES = {
    **{"bool": "Bool", "uint8": "Byte", "int8": "Char", "int16": "Short", "int32": "Int"},
    **{"int64": "Long", "float16": "Half", "bfloat16": "BFloat16", "float32": "Float"},
    **{"float64": "Double", "complex64": "ComplexFloat", "complex128": "ComplexDouble"},
}


def from_sizes_or_data(args: tuple[Any, ...], dtype: Any, device: DeviceLike) -> Any:
    """torch's oldest constructors take separate sizes, a `Size`, or data."""
    if len(args) == 1 and isinstance(args[0], Size):
        args = args[0]
    elif len(args) == 1 and not isinstance(args[0], int):
        return asarray(args[0], dtype=dtype, device=device, copy=not is_tensor(args[0]) or None)
    return empty(args or (0,), dtype=dtype, device=device)


def no_instances(cls: type) -> UnsupportedError:
    return UnsupportedError(
        f"{cls.__name__} is a subclass of torch.Tensor, and compat hands out only the "
        "framework's own tensors. Hold the tensor in an attribute instead."
    )


class _TensorType(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return is_tensor(instance) if cls is Tensor else super().__instancecheck__(instance)

    def __subclasscheck__(cls, subclass: type) -> bool:
        adapters = [backend._adapter for backend in tuple(loading.loaded.values())]
        native = cls is Tensor and any(issubclass(subclass, a.TYPES) for a in adapters)
        is_parameter = cls is Tensor and Parameter in subclass.__mro__
        return native or is_parameter or super().__subclasscheck__(subclass)

    def __call__(cls, *args: Any, device: DeviceLike = None, **kwargs: Any) -> Any:
        if cls is not Tensor:
            raise no_instances(cls)
        args = (*args, *kwargs.values())
        keeps_dtype = len(args) == 1 and is_tensor(args[0])
        return from_sizes_or_data(args, None if keeps_dtype else _dtypes.default, device)

    def __getattr__(cls, name: str) -> Any:
        if name in METHODS:
            return METHODS[name]
        if name in ATTRIBUTES:
            return property(ATTRIBUTES[name].get, ATTRIBUTES[name].set)
        if name in TENSOR_MEMBERS and not name.startswith("__"):
            return missing(f"torch.Tensor.{name}")
        raise AttributeError(f"type object 'Tensor' has no attribute {name!r}")


class Tensor(metaclass=_TensorType):
    """A tensor of the active framework, for annotations, `isinstance` and unbound methods."""

    __module__ = "compat.torch"

    @staticmethod
    def _make_subclass(cls: Any, data: Any, require_grad: bool = False) -> Any:
        return Parameter.__new__(cls, data, require_grad) if issubclass(cls, Parameter) else cls()


class TypedTensor(type):
    """The type of `torch.LongTensor` and its kin."""

    dtype_name: str
    device_type: str

    @property
    def dtype(cls) -> Any:
        return _dtypes.native_dtype(cls.dtype_name)

    def __instancecheck__(cls, instance: Any) -> bool:
        if not is_tensor(instance) or _dtypes.dtype_name(instance.dtype) != cls.dtype_name:
            return False
        return bool(ATTRIBUTES["device"].get(instance).type == cls.device_type)

    def __call__(cls, *args: Any, device: DeviceLike = None) -> Any:
        return from_sizes_or_data(args, cls.dtype_name, device or cls.device_type)


def typed_tensors(module: str, device_type: str) -> dict[str, TypedTensor]:
    members = {"__module__": module, "device_type": device_type}
    return {
        f"{kind}Tensor": TypedTensor(f"{kind}Tensor", (), {**members, "dtype_name": name})
        for name, kind in TYPED_NAMES.items()
        if not name.startswith("complex")
    }
