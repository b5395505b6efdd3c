"""The draws that initial weights, dropout and sampling are built on.

Each returns a new tensor with the shape, dtype and device of `like`, whose values it does not
read. Callers check the arguments.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from compat._devices.placement import device_of, place_for, to_device
from compat._dtypes import BITS, name_of, real_of
from compat._ops.checks import as_shape, count_of
from compat._ops.conversion import from_array_in
from compat._ops.elementwise import equal
from compat._ops.promotion import cast, constant
from compat._ops.random.generators import AnyGenerator
from compat._ops.random.seeding import host_stream, last
from compat._ops.random.streams import NumpyStream, TorchStream, drawn_as
from compat._ops.selection import where
from compat._registry.dispatch import adapter_of
from compat._registry.overrides import overridable
from compat._typing import Tensor

if TYPE_CHECKING:
    from compat._ops.random.streams import Array, Stream


def is_on_cpu(x: Tensor) -> bool:
    """Whether `x` is on the CPU, and no tracer is at work."""
    return adapter_of(x).dtypes.is_readable(x)


def stream_for(like: Tensor, generator: AnyGenerator | None) -> Stream | None:
    if generator is None and last.torch_stream is None:
        return None
    return host_stream(adapter_of(like), generator, is_on_cpu(like))


def is_native(like: Tensor, generator: AnyGenerator | None = None) -> bool:
    """Whether a draw beside `like` comes from the device's generator, so a fused kernel will do."""
    return stream_for(like, generator) is None


def some_stream(like: Tensor, generator: AnyGenerator | None) -> Stream:
    """As `stream_for`, for what must be drawn on the host: the framework's generator seeds one."""
    from numpy.random import default_rng

    adapter = adapter_of(like)
    return stream_for(like, generator) or NumpyStream(
        default_rng(adapter.random.randint(0, 2**31 - 1, (4,), adapter.devices.CPU).tolist())
    )


def size_of(like: Tensor) -> int:
    return count_of(tuple(like.shape))


def memory_order(like: Tensor) -> list[int]:
    """Return the axes from the slowest in memory to the fastest. torch fills a tensor so."""
    axes = list(range(like.ndim))
    strides = None if is_contiguous(like) else adapter_of(like).layouts.strides(like)
    if strides is None or 0 in strides:
        return axes
    return sorted(axes, key=lambda axis: -strides[axis])


def is_contiguous(like: Tensor) -> bool:
    has_strides = hasattr(like, "stride") and is_on_cpu(like)
    return not has_strides or adapter_of(like).aliasing.is_contiguous(like)


def placed(values: Array, like: Tensor, name: str | None = None) -> Tensor:
    """Return values in C order as a tensor with the shape, dtype and device of `like`."""
    adapter = adapter_of(like)
    x = from_array_in(adapter, values.reshape(tuple(like.shape)))
    x = cast(adapter, x, name or name_of(adapter, like))
    return x if is_on_cpu(like) else to_device(x, device_of(like))


def filled(values: Array, like: Tensor, name: str | None = None) -> Tensor:
    """As `placed`, for values in the order of the memory of `like`."""
    order = memory_order(like)
    if order != sorted(order):
        values = values.reshape([like.shape[axis] for axis in order])
        values = values.transpose([order.index(axis) for axis in range(like.ndim)])
    return placed(values, like, name)


def _host_floats(stream: Stream, draw: Callable[[int], Array], like: Tensor, name: str) -> Tensor:
    if name == real_of(name):
        values = draw(size_of(like))
    else:
        parts = draw(2 * size_of(like))
        values = parts.view(f"c{2 * parts.itemsize}")
    return (filled if isinstance(stream, TorchStream) else placed)(values, like, name)


def _native_floats(like: Tensor, name: str, is_normal: bool, scale: float, shift: float) -> Tensor:
    adapter, is_complex = adapter_of(like), name != real_of(name)
    draw = adapter.random.randn if is_normal else adapter.random.rand
    shape = as_shape((*like.shape, 2) if is_complex else tuple(like.shape))
    drawn = adapter.dtypes.BY_NAME[drawn_as(real_of(name))]
    x = draw(shape, drawn, place_for(adapter, device_of(like)))
    x = cast(adapter, x if (scale, shift) == (1, 0) else x * float(scale) + float(shift), name)
    return x[..., 0] + x[..., 1] * constant(x, 1j, ()) if is_complex else x


@overridable
def uniform(
    like: Tensor,
    low: float = 0.0,
    high: float = 1.0,
    generator: AnyGenerator | None = None,
    dtype: str | None = None,
) -> Tensor:
    """Draw evenly from `low` up to `high`: both parts of a complex number."""
    stream, name = stream_for(like, generator), dtype or name_of(adapter_of(like), like)
    if stream is None:
        x = _native_floats(like, name, False, high - low, low)
    else:
        x = _host_floats(stream, lambda n: stream.uniform(n, real_of(name), low, high), like, name)
    may_reach_high = BITS[name] == 16 or (stream is None and (low, high) != (0, 1))
    if may_reach_high and name == real_of(name) and not isinstance(stream, NumpyStream):
        return where(equal(x, constant(x, high, ())), constant(x, low, ()), x)
    return x


@overridable
def normal(
    like: Tensor, mean: float = 0.0, std: float = 1.0, generator: AnyGenerator | None = None
) -> Tensor:
    """Draw from a normal distribution. The parts of a complex number share its variance."""
    stream, name = stream_for(like, generator), name_of(adapter_of(like), like)
    std = std if name == real_of(name) else std / math.sqrt(2)
    if stream is None:
        return _native_floats(like, name, True, std, mean)
    if isinstance(stream, TorchStream) and not is_contiguous(like):
        return _host_floats(stream, lambda n: stream.normal_in_pairs(n, mean, std), like, name)
    return _host_floats(stream, lambda n: stream.normal(n, real_of(name), mean, std), like, name)


@overridable
def bernoulli(like: Tensor, p: float, generator: AnyGenerator | None = None) -> Tensor:
    """Draw 1 with probability `p`, and otherwise 0."""
    adapter, stream = adapter_of(like), stream_for(like, generator)
    if stream is not None:
        return filled(stream.bernoulli(size_of(like), p), like)
    x = uniform(like, dtype="float64" if is_on_cpu(like) else "float32")
    return cast(adapter, x < constant(x, p, ()), name_of(adapter, like))


@overridable
def integers(like: Tensor, low: int, high: int, generator: AnyGenerator | None = None) -> Tensor:
    """Draw whole numbers evenly from `low` up to, but not including, `high`."""
    if not is_native(like, generator) or max(high, high - low) >= 2**63:
        return filled(some_stream(like, generator).integers(size_of(like), low, high), like)
    adapter, shape = adapter_of(like), as_shape(tuple(like.shape))
    x = adapter.random.randint(low, high, shape, place_for(adapter, device_of(like)))
    return cast(adapter, x, name_of(adapter, like))
