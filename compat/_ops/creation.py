"""Tensors made from a shape. They go to `device`, or else to the default device."""

from __future__ import annotations

import math
from operator import index
from typing import TYPE_CHECKING

from compat import _dtypes
from compat._devices import placement
from compat._devices.placement import default_device, place_for, to_device
from compat._dtypes import name_in, name_of
from compat._grad.flags import set_requires_grad
from compat._ops.checks import UNKNOWN, as_scalar, as_shape, known
from compat._ops.elementwise import add, multiply
from compat._ops.joining import concat
from compat._ops.promotion import cast, constant, fitted
from compat._registry.dispatch import adapter_of
from compat._registry.overrides import overridable, overridable_creation
from compat._registry.selection import active_adapter
from compat._typing import (
    DeviceLike,
    DType,
    Place,
    Scalar,
    ShapeLike,
    Tensor,
    TensorLike,
)

if TYPE_CHECKING:
    from compat._contract import Adapter


def _blank_options(adapter: Adapter, dtype: DType, device: DeviceLike) -> tuple[DType, Place]:
    name = _dtypes.default if dtype is None else name_in(adapter, dtype)
    return adapter.dtypes.BY_NAME[name], place_for(adapter, device)


def _flagged(x: Tensor, requires_grad: bool) -> Tensor:
    return set_requires_grad(x) if requires_grad else x


def _full(
    adapter: Adapter, shape: ShapeLike, value: Scalar, name: str, device: DeviceLike
) -> Tensor:
    native = adapter.dtypes.BY_NAME[name]
    place = place_for(adapter, device)
    return adapter.creation.full(as_shape(shape), fitted(value, name), native, place)


def finished(x: Tensor, name: str, device: DeviceLike, requires_grad: bool) -> Tensor:
    """Return a tensor that was computed on the CPU, cast, moved and flagged as asked."""
    x = to_device(cast(adapter_of(x), x, name), default_device() if device is None else device)
    return _flagged(x, requires_grad)


@overridable_creation
def empty(
    shape: ShapeLike, *, dtype: DType = None, device: DeviceLike = None, requires_grad: bool = False
) -> Tensor:
    """Return a tensor whose values are not set."""
    adapter = active_adapter()
    x = adapter.creation.empty(as_shape(shape), *_blank_options(adapter, dtype, device))
    return _flagged(x, requires_grad)


@overridable_creation
def zeros(
    shape: ShapeLike, *, dtype: DType = None, device: DeviceLike = None, requires_grad: bool = False
) -> Tensor:
    """Return a tensor of zeros.

    >>> compat.zeros((2, 2), dtype="int64").tolist()
    [[0, 0], [0, 0]]
    """
    adapter = active_adapter()
    x = adapter.creation.zeros(as_shape(shape), *_blank_options(adapter, dtype, device))
    return _flagged(x, requires_grad)


@overridable_creation
def ones(
    shape: ShapeLike, *, dtype: DType = None, device: DeviceLike = None, requires_grad: bool = False
) -> Tensor:
    """Return a tensor of ones."""
    adapter = active_adapter()
    x = adapter.creation.ones(as_shape(shape), *_blank_options(adapter, dtype, device))
    return _flagged(x, requires_grad)


@overridable_creation
def full(
    shape: ShapeLike,
    fill_value: Scalar,
    *,
    dtype: DType = None,
    device: DeviceLike = None,
    requires_grad: bool = False,
) -> Tensor:
    """Return a tensor full of `fill_value`, whose kind sets the dtype unless one is given."""
    adapter = active_adapter()
    value = as_scalar(fill_value)
    if dtype is None:
        name = _dtypes.default_for(_dtypes.scalar_category(value))
    else:
        name = name_in(adapter, dtype)
    x = _full(adapter, shape, value, name, device)
    return _flagged(x, requires_grad)


@overridable
def empty_like(
    x: TensorLike, /, *, dtype: DType = None, device: DeviceLike = None, requires_grad: bool = False
) -> Tensor:
    """Return a tensor like `x` whose values are not set."""
    if dtype is None and device is None and not requires_grad:
        return adapter_of(x).creation.empty_like(x)
    return full_like(x, 0, dtype=dtype, device=device, requires_grad=requires_grad)


@overridable
def zeros_like(
    x: TensorLike, /, *, dtype: DType = None, device: DeviceLike = None, requires_grad: bool = False
) -> Tensor:
    """Return zeros with the shape, and by default the dtype and device, of `x`."""
    if dtype is None and device is None and not requires_grad:
        return adapter_of(x).creation.zeros_like(x)
    return full_like(x, 0, dtype=dtype, device=device, requires_grad=requires_grad)


@overridable
def ones_like(
    x: TensorLike, /, *, dtype: DType = None, device: DeviceLike = None, requires_grad: bool = False
) -> Tensor:
    """Return ones with the shape, and by default the dtype and device, of `x`."""
    if dtype is None and device is None and not requires_grad:
        return adapter_of(x).creation.ones_like(x)
    return full_like(x, 1, dtype=dtype, device=device, requires_grad=requires_grad)


@overridable
def full_like(
    x: Tensor,
    /,
    fill_value: Scalar,
    *,
    dtype: DType = None,
    device: DeviceLike = None,
    requires_grad: bool = False,
) -> Tensor:
    """Return `fill_value` with the shape, and by default the dtype and device, of `x`."""
    adapter = adapter_of(x)
    name = name_of(adapter, x) if dtype is None else name_in(adapter, dtype)
    if device is None:
        value = as_scalar(fill_value)
        if UNKNOWN in x.shape:
            zeros = cast(adapter, adapter.creation.zeros_like(x), name)
            result = add(zeros, constant(x, value, (), name))
        else:
            result = constant(x, value, x.shape, name)
    else:
        result = _full(adapter, x.shape, as_scalar(fill_value), name, device)
    return _flagged(result, requires_grad)


