"""The draws that initial weights, dropout and sampling are built on.

Each returns a new tensor with the shape, dtype and device of `like`, whose values it does not
read. Callers check the arguments.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from compat._devices.placement import device_of, place_for, to_device
from compat._dtypes import CATEGORY, COMPLEX, name_of, real_of
from compat._ops.checks import as_shape
from compat._ops.conversion import from_array_in
from compat._ops.promotion import cast, constant
from compat._ops.random.generators import AnyGenerator
from compat._ops.random.seeding import host_stream, last
from compat._ops.random.streams import TorchStream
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


def placed(values: Array, like: Tensor) -> Tensor:
    """Return a flat array as a tensor with the shape, dtype and device of `like`."""
    adapter = adapter_of(like)
    x = from_array_in(adapter, values.reshape(as_shape(tuple(like.shape))))
    x = cast(adapter, x, name_of(adapter, like))
    return x if is_on_cpu(like) else to_device(x, device_of(like))


def _float_layout(like: Tensor) -> tuple[int, str, bool]:
    """Return how many real numbers fill `like`, the dtype to draw them in, and if it is complex."""
    name = name_of(adapter_of(like), like)
    is_complex = CATEGORY[name] == COMPLEX
    count = math.prod(as_shape(tuple(like.shape))) * (2 if is_complex else 1)
    return count, "float64" if real_of(name) == "float64" else "float32", is_complex


def _from_floats(values: Array, like: Tensor, is_complex: bool) -> Tensor:
    return placed(values.view(f"c{2 * values.itemsize}") if is_complex else values, like)


def _native_floats(like: Tensor, is_normal: bool, scale: float, shift: float) -> Tensor:
    adapter = adapter_of(like)
    _, drawn, is_complex = _float_layout(like)
    draw = adapter.random.randn if is_normal else adapter.random.rand
    shape = as_shape((*like.shape, 2) if is_complex else tuple(like.shape))
    x = draw(shape, adapter.dtypes.BY_NAME[drawn], place_for(adapter, device_of(like)))
    x = x if (scale, shift) == (1, 0) else x * float(scale) + float(shift)
    name = name_of(adapter, like)
    if is_complex:
        x = cast(adapter, x, name)
        return x[..., 0] + x[..., 1] * constant(x, 1j, ())
    return cast(adapter, x, name)


@overridable
def uniform(
    like: Tensor, low: float = 0.0, high: float = 1.0, generator: AnyGenerator | None = None
) -> Tensor:
    """Draw evenly from `low` up to `high`: both parts of a complex number."""
    stream = stream_for(like, generator)
    count, drawn, is_complex = _float_layout(like)
    if stream is None:
        x = _native_floats(like, False, high - low, low)
    else:
        x = _from_floats(stream.uniform(count, drawn, low, high), like, is_complex)
    if is_complex or (stream is not None and not isinstance(stream, TorchStream)):
        return x
    return where(x == constant(x, high, ()), constant(x, low, ()), x)  # rounded up to the bound


@overridable
def normal(
    like: Tensor, mean: float = 0.0, std: float = 1.0, generator: AnyGenerator | None = None
) -> Tensor:
    """Draw from a normal distribution. The parts of a complex number share its variance."""
    stream = stream_for(like, generator)
    count, drawn, is_complex = _float_layout(like)
    std = std / math.sqrt(2) if is_complex else std
    if stream is None:
        return _native_floats(like, True, std, mean)
    return _from_floats(stream.normal(count, drawn, mean, std), like, is_complex)


@overridable
def bernoulli(like: Tensor, p: float, generator: AnyGenerator | None = None) -> Tensor:
    """Draw 1 with probability `p`, and otherwise 0."""
    adapter, stream = adapter_of(like), stream_for(like, generator)
    shape = as_shape(tuple(like.shape))
    if stream is not None:
        return placed(stream.bernoulli(math.prod(shape), p), like)
    drawn = adapter.dtypes.BY_NAME["float64" if is_on_cpu(like) else "float32"]
    x = adapter.random.rand(shape, drawn, place_for(adapter, device_of(like)))
    return cast(adapter, x < constant(x, p, ()), name_of(adapter, like))


def integers(like: Tensor, low: int, high: int, generator: AnyGenerator | None = None) -> Tensor:
    """Draw whole numbers evenly from `low` up to, but not including, `high`."""
    adapter, stream = adapter_of(like), stream_for(like, generator)
    shape = as_shape(tuple(like.shape))
    if stream is not None:
        return placed(stream.integers(math.prod(shape), low, high), like)
    x = adapter.random.randint(low, high, shape, place_for(adapter, device_of(like)))
    return cast(adapter, x, name_of(adapter, like))
