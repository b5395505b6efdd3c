"""Dtypes by name, their promotion, and the default. Names are the same on every framework."""

from __future__ import annotations

from typing import TYPE_CHECKING

from compat._errors import UnsupportedError
from compat._registry.overrides import overridable
from compat._registry.selection import active_adapter
from compat._typing import DType, Tensor

if TYPE_CHECKING:
    from compat._contract import Adapter

BOOL, INTEGER, FLOAT, COMPLEX = range(4)
"""The categories, in the order that promotion climbs them."""

CATEGORY = {
    "bool": BOOL,
    **dict.fromkeys(("uint8", "int8", "int16", "int32", "int64"), INTEGER),
    **dict.fromkeys(("float16", "bfloat16", "float32", "float64"), FLOAT),
    **dict.fromkeys(("complex64", "complex128"), COMPLEX),
}
BITS = {
    **dict.fromkeys(("bool", "uint8", "int8"), 8),
    **dict.fromkeys(("int16", "float16", "bfloat16"), 16),
    **dict.fromkeys(("int32", "float32"), 32),
    **dict.fromkeys(("int64", "float64", "complex64"), 64),
    "complex128": 128,
}
HALVES = ("float16", "bfloat16")
_RANK = {name: rank for rank, name in enumerate(CATEGORY)}
WIDER_SIGNED = {"uint16": "int32", "uint32": "int64", "uint64": "int64"}
"""The dtypes that Paddle lacks (it takes "uint16" for bfloat16), and what to use instead."""

default = "float32"


def dtype_name(dtype: DType) -> str:
    """Return the name of a dtype of either framework or NumPy, or of a Python scalar type."""
    if isinstance(dtype, str):
        name = dtype
    elif type(dtype).__module__.startswith(("torch", "paddle")) and not hasattr(dtype, "shape"):
        name = str(dtype).rpartition(".")[2]
    elif type(dtype).__module__.startswith("numpy") and hasattr(dtype, "kind"):
        name = dtype.name
    elif isinstance(dtype, type) and dtype.__module__ == "numpy":
        name = dtype().dtype.name
    elif isinstance(dtype, type) and dtype in (bool, int, float, complex):
        name = {bool: "bool", int: "int64", float: "float64", complex: "complex128"}[dtype]
    else:
        raise TypeError(f"expected a dtype such as compat.float32, not {type(dtype).__name__}")
    if name in CATEGORY:
        return name
    if name in WIDER_SIGNED:
        raise UnsupportedError(
            f"Paddle has no {name}, so compat has none. Use {WIDER_SIGNED[name]}."
        )
    raise TypeError(f"unknown dtype {name!r}. Choose one of: {', '.join(CATEGORY)}.")


def name_in(adapter: Adapter, dtype: DType) -> str:
    """`dtype_name`, quicker for the dtypes of `adapter`."""
    if isinstance(dtype, (str, int)):  # Paddle's dtypes equal small integers
        return dtype_name(dtype)
    try:
        return adapter.dtypes.NAMES[dtype]
    except (KeyError, TypeError):
        return dtype_name(dtype)


@overridable
def name_of(adapter: Adapter, x: Tensor) -> str:
    try:
        return adapter.dtypes.NAMES[x.dtype]  # not get(), which splits Paddle's traced graph
    except KeyError:
        return dtype_name(x.dtype)


def native_dtype(name: str) -> DType:
    return active_adapter().dtypes.BY_NAME[name]


def complex_of(name: str) -> str:
    return "complex128" if name in ("float64", "complex128") else "complex64"


def real_of(name: str) -> str:
    return {"complex64": "float32", "complex128": "float64"}.get(name, name)


def integer_range(name: str) -> tuple[int, int]:
    half = 1 << (BITS[name] - 1)
    return (0, 255) if name == "uint8" else (-half, half - 1)


def promote(first: str, second: str) -> str:
    """Return the dtype of a result: the standard's within a category, torch's across them."""
    if first == second:
        return first
    if _RANK[first] > _RANK[second]:
        first, second = second, first
    if CATEGORY[second] == COMPLEX and first == "float64":
        return "complex128"
    if CATEGORY[first] == CATEGORY[second] and BITS[first] == BITS[second]:
        return "int16" if CATEGORY[first] == INTEGER else "float32"
    return second


def scalar_category(value: object) -> int:
    if isinstance(value, bool):
        return BOOL
    if isinstance(value, int):
        return INTEGER
    return FLOAT if isinstance(value, float) else COMPLEX


def default_for(category: int) -> str:
    return ("bool", "int64", default, complex_of(default))[category]


def promote_scalar(name: str, value: object) -> str:
    """Return the dtype of a tensor combined with a Python scalar, which has no size of its own."""
    category = scalar_category(value)
    if category <= CATEGORY[name]:
        return name
    return complex_of(name) if CATEGORY[name] == FLOAT else default_for(category)


def default_dtype() -> DType:
    """Return the dtype that compat gives Python floats: float32, until you change it."""
    return native_dtype(default)


def set_default_dtype(dtype: DType) -> None:
    """Set the default floating dtype, in the whole process and for every backend.

    The frameworks' own defaults are left alone.
    """
    global default
    name = dtype_name(dtype)
    if CATEGORY[name] != FLOAT:
        raise TypeError(f"the default dtype must be a real floating type, not {name}")
    default = name
