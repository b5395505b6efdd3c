"""For a Paddle before 3.3: mends its kernels, or has them refuse and name the version needed."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import paddle

from compat._grad.function import Function
from compat._grad.higher_order import mode
from compat._typing import Tensor

from . import elementwise
from .creation import arange_beside
from .dtypes import COMPLEX, TAKING_BOOL, is_readable, takes_bool, widening
from .versions import VERSION, too_old

Kernel = Callable[..., Any]

# The first version in which each of these is known to be right.
_RIGHT_FROM = {"argsort": (3, 0), "gammaincc": (3, 0), "nextafter": (3, 0), "round": (3, 2)}

_select = widening(paddle.index_select)  # the gradient of gather is wrong before 3.2


def _holds(test: Callable[[Tensor], bool], value: object) -> bool:
    if isinstance(value, (list, tuple)):
        return any(_holds(test, item) for item in value)
    return isinstance(value, paddle.Tensor) and test(value)


def _guarded(name: str, kernel: Kernel) -> Kernel:
    def call(*args: Any) -> Any:
        if _RIGHT_FROM.get(name, VERSION) > VERSION:
            raise too_old(name, "{}.{}".format(*_RIGHT_FROM[name]))
        if _holds(lambda x: 0 in x.shape, args) or (
            name in ("tile", "broadcast_to") and 0 in args[1]
        ):
            raise too_old(f"{name} of an empty tensor", "3.3")
        if VERSION < (3, 0) and (mode.on or _holds(lambda x: x.dtype in COMPLEX, args)):
            raise too_old("higher_order" if mode.on else f"{name} of complex numbers", "3.0")
        try:
            return kernel(*args)
        except RuntimeError as error:
            if "is not registered" in str(error):
                raise too_old(f"{name} of this dtype", "3.3") from error
            raise

    return takes_bool(call) if kernel in TAKING_BOOL else call


def _pairwise(kernel: Kernel) -> Kernel:
    """Paddle's maximum and minimum drop NaN, and give a tie's gradient to one side."""

    def call(x1: Tensor, x2: Tensor) -> Tensor:
        if not paddle.is_floating_point(x1):
            return kernel(x1, x2)
        return paddle.where((x1 < x2) | (x1 > x2), kernel(x1, x2), x1 * 0.5 + x2 * 0.5)

    return call


def _extreme(extreme: Kernel) -> Callable[[Kernel], Kernel]:
    """Paddle's max and min drop NaN, and give each tie the whole gradient."""

    def call(x: Tensor, axis: Any, keepdims: bool) -> Tensor:
        found = extreme(x.detach(), axis, keepdims)
        if not paddle.is_floating_point(x):
            return found
        if not x.stop_gradient:  # by hand, since amax too is wrong along an axis of size 1
            top = extreme(x.detach(), axis, True)
            ties = ((x >= top) & (x <= top)).astype(x.dtype)
            shares = ties / paddle.sum(ties, axis, keepdim=True).clip(1)
            zeros = paddle.where(paddle.isfinite(x), x - x.detach(), paddle.zeros_like(x))
            found = found + paddle.sum(zeros * shares, axis, keepdim=keepdims)
        has_nan = paddle.any(paddle.isnan(x), axis, keepdims)
        return paddle.where(has_nan, paddle.full_like(found, math.nan), found)

    return lambda kernel: call


def _checked(kernel: Kernel) -> Kernel:
    """Paddle refuses a negative index, or reads stray memory for it and for any out of range."""

    def call(x: Tensor, indices: Tensor, axis: int) -> Tensor:
        size = x.shape[axis]
        if is_readable(indices) and ((indices < -size) | (indices >= size)).any():
            raise IndexError(f"an index is out of range for an axis of size {size}")
        return kernel(x, paddle.where(indices < 0, indices + size, indices), axis)

    return call


def _clip(kernel: Kernel) -> Kernel:
    """Paddle gives no gradient at a bound."""

    def call(x: Tensor, low: float, high: float) -> Tensor:
        floor, ceiling = paddle.full_like(x, low), paddle.full_like(x, high)
        beyond = paddle.where(x < floor, floor, paddle.where(x > ceiling, ceiling, x.detach()))
        return paddle.where((x >= floor) & (x <= ceiling), x, beyond)

    return call


def _pow(kernel: Kernel) -> Kernel:
    """Paddle's gradients are NaN where a base of 0 makes them 0."""

    def call(x1: Tensor, x2: Tensor) -> Tensor:
        if (x1.stop_gradient and x2.stop_gradient) or x1.dtype in COMPLEX:
            return kernel(x1, x2)
        x1, x2 = x1 * paddle.ones_like(x2), x2 * paddle.ones_like(x1)
        zero = paddle.abs(x1) <= 0
        # Each kernel gets only harmless values, since `where` lets a NaN gradient through.
        one, at_zero = paddle.ones_like(x1), zero & (x2 > 0)
        by_base = kernel(paddle.where(at_zero, x1, one), x2.detach())
        return paddle.where(at_zero, by_base, kernel(paddle.where(zero & (x2 >= 0), one, x1), x2))

    return call


