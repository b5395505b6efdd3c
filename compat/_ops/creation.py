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
from compat._ops.checks import MAX_AXES, REFUSALS, as_scalar, as_shape
from compat._ops.elementwise import add, multiply
from compat._ops.promotion import cast, constant, fitted
from compat._registry.dispatch import adapter_of
from compat._registry.selection import active_adapter
from compat._typing import DeviceLike, DType, Scalar, ShapeLike, Tensor

if TYPE_CHECKING:
    from compat._contract import Adapter


def blank(
    kernel: str, shape: ShapeLike, dtype: DType, device: DeviceLike, requires_grad: bool
) -> Tensor:
    adapter = active_adapter()
    native = adapter.dtypes.BY_NAME[_dtypes.default if dtype is None else name_in(adapter, dtype)]
    place = (
        adapter.devices.CPU if device is placement.chosen is None else place_for(adapter, device)
    )
    make = getattr(adapter.creation, kernel)
    if adapter.STRICT and isinstance(shape, tuple) and len(shape) <= MAX_AXES and not requires_grad:
        try:
            return make(shape, native, place)
        except REFUSALS:
            pass
    x = make(as_shape(shape), native, place)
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
    return set_requires_grad(x) if requires_grad else x


def empty(
    shape: ShapeLike, *, dtype: DType = None, device: DeviceLike = None, requires_grad: bool = False
) -> Tensor:
    """Return a tensor whose values are not set."""
    return blank("empty", shape, dtype, device, requires_grad)


def zeros(
    shape: ShapeLike, *, dtype: DType = None, device: DeviceLike = None, requires_grad: bool = False
) -> Tensor:
    """Return a tensor of zeros."""
    return blank("zeros", shape, dtype, device, requires_grad)


def ones(
    shape: ShapeLike, *, dtype: DType = None, device: DeviceLike = None, requires_grad: bool = False
) -> Tensor:
    """Return a tensor of ones."""
    return blank("ones", shape, dtype, device, requires_grad)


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
    return set_requires_grad(x) if requires_grad else x


def empty_like(
    x: Tensor, /, *, dtype: DType = None, device: DeviceLike = None, requires_grad: bool = False
) -> Tensor:
    """Return a tensor like `x` whose values are not set."""
    if dtype is None and device is None and not requires_grad:
        return adapter_of(x).creation.empty_like(x)
    return full_like(x, 0, dtype=dtype, device=device, requires_grad=requires_grad)


def zeros_like(
    x: Tensor, /, *, dtype: DType = None, device: DeviceLike = None, requires_grad: bool = False
) -> Tensor:
    """Return zeros with the shape, and by default the dtype and device, of `x`."""
    if dtype is None and device is None and not requires_grad:
        return adapter_of(x).creation.zeros_like(x)
    return full_like(x, 0, dtype=dtype, device=device, requires_grad=requires_grad)


def ones_like(
    x: Tensor, /, *, dtype: DType = None, device: DeviceLike = None, requires_grad: bool = False
) -> Tensor:
    """Return ones with the shape, and by default the dtype and device, of `x`."""
    if dtype is None and device is None and not requires_grad:
        return adapter_of(x).creation.ones_like(x)
    return full_like(x, 1, dtype=dtype, device=device, requires_grad=requires_grad)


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
        result = constant(x, as_scalar(fill_value), x.shape, name)
    else:
        result = _full(adapter, x.shape, as_scalar(fill_value), name, device)
    return set_requires_grad(result) if requires_grad else result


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
    """Return `ceil((stop - start) / step)` values from `start`, `step` apart."""
    adapter = active_adapter()
    if (
        stop is None
        and step == 1
        and isinstance(start, int)
        and 0 <= start < 2**32
        and dtype is None
        and not requires_grad
    ):
        return adapter.creation.arange(start, place_for(adapter, device))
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
    line = _line(adapter, count, first, stride, "int64" if fits else "float64")
    return finished(line, name, device, requires_grad)


def _real(value: object) -> float:
    number = as_scalar(value)
    if isinstance(number, complex):
        raise TypeError(f"arange takes real numbers, not {number}")
    return number


def _line(adapter: Adapter, count: int, start: Scalar, step: Scalar, name: str) -> Tensor:
    """Compute on the CPU, since not every device has 64-bit floats."""
    steps = cast(adapter, adapter.creation.arange(as_shape(count)[0], adapter.devices.CPU), name)
    return add(multiply(steps, step), start)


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
    gaps = max(1, count - 1 if endpoint else count)
    wide = "complex128" if is_complex else "float64"
    if endpoint and count > 1:
        line = _line(adapter, count - 1, start, stop / gaps - start / gaps, wide)
        line = adapter.shapes.concat([line, constant(line, stop, (1,))], 0)
    else:
        line = _line(adapter, count, start, stop / gaps - start / gaps if count > 1 else 0, wide)
    return finished(line, name, device, requires_grad)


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
    return set_requires_grad(x) if requires_grad else x


def identity_like(x: Tensor) -> Tensor:
    """Return the identity matrix with the last size, dtype and device of `x`."""
    shapes = adapter_of(x).shapes
    square = constant(x, 1, (x.shape[-1], x.shape[-1]))
    return shapes.triu(shapes.tril(square, 0), 0) if x.shape[-1] else square


def positions(x: Tensor, count: int) -> Tensor:
    """Return 0, 1, ... `count` - 1 on the device of `x`."""
    return adapter_of(x).creation.arange_beside(x, count)
