"""The standard's functions on dtypes, and its inspection API."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from compat import _dtypes
from compat._devices.accelerators import features_of, find_accelerator, present_kinds
from compat._devices.placement import default_device, to_device
from compat._devices.spec import CPU, Device, named
from compat._dtypes import BITS, CATEGORY, dtype_name, name_in, name_of, native_dtype
from compat._ops.checks import MAX_AXES, one_of
from compat._registry import loading
from compat._registry.dispatch import adapter_of, is_tensor
from compat._registry.overrides import overridable
from compat._registry.probe import FRAMEWORKS
from compat._registry.selection import active_adapter
from compat._typing import DeviceLike, DType, Scalar, Tensor, TensorLike

if TYPE_CHECKING:
    from compat._contract import Adapter

_SIGNED = ("int8", "int16", "int32", "int64")
_REAL = ("float16", "bfloat16", "float32", "float64")
_COMPLEX = ("complex64", "complex128")
_KINDS = {
    "bool": ("bool",),
    "signed integer": _SIGNED,
    "unsigned integer": ("uint8",),
    "integral": (*_SIGNED, "uint8"),
    "real floating": _REAL,
    "complex floating": _COMPLEX,
    "numeric": (*_SIGNED, "uint8", *_REAL, *_COMPLEX),
}
_FRACTION_BITS = {"float16": 10, "bfloat16": 7, "float32": 23, "float64": 52}


class FloatInfo(NamedTuple):
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType


class IntegerInfo(NamedTuple):
    bits: int
    max: int
    min: int
    dtype: DType


def _name(value: DType | Tensor) -> str:
    return _dtypes.name_of(adapter_of(value), value) if is_tensor(value) else dtype_name(value)


def _owner(*values: object) -> Adapter:
    """Return the adapter of the first tensor or native dtype, or else the active one."""
    for value in values:
        if is_tensor(value):
            return adapter_of(value)
    for value in values:
        if (framework := type(value).__module__.partition(".")[0]) in FRAMEWORKS:
            return loading.load(framework)._adapter
    return active_adapter()


@overridable
def astype(
    x: TensorLike, dtype: DType, /, *, copy: bool = True, device: DeviceLike = None
) -> Tensor:
    """Return `x` cast to `dtype`. A cast to integers or bool cuts the graph."""
    adapter = adapter_of(x)
    name = name_in(adapter, dtype)
    source = name_of(adapter, x)
    result = x if device is None else to_device(x, device)
    if name == source:
        return adapter.creation.clone(x) if copy and result is x else result
    if source in _COMPLEX and name not in (*_COMPLEX, "bool"):
        raise TypeError(f"a cast from {source} to {name} would drop a part. Use compat.real first.")
    return adapter.dtypes.cast(result, adapter.dtypes.BY_NAME[name])


def can_cast(from_: DType | TensorLike, to: DType, /) -> bool:
    """Return whether promotion takes `from_` to `to`."""
    return _dtypes.promote(_name(from_), dtype_name(to)) == dtype_name(to)


def result_type(*arrays_and_dtypes: TensorLike | DType | Scalar) -> DType:
    """Return the dtype that promotion gives for these tensors, dtypes and scalars."""
    scalars = [v for v in arrays_and_dtypes if isinstance(v, (int, float, complex))]
    names = [_name(v) for v in arrays_and_dtypes if not isinstance(v, (int, float, complex))]
    if not names:
        raise ValueError("result_type needs at least one tensor or dtype")
    result = names[0]
    for name in names[1:]:
        result = _dtypes.promote(result, name)
    for scalar in scalars:
        result = _dtypes.promote_scalar(result, scalar)
    return _owner(*arrays_and_dtypes).dtypes.BY_NAME[result]


def isdtype(dtype: DType, kind: DType | str | tuple[DType | str, ...]) -> bool:
    """Return whether `dtype` is of `kind`: any framework's dtype, or a kind like "integral"."""
    if isinstance(kind, tuple):
        return any(isdtype(dtype, item) for item in kind)
    if isinstance(kind, str) and kind not in _dtypes.WIDER_SIGNED:
        one_of("kind", kind, (*_KINDS, *CATEGORY))
        return dtype_name(dtype) in _KINDS.get(kind, (kind,))
    return dtype_name(dtype) == dtype_name(kind)


def finfo(type: DType | TensorLike, /) -> FloatInfo:
    """Return the limits of a floating dtype, or of the parts of a complex one."""
    name = _dtypes.real_of(_name(type))
    if name not in _REAL:
        raise TypeError(f"finfo takes a floating dtype, not {name}. Use iinfo for integers.")
    eps = 2.0 ** -_FRACTION_BITS[name]
    top = 2 ** (BITS[name] - _FRACTION_BITS[name] - 2) - 1
    largest = (2 - eps) * 2.0**top
    dtype = _owner(type).dtypes.BY_NAME[name]
    return FloatInfo(BITS[name], eps, largest, -largest, 2.0 ** (1 - top), dtype)


def iinfo(type: DType | TensorLike, /) -> IntegerInfo:
    """Return the limits of an integer dtype."""
    name = _name(type)
    if name not in _KINDS["integral"]:
        raise TypeError(f"iinfo takes an integer dtype, not {name}. Use finfo for floats.")
    low, high = _dtypes.integer_range(name)
    return IntegerInfo(BITS[name], high, low, _owner(type).dtypes.BY_NAME[name])


class Inspection:
    """What `__array_namespace_info__()` returns."""

    def capabilities(self) -> dict[str, bool | int]:
        """Return which optional parts of the standard are present."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": MAX_AXES}

    def default_device(self) -> Device:
        """Return where new tensors go."""
        return default_device()

    def default_dtypes(self, *, device: DeviceLike = None) -> dict[str, DType]:
        """Return the dtype that each kind of Python scalar gets."""
        return {
            "real floating": native_dtype(_dtypes.default),
            "complex floating": native_dtype(_dtypes.complex_of(_dtypes.default)),
            "integral": native_dtype("int64"),
            "indexing": native_dtype("int64"),
        }

    def devices(self) -> tuple[Device, ...]:
        """Return the CPU and every usable accelerator."""
        kinds = present_kinds(active_adapter())
        return (CPU, *(named(kind.type, index) for kind in kinds for index in kind.usable()))

    def dtypes(self, *, device: DeviceLike = None, kind: Any = None) -> dict[str, DType]:
        """Return the standard's dtypes of `kind` that `device` has. No 16-bit float is one."""
        has = features_of(
            find_accelerator(active_adapter(), default_device() if device is None else device)
        )
        lacks = {
            **{"float16": True, "bfloat16": True, "float64": not has.float64},
            **{"complex64": not has.complex, "complex128": not (has.complex and has.float64)},
        }
        names = (name for name in CATEGORY if not lacks.get(name))
        return {name: native_dtype(name) for name in names if kind is None or isdtype(name, kind)}


def __array_namespace_info__() -> Inspection:
    """Return the standard's inspection API for the active backend."""
    return Inspection()
