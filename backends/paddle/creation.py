"""Making Paddle tensors. Each is given its device, since Paddle's own default may be a GPU."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import paddle
from paddle import _C_ops
from paddle.base import framework

from compat._errors import BackendError, UnsupportedError
from compat._typing import DType, Place, Scalar, Shape, Tensor

from .tracing import is_left_in_static_mode, is_tracing
from .versions import IS_CURRENT, VERSION, too_old

CPU = paddle.CPUPlace()
clone = paddle.clone
empty_like = paddle.empty_like
zeros_like = paddle.zeros_like
ones_like = paddle.ones_like


def _typed(place: Place) -> Place:
    return framework._get_paddle_place(str(place)[6:-1])  # from "Place(gpu:0)"


def made_on(place: Place, make: Callable[..., Tensor], *args: Any) -> Tensor:
    """Call a creation function of Paddle that may have no `device` argument."""
    if is_tracing():
        return make(*args)
    current = framework._current_expected_place()
    if str(current) == str(place):
        return make(*args)
    with framework._dygraph_place_guard(_typed(place)):
        return make(*args)


def full(shape: Shape, value: Scalar, dtype: DType, place: Place, /) -> Tensor:
    if IS_CURRENT and not is_tracing():
        return _C_ops.full(shape, value, dtype, place)
    if IS_CURRENT:
        return paddle.full(shape, value, dtype, device=place)
    if VERSION < (3, 0) and (
        isinstance(value, complex) or (isinstance(value, int) and abs(value) > 2**53)
    ):
        raise too_old("a constant that is complex, or an integer past 2**53,", "3.0")
    return made_on(place, paddle.full, shape, value, dtype)


def untraced_full(value: float, like: Tensor) -> Tensor:
    """Return one element beside `like`, for bookkeeping, in a quarter of the time of `full`."""
    return _C_ops.full([1], value, like.dtype, like.place)


def empty(shape: Shape, dtype: DType, place: Place, /) -> Tensor:
    if IS_CURRENT and not is_tracing():
        return _C_ops.empty(shape, dtype, place)
    if IS_CURRENT:
        return paddle.empty(shape, dtype, device=place)
    return made_on(place, paddle.empty, shape, dtype)


def zeros(shape: Shape, dtype: DType, place: Place, /) -> Tensor:
    return full(shape, 0, dtype, place)


def ones(shape: Shape, dtype: DType, place: Place, /) -> Tensor:
    return full(shape, 1, dtype, place)


def place_of(x: Tensor) -> Place:
    if is_tracing():
        return None
    return x.place


def full_beside(x: Tensor, shape: Shape, value: Scalar, dtype: DType, /) -> Tensor:
    return full(shape, value, dtype, place_of(x))


def whole_range(start: int, stop: int, step: int, place: Place) -> Tensor:
    bounds = [_C_ops.full([1], bound, paddle.int64, CPU) for bound in (start, stop, step)]
    return _C_ops.arange(*bounds, paddle.int64, place)


def arange(count: int, place: Place, /) -> Tensor:
    if IS_CURRENT and not is_tracing():
        return whole_range(0, count, 1, place)
    if IS_CURRENT:
        return paddle.arange(0, count, 1, paddle.int64, device=place)
    return made_on(place, paddle.arange, 0, count, 1, paddle.int64)


def arange_beside(x: Tensor, count: int, /) -> Tensor:
    return arange(count, place_of(x))


def contiguous(x: Tensor, /) -> Tensor:
    if is_tracing():
        return x
    # Not Tensor.contiguous, which changes its input: a view stops sharing its base's memory.
    return x if x.is_contiguous() else x.clone()


def from_numpy(array: Any, /) -> Tensor:
    if not is_tracing():
        return paddle.Tensor(value=array, place=CPU, zero_copy=array.size > 0, stop_gradient=True)
    if is_left_in_static_mode():
        raise BackendError(
            "Paddle is in static-graph mode, which it also enters when the thread that imported "
            "it ends. Call paddle.disable_static()."
        )
    return paddle.to_tensor(array)


def to_numpy(x: Tensor, /) -> Any:
    return x.numpy()


def from_dlpack(source: Any, /) -> Tensor:
    return paddle.utils.dlpack.from_dlpack(source)


def data_ptr(x: Tensor, /) -> int:
    return int(x.data_ptr())


def dense(x: Tensor, /) -> Tensor:
    if not x.is_dense():
        raise UnsupportedError("sparse and distributed tensors are not portable. Make it dense.")
    return contiguous(x.detach())


def to_dlpack(x: Tensor, /) -> Any:
    if not x.place.is_cpu_place():
        # A bare capsule names no stream to wait for. `synchronize` refuses an untyped place.
        paddle.device.synchronize(_typed(x.place))
    return paddle.utils.dlpack.to_dlpack(x)