def _atan2(kernel: Kernel) -> Kernel:
    """Paddle's gradient is NaN at the origin, even under `where`."""

    def call(x1: Tensor, x2: Tensor) -> Tensor:
        if x1.stop_gradient and x2.stop_gradient:
            return kernel(x1, x2)
        origin = paddle.abs(x1) + paddle.abs(x2) <= 0
        moved = kernel(x1 + origin.astype(x1.dtype), x2)
        return paddle.where(origin, kernel(x1.detach(), x2.detach()), moved)

    return call


def _subtract(kernel: Kernel) -> Kernel:
    """Paddle's second derivative has the wrong sign if only a broadcast `x2` varies."""

    def call(x1: Tensor, x2: Tensor) -> Tensor:
        if x2.stop_gradient or x1.shape == x2.shape:
            return kernel(x1, x2)
        return elementwise.add(x1, elementwise.negative(x2))

    return call


def _matmul(kernel: Kernel) -> Kernel:
    """Paddle's second derivative of a batch by one matrix comes in the wrong shape."""

    def call(x1: Tensor, x2: Tensor) -> Tensor:
        if (x1.stop_gradient and x2.stop_gradient) or min(x1.ndim, x2.ndim) != 2:
            return kernel(x1, x2)
        if x1.ndim > 2:
            rows = kernel(x1.reshape([-1, x1.shape[-1]]), x2)
            return rows.reshape([*x1.shape[:-1], x2.shape[-1]])
        return kernel(x1.reshape([1] * (x2.ndim - 2) + x1.shape), x2)

    return call


def _diagonal(kernel: Kernel) -> Kernel:
    """Inside `higher_order` the kernel gathers, and that gradient is wrong."""

    def call(x: Tensor, offset: int) -> Tensor:
        if x.stop_gradient or not mode.on:
            return kernel(x, offset)
        *batch, rows, columns = x.shape
        places = kernel(arange_beside(x, rows * columns).reshape([rows, columns]), offset)
        if 0 in places.shape:
            raise too_old("an empty diagonal inside higher_order", "3.2")
        return _select(x.reshape([*batch, rows * columns]), places, len(batch))

    return call


class _IndexAdd(Function):
    @staticmethod
    def forward(ctx: Any, kernel: Kernel, x: Tensor, values: Tensor, *where: Any) -> Tensor:
        ctx.where = where
        return kernel(x, values, *where)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
        return None, gradient, _select(gradient, *ctx.where), None, None


def _index_add(kernel: Kernel) -> Kernel:
    """Paddle's backward kernel crashes unless it is asked for the gradients of both operands."""

    def call(x: Tensor, values: Tensor, indices: Tensor, axis: int) -> Tensor:
        if (x.stop_gradient and values.stop_gradient) or x.dtype in COMPLEX:
            return kernel(x, values, indices, axis)
        if mode.on:  # scatter_nd_add has no second derivative
            return _IndexAdd.apply(kernel, x, values, indices, axis)
        x, values = paddle.moveaxis(x, axis, 0), paddle.moveaxis(values, axis, 0)
        return paddle.moveaxis(paddle.scatter_nd_add(x, indices.reshape([-1, 1]), values), 0, axis)

    return call


_REPAIRS_BEFORE_3_2: dict[str, Callable[[Kernel], Kernel]] = {
    "atan2": _atan2,
    "clip": _clip,
    "diagonal": _diagonal,
    "gather": _checked,
    "index_add": _index_add,
    "matmul": _matmul,
    "max": _extreme(paddle.amax),
    "maximum": _pairwise,
    "min": _extreme(paddle.amin),
    "minimum": _pairwise,
    "pow": _pow,
    "subtract": _subtract,
    "take": lambda kernel: _checked(_select),
}


class Guarded:
    """A topic of the adapter as compat sees it: each of its kernels is mended and guarded."""

    def __init__(self, topic: ModuleType, only: tuple[str, ...] | None = None) -> None:
        self._topic, self._only = topic, only

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._topic, name)
        if callable(found) and name.islower() and (self._only is None or name in self._only):
            if VERSION < (3, 2) and name in _REPAIRS_BEFORE_3_2:
                found = _REPAIRS_BEFORE_3_2[name](found)
            found = _guarded(name, found)
        setattr(self, name, found)
        return found


def apply() -> None:
    """Put the adapter's topics of tensor kernels behind guards. Their modules are left alone."""
    adapter: Any = sys.modules[__name__.rpartition(".")[0]]
    adapter.creation = Guarded(adapter.creation, ("clone", "empty_like", "zeros_like", "ones_like"))
    adapter.elementwise = Guarded(adapter.elementwise)
    adapter.fft = Guarded(adapter.fft)
    adapter.indexing = Guarded(adapter.indexing)
    adapter.linalg = Guarded(adapter.linalg)
    adapter.nn = Guarded(adapter.nn)
    adapter.reductions = Guarded(adapter.reductions)
    adapter.shapes = Guarded(adapter.shapes)