@overridable_creation
def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    *,
    dtype: DType = None,
    device: DeviceLike = None,
    requires_grad: bool = False,
) -> Tensor:
    """Return `ceil((stop - start) / step)` values from `start`, `step` apart.

    >>> compat.arange(1, 8, 3).tolist()
    [1, 4, 7]
    """
    adapter = active_adapter()
    bounds = (0, start, step) if stop is None else (start, stop, step)
    first, last, stride = [_real(bound) for bound in bounds]
    if stride == 0 or not all([math.isfinite(bound) for bound in (first, last, stride)]):
        raise ValueError("arange needs finite bounds and a step that is not 0")
    exact = all([isinstance(bound, int) for bound in (first, last, stride)])
    count = max(
        0, int(-((first - last) // stride)) if exact else math.ceil((last - first) / stride)
    )
    name = ("int64" if exact else _dtypes.default) if dtype is None else name_in(adapter, dtype)
    if count:
        fitted(first, name)
        fitted(first + (count - 1) * stride, name)
    fits = exact and abs(first) < 2**63 and abs(stride) < 2**63
    wide, place = _workspace(adapter, name, device, "int64" if fits else "float64")
    return _handed_over(progression(count, first, stride, wide, place), name, device, requires_grad)


def _real(value: object) -> float:
    number = as_scalar(value)
    if isinstance(number, complex):
        raise TypeError(f"arange takes real numbers, not {number}")
    return number


def _workspace(adapter: Adapter, name: str, device: DeviceLike, wide: str) -> tuple[str, Place]:
    """Return the dtype and the place in which to compute a range of the dtype `name`.

    That is the dtype `wide` on the CPU. An accelerator may lack 64-bit floats, so it gets them
    only if they were asked for, and whole numbers from fractional bounds come from the CPU.
    """
    place = place_for(adapter, device)
    if wide == "int64" or wide == name or place is adapter.devices.CPU:
        return wide, place
    if _dtypes.CATEGORY[name] < _dtypes.FLOAT:
        return wide, adapter.devices.CPU
    if name == "complex128":
        return name, place
    return "float32" if wide == "float64" else "complex64", place


def _handed_over(x: Tensor, name: str, device: DeviceLike, requires_grad: bool) -> Tensor:
    if device is None and placement.chosen is None:
        return _flagged(cast(adapter_of(x), x, name), requires_grad)
    return finished(x, name, device, requires_grad)


@overridable_creation
def progression(count: int, start: Scalar, step: Scalar, name: str, place: Place) -> Tensor:
    """Return `start + step * i` for each `i` below `count`, computed in the dtype `name`."""
    adapter = active_adapter()
    line = cast(adapter, adapter.creation.arange(as_shape(count)[0], place), name)
    line = line if step == 1 else multiply(line, step)
    return line if start == 0 and step == 1 else add(line, start)


@overridable_creation
def linspace(
    start: Scalar,
    stop: Scalar,
    /,
    num: int,
    *,
    dtype: DType = None,
    device: DeviceLike = None,
    endpoint: bool = True,
    requires_grad: bool = False,
) -> Tensor:
    """Return `num` evenly spaced values from `start` to `stop`."""
    adapter = active_adapter()
    start, stop, (count,) = as_scalar(start), as_scalar(stop), as_shape(index(num))
    is_complex = isinstance(start, complex) or isinstance(stop, complex)
    default = _dtypes.default_for(_dtypes.COMPLEX if is_complex else _dtypes.FLOAT)
    name = default if dtype is None else name_in(adapter, dtype)
    fitted(start, name)
    fitted(stop, name)
    intervals = max(1, count - 1 if endpoint else count)
    step = stop / intervals - start / intervals if count > 1 else 0  # stop - start may overflow
    wide, place = _workspace(adapter, name, device, "complex128" if is_complex else "float64")
    if endpoint and count > 1:
        line = progression(count - 1, start, step, wide, place)
        line = concat([line, constant(line, stop, (1,))])
    else:
        line = progression(count, start, step, wide, place)
    return _handed_over(line, name, device, requires_grad)


@overridable_creation
def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: DType = None,
    device: DeviceLike = None,
    requires_grad: bool = False,
) -> Tensor:
    """Return a matrix with ones on its `k`-th diagonal."""
    adapter = active_adapter()
    shape = (n_rows, n_rows if n_cols is None else n_cols)
    x = _full(
        adapter, shape, 1, _dtypes.default if dtype is None else name_in(adapter, dtype), device
    )
    if 0 not in x.shape:
        offset = min(max(index(k), -x.shape[0]), x.shape[1])
        x = adapter.shapes.triu(adapter.shapes.tril(x, offset), offset)
    return _flagged(x, requires_grad)


def identity_like(x: Tensor) -> Tensor:
    """Return the identity matrix with the last size, dtype and device of `x`."""
    shapes = adapter_of(x).shapes
    square = constant(x, 1, (known(x.shape[-1]), x.shape[-1]))
    return shapes.triu(shapes.tril(square, 0), 0) if x.shape[-1] else square


def positions(x: Tensor, count: int) -> Tensor:
    """Return 0, 1, ... `count` - 1 on the device of `x`."""
    return adapter_of(x).creation.arange_beside(x, known(count))
