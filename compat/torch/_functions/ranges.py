"""Ranges, identity matrices and the indices of triangles."""

from __future__ import annotations

import math
from operator import index
from typing import Any

from compat import _dtypes
from compat._devices.placement import default_device
from compat._devices.spec import CPU, Device
from compat._ops import creation
from compat._ops.arithmetic import pow
from compat._ops.checks import as_shape
from compat._ops.conversion import asarray
from compat._typing import DeviceLike, DType, Shape, Tensor
from compat.torch._functions.creation import number_from, require_strided
from compat.torch._table import export


def _options(
    *,
    layout: Any = None,
    device: DeviceLike = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> dict[str, Any]:
    """Return those of torch's keywords for a new tensor that compat's functions take."""
    require_strided(layout)
    return {"device": device, "requires_grad": requires_grad}


def _is_integer(dtype: DType) -> bool:
    return dtype is not None and _dtypes.CATEGORY[_dtypes.dtype_name(dtype)] == _dtypes.INTEGER


def from_array(array: Any, dtype: DType, options: dict[str, Any]) -> Tensor:
    return asarray(array, dtype=_dtypes.default if dtype is None else dtype, **_options(**options))


@export()
def arange(
    start: Any = None, end: Any = None, step: Any = 1, *, dtype: DType = None, **options: Any
) -> Tensor:
    """Return the values from `start` up to `end`, `step` apart. One number alone is `end`.

    >>> compat.torch.arange(1, 8, 3).tolist()
    [1, 4, 7]
    """
    if end is None:
        start, end = 0, start
    elif start is None:
        start = 0
    if not type(start) is type(end) is type(step) is int:
        start, end, step = map(number_from, (start, end, step))
    if step and (end - start) * step < 0:
        raise ValueError(f"a step of {step} leads from {start} away from {end}. Change its sign.")
    if float in (type(start), type(end), type(step)) and _is_integer(dtype):
        start, end, step = _whole_bounds(start, end, step, _dtypes.dtype_name(dtype))
    return creation.arange(start, end, step, dtype=dtype, **_options(**options) if options else {})


def _whole_bounds(start: float, end: float, step: float, name: str) -> tuple[int, int, int]:
    """torch truncates the bounds and not the values, and counts by them for int64 alone."""
    if not math.isfinite(start + end + step) or not int(step):
        raise ValueError(f"a range of {name} needs finite bounds, and a step of at least 1")
    if name == "int64":
        return int(start), int(end), int(step)
    return int(start), int(start) + int(step) * math.ceil((end - start) / step), int(step)


@export(name="range")
def closed_range(
    start: Any = 0, end: Any = None, step: Any = 1, *, dtype: DType = None, **options: Any
) -> Tensor:
    """As `arange`, with `end` included, and of the default dtype unless one is given."""
    first, last, stride = (float(number_from(bound).real) for bound in (start, end, step))
    if _is_integer(dtype):
        first, last, stride = int(first), int(last), int(stride)
    if not stride or (last - first) * stride < 0:
        raise ValueError(f"a step of {step} does not lead from {start} to {end}")
    count = math.floor((last - first) / stride) + 1
    dtype = _dtypes.default if dtype is None else dtype
    past = first + (count - 0.5) * stride
    return creation.arange(first, past, stride, dtype=dtype, **_options(**options))


@export()
def linspace(start: Any, end: Any, steps: int, *, dtype: DType = None, **options: Any) -> Tensor:
    """Return `steps` evenly spaced values from `start` to `end`, both included."""
    first, last = number_from(start), number_from(end)
    if _is_integer(dtype) and not isinstance(first + last, complex):
        return from_array(_from_both_ends(int(first.real), int(last.real), steps), dtype, options)
    name = _dtypes.default if dtype is None else _dtypes.dtype_name(dtype)
    device = default_device() if options.get("device") is None else Device(options["device"])
    if name in ("float32", "float64") and device == CPU and abs(first) + abs(last) < 1e38:  # noqa: SIM102
        if not isinstance(first + last, complex):
            return from_array(_from_both_ends(first.real, last.real, steps, name), name, options)
    return creation.linspace(first, last, steps, dtype=dtype, **_options(**options))


def _from_both_ends(first: float, last: float, steps: int, name: str = "") -> Any:
    """torch steps from the nearer end, which decides what is truncated to which integer.

    With floats its step has their dtype, `name`, and each value is rounded once.
    """
    import numpy as np

    (count,) = as_shape(index(steps))
    start, end, intervals = np.array([first, last, max(count - 1, 1)], name or "float64")
    step, half = (end - start) / intervals, min(count, max(count // 2, 1))
    places = np.arange(count, dtype="longdouble" if name == "float64" else "float64")
    places[half:] -= count - 1
    places *= step
    places[:half] += start
    places[half:] += end
    return places.astype(name or "float64", copy=False)


@export()
def logspace(
    start: Any, end: Any, steps: int, base: float = 10.0, *, dtype: DType = None, **options: Any
) -> Tensor:
    """Return `base` to the power of `steps` evenly spaced values from `start` to `end`."""
    first, last = number_from(start), number_from(end)
    is_complex = isinstance(first + last, complex)
    if _is_integer(dtype) and not is_complex:
        first, last = int(first.real), int(last.real)
    if dtype is None:
        dtype = _dtypes.default_for(_dtypes.COMPLEX if is_complex else _dtypes.FLOAT)
    name = _dtypes.dtype_name(dtype)
    wide = "complex128" if is_complex or _dtypes.CATEGORY[name] == _dtypes.COMPLEX else "float64"
    if is_complex and _dtypes.CATEGORY[name] != _dtypes.COMPLEX:
        raise TypeError(f"{name} cannot hold powers with complex exponents")
    exponents = creation.linspace(first, last, steps, dtype=wide, device=CPU)
    return creation.finished(pow(float(base), exponents), name, **_options(**options))


@export()
def eye(n: int, m: int | None = None, *, dtype: DType = None, **options: Any) -> Tensor:
    """Return a matrix of `n` rows and `m` columns with ones on its diagonal."""
    return creation.eye(n, m, dtype=dtype, **_options(**options))


def _triangle_indices(shape: Shape, first: Any, past: Any) -> Any:
    """Return the indices of the columns from `first` up to `past` in each row."""
    import numpy as np

    row, col = shape
    first, past = np.clip(first, 0, col), np.clip(past, 0, col)
    counts = np.broadcast_to(past - first, (row,))
    starts = np.cumsum(counts) - counts
    columns = np.arange(counts.sum()) - np.repeat(starts - first, counts)
    return np.stack([np.repeat(np.arange(row), counts), columns])


@export()
def tril_indices(
    row: int, col: int, offset: int = 0, *, dtype: DType = None, **options: Any
) -> Tensor:
    """Return the rows and the columns of the entries on and below a diagonal, as two rows."""
    import numpy as np

    indices = _triangle_indices(as_shape((row, col)), 0, np.arange(row) + offset + 1)
    return from_array(indices, "int64" if dtype is None else dtype, options)


@export()
def triu_indices(
    row: int, col: int, offset: int = 0, *, dtype: DType = None, **options: Any
) -> Tensor:
    """Return the rows and the columns of the entries on and above a diagonal, as two rows."""
    import numpy as np

    indices = _triangle_indices(as_shape((row, col)), np.arange(row) + offset, col)
    return from_array(indices, "int64" if dtype is None else dtype, options)
