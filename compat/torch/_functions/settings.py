"""Defaults, switches and queries of the process as a whole."""

from __future__ import annotations

import os
from types import SimpleNamespace
from typing import Any

from compat import _dtypes
from compat._devices import meta, placement
from compat._ops import creation, datatypes
from compat._registry.dispatch import is_tensor
from compat._typing import DeviceLike, DType
from compat.torch import _tensor_class, _types
from compat.torch._missing import is_missing
from compat.torch._table import FUNCTIONS, METHODS, export

export(name="get_default_dtype")(_dtypes.default_dtype)


@export()
def set_default_dtype(d: DType, /) -> None:
    """Set the dtype of new floating tensors."""
    _dtypes.set_default_dtype(d)


@export()
def get_default_device() -> _types.device:
    """Return where new tensors go."""
    return _types.device("meta" if meta.is_default.get() else placement.default_device())


@export()
def set_default_device(device: DeviceLike) -> None:
    """Set where new tensors go, in the whole process."""
    placement.set_default_device(None if device is None else _types.device(device))


@export()
def set_default_tensor_type(t: Any, /) -> None:
    """Set the default dtype and device from a type such as `torch.DoubleTensor`."""
    like = METHODS["type"](creation.zeros(()), t)
    _dtypes.set_default_dtype(like.dtype)
    placement.set_default_device(placement.device_of(like))


# Code reads the limits of these as it is imported, though compat has no such tensors.
_FLOAT8 = {
    "float8_e4m3fn": (448.0, 2.0**-3, 2.0**-6),
    "float8_e4m3fnuz": (240.0, 2.0**-3, 2.0**-7),
    "float8_e5m2": (57344.0, 2.0**-2, 2.0**-14),
    "float8_e5m2fnuz": (57344.0, 2.0**-3, 2.0**-15),
}
_DIGITS = {"float16": 3, "bfloat16": 2, "float32": 6, "float64": 15}


class _FloatLimits(SimpleNamespace):
    def __repr__(self) -> str:
        names = ("resolution", "min", "max", "eps", "smallest_normal", "tiny")
        fields = "".join(f"{name}={getattr(self, name):g}, " for name in names)
        return f"finfo({fields}dtype={self.dtype})"


class _IntegerLimits(SimpleNamespace):
    def __repr__(self) -> str:
        return f"iinfo(min={self.min:g}, max={self.max:g}, dtype={self.dtype})"


@export()
def finfo(type: DType = None) -> Any:
    """Return the limits of a floating dtype, by default of the default one."""
    if is_missing(type) and type.__name__ in _FLOAT8:
        name, bits, (most, eps, tiny) = type.__name__, 8, _FLOAT8[type.__name__]
    else:
        name = _dtypes.real_of(_dtypes.dtype_name(_dtypes.default if type is None else type))
        bits, eps, most, _, tiny, _ = datatypes.finfo(name)
    limits = {"max": most, "min": -most, "tiny": tiny, "smallest_normal": tiny, "eps": eps}
    return _FloatLimits(**limits, bits=bits, dtype=name, resolution=10.0 ** -_DIGITS.get(name, 0))


@export()
def iinfo(type: DType) -> Any:
    """Return the limits of an integer dtype."""
    info = datatypes.iinfo(type)
    return _IntegerLimits(
        bits=info.bits, max=info.max, min=info.min, dtype=_dtypes.dtype_name(type)
    )


def _add_hint(setter: str, getter: str | None, initial: Any) -> None:
    """Add a setting that changes no result here. It is only remembered, for code that reads it."""
    held = [initial]

    def set_hint(value: Any = None, *args: Any, **kwargs: Any) -> None:
        held[0] = kwargs.get("mode", kwargs.get("precision")) if value is None else value

    export(name=setter)(set_hint)
    if getter:
        export(name=getter)(lambda: held[0])


_add_hint(
    "set_num_threads",
    "get_num_threads",
    int(os.environ.get("OMP_NUM_THREADS", "").partition(",")[0] or 1),
)
_add_hint("set_num_interop_threads", "get_num_interop_threads", 1)
_add_hint("set_float32_matmul_precision", "get_float32_matmul_precision", "highest")
_add_hint("use_deterministic_algorithms", "are_deterministic_algorithms_enabled", False)
_add_hint("set_warn_always", "is_warn_always_enabled", False)
export(name="is_deterministic_algorithms_warn_only_enabled")(lambda: False)
export(name="set_flush_denormal")(lambda mode: False)  # torch's answer where it cannot be done
export(name="is_storage")(lambda obj: False)


@export(name="_assert")
def require(condition: Any, message: str) -> None:
    """`assert`, as a function."""
    if not (METHODS["is_nonzero"](condition) if is_tensor(condition) else condition):
        raise AssertionError(message)


@export("_check_tensor_all_with")
def _check_with(error_type: type[Exception], cond: Any, message: Any = None) -> None:
    if not (METHODS["all"](cond) if is_tensor(cond) else cond):
        raise error_type(message() if callable(message) else message or "expected cond to be True")


def _add_check(name: str, error: type[Exception]) -> None:
    export(name=name)(lambda cond, message=None: _check_with(error, cond, message))


for _suffix, _error in {"": RuntimeError, "_value": ValueError, "_index": IndexError}.items():
    _add_check(f"_check{_suffix}", _error)
_add_check("_check_tensor_all", RuntimeError)
export(name="_shape_as_tensor")(lambda input: FUNCTIONS["tensor"](list(input.shape), dtype="int64"))
export(name="_check_is_size")(lambda i, message=None, max=None: require(i >= 0, "a negative size"))
export(name="_assert_async")(lambda input, assert_msg="": require(input, assert_msg))
export(name="_is_functional_tensor")(lambda t: False)
export(name="sym_int")(lambda a: int(a))
export(name="sym_float")(lambda a: float(a))
export(name="sym_max")(lambda a, b: max(a, b))
export(name="sym_min")(lambda a, b: min(a, b))


@export()
def typename(obj: Any, /) -> str:
    """Return the name of the type of a tensor, or of any object."""
    if isinstance(obj, _tensor_class.Tensor):
        return str(METHODS["type"](obj))
    named = obj if hasattr(obj, "__qualname__") else type(obj)
    return f"{named.__module__}.{named.__qualname__}".removeprefix("builtins.")


@export()
def compile(model: Any = None, **options: Any) -> Any:
    """Return `model` as it is: it runs eagerly, with the same results."""
    return (lambda model: model) if model is None else model
