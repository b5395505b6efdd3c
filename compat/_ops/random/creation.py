"""Random tensors made from a shape."""

from __future__ import annotations

import math
from operator import index
from typing import TYPE_CHECKING

from compat import _dtypes
from compat._devices.placement import place_for
from compat._grad.flags import set_requires_grad
from compat._ops.checks import as_shape
from compat._ops.conversion import asarray
from compat._ops.datatypes import finfo
from compat._ops.promotion import INTEGERS, ONLY_FLOATING, cast, dtype_in, fitted
from compat._ops.random.generators import AnyGenerator
from compat._ops.random.seeding import host_stream, last
from compat._ops.random.streams import drawn_as
from compat._ops.selection import clip
from compat._registry.selection import active_adapter
from compat._typing import DeviceLike, DType, ShapeLike, Tensor

if TYPE_CHECKING:
    from compat._contract import Adapter
    from compat._ops.random.streams import Stream


def _stream(adapter: Adapter, generator: AnyGenerator | None, device: DeviceLike) -> Stream | None:
    if generator is None and last.torch_stream is None:
        return None
    return host_stream(adapter, generator, place_for(adapter, device) is adapter.devices.CPU)


def _floats(
    is_normal: bool,
    shape: ShapeLike,
    dtype: DType,
    device: DeviceLike,
    generator: AnyGenerator | None,
) -> Tensor:
    adapter, sizes = active_adapter(), as_shape(shape)
    name = _dtypes.default if dtype is None else _dtypes.name_in(adapter, dtype)
    dtype_in(ONLY_FLOATING, "randn" if is_normal else "rand", name)
    drawn = drawn_as(name)
    stream = _stream(adapter, generator, device)
    if stream is None:
        draw = adapter.random.randn if is_normal else adapter.random.rand
        x = draw(sizes, adapter.dtypes.BY_NAME[drawn], place_for(adapter, device))
    else:
        values = (stream.normal if is_normal else stream.uniform)(math.prod(sizes), name)
        x = asarray(values.reshape(sizes), device=device)
    if name == drawn:
        return x
    if not is_normal:
        x = clip(x, max=1 - finfo(name).eps / 2)  # narrowing must not round up to 1
    return cast(adapter, x, name)


def rand(
    shape: ShapeLike,
    *,
    dtype: DType = None,
    device: DeviceLike = None,
    requires_grad: bool = False,
    generator: AnyGenerator | None = None,
) -> Tensor:
    """Return values drawn evenly from [0, 1)."""
    x = _floats(False, shape, dtype, device, generator)
    return set_requires_grad(x) if requires_grad else x


def randn(
    shape: ShapeLike,
    *,
    dtype: DType = None,
    device: DeviceLike = None,
    requires_grad: bool = False,
    generator: AnyGenerator | None = None,
) -> Tensor:
    """Return values drawn from the standard normal distribution."""
    x = _floats(True, shape, dtype, device, generator)
    return set_requires_grad(x) if requires_grad else x


def _integer_dtype(function: str, dtype: DType, low: int, high: int) -> str:
    name = "int64" if dtype is None else dtype_in(INTEGERS, function, _dtypes.dtype_name(dtype))
    fitted(low, name)
    fitted(high - 1, name)
    return name


def randint(
    low: int,
    high: int,
    shape: ShapeLike,
    *,
    dtype: DType = None,
    device: DeviceLike = None,
    generator: AnyGenerator | None = None,
) -> Tensor:
    """Return integers drawn evenly from `low` up to, but not including, `high`."""
    low, high, sizes = index(low), index(high), as_shape(shape)
    if not 0 < high - low < 2**63 or high >= 2**63:
        raise ValueError(
            f"randint needs low < high < 2**63, less than 2**63 apart: not {low}, {high}"
        )
    name = _integer_dtype("randint", dtype, low, high)
    adapter = active_adapter()
    stream = _stream(adapter, generator, device)
    if stream is not None:
        values = stream.integers(math.prod(sizes), low, high)
        return asarray(values.reshape(sizes), dtype=name, device=device)
    return cast(adapter, adapter.random.randint(low, high, sizes, place_for(adapter, device)), name)


def randperm(
    n: int, *, dtype: DType = None, device: DeviceLike = None, generator: AnyGenerator | None = None
) -> Tensor:
    """Return the integers from 0 to `n` - 1 in random order."""
    (count,) = as_shape(index(n))
    name = _integer_dtype("randperm", dtype, 0, max(count, 1))
    adapter = active_adapter()
    stream = _stream(adapter, generator, device)
    if stream is not None:
        return asarray(stream.permutation(count), dtype=name, device=device)
    return cast(adapter, adapter.random.randperm(count, place_for(adapter, device)), name)
