"""Paddle's dtypes, and computing in those that it has few kernels for."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast as typed

import paddle

from compat._dtypes import CATEGORY
from compat._errors import DeviceError
from compat._typing import DType, Tensor

from .complex_parts import COMPLEX as COMPLEX, parts, whole
from .tracing import is_tracing

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

BY_NAME: Mapping[str, Any] = {name: getattr(paddle, name) for name in CATEGORY}
NAMES: Mapping[Any, str] = {dtype: name for name, dtype in BY_NAME.items()}
FLOATS = (paddle.float32, paddle.float64)
DIFFERENTIABLE = (*FLOATS, paddle.float16, paddle.bfloat16, *COMPLEX)

_WIDER = {
    **dict.fromkeys(("bool", "uint8", "int8", "int16"), paddle.int32),
    **dict.fromkeys(("float16", "bfloat16"), paddle.float32),
}
HAS_CUDA = paddle.is_compiled_with_cuda()
_HAS_HALF_KERNELS = HAS_CUDA or paddle.is_compiled_with_xpu()
HAS_DEVICES = _HAS_HALF_KERNELS or bool(paddle.base.core.get_all_custom_device_type())
"""Whether this build can have a tensor off the CPU. If not, no place needs reading."""
TAKING_BOOL: list[Callable[..., Any]] = []


def cast(x: Tensor, dtype: DType, /) -> Tensor:
    # Paddle lets a gradient flow through a cast to integers.
    return paddle.cast(x if x.stop_gradient or dtype in DIFFERENTIABLE else x.detach(), dtype)


def takes_bool(kernel: Kernel) -> Kernel:
    """Mark a kernel for which bools are not to be widened."""
    TAKING_BOOL.append(kernel)
    return kernel


def widened(kernel: Callable[..., Any], x: Tensor, /, *rest: Any) -> Any:
    narrow = x.dtype
    name = "float" if narrow in FLOATS else NAMES[narrow]
    if name not in _WIDER or (name == "bool" and kernel in TAKING_BOOL):
        return kernel(x, *rest)
    wide = _WIDER[name]
    if wide in FLOATS and has_half_kernels(x):
        try:
            return kernel(x, *rest)
        except RuntimeError as error:
            if "is not registered" not in str(error):
                raise
    return _recast(kernel(*_recast((x, *rest), narrow, wide)), wide, narrow)


def _recast(value: Any, source: DType, target: DType) -> Any:
    if isinstance(value, (list, tuple)):
        items = [_recast(item, source, target) for item in value]
        return items if isinstance(value, list) else tuple(items)
    if isinstance(value, (paddle.Tensor, paddle.pir.Value)) and value.dtype in (source,):
        return paddle.cast(value, target)
    return value


def widening(kernel: Kernel) -> Kernel:
    """Return `kernel`, made to take every dtype."""

    def call(x: Tensor, *rest: Any) -> Any:
        return kernel(x, *rest) if x.dtype in FLOATS else widened(kernel, x, *rest)

    return typed("Kernel", call)


def by_parts(kernel: Kernel) -> Kernel:
    """Return `kernel`, which is linear in its tensors and has no complex form, with one."""

    def call(x: Tensor, *rest: Any) -> Any:
        if x.dtype in FLOATS or x.dtype not in COMPLEX:
            return kernel(x, *rest)
        pairs = [parts(a) if getattr(a, "dtype", None) in COMPLEX else (a, a) for a in (x, *rest)]
        return whole(*[kernel(*[pair[side] for pair in pairs]) for side in (0, 1)])

    return typed("Kernel", call)


def is_on_host(x: Tensor) -> bool:
    """Whether `x` is on the CPU. While tracing, that goes by the build."""
    if not HAS_DEVICES:
        return True
    return not is_tracing() and bool(x.place.is_cpu_place())


def has_half_kernels(x: Tensor) -> bool:
    """Whether the device of `x` computes in 16 bits. The CPU does not, nor need a plugin."""
    return _HAS_HALF_KERNELS and not is_on_host(x)


def require_one_device(*tensors: Tensor) -> None:
    """Raise where Paddle would copy in silence, or read another device's memory.

    As in torch, a tensor without axes on the CPU counts as a number.
    """
    if HAS_DEVICES and not is_tracing():
        filled = [x for x in tensors if 0 not in x.shape]  # Paddle leaves empty results on the CPU
        places = {str(x.place) for x in filled if x.shape or not x.place.is_cpu_place()}
        if len(places) > 1:
            names = " and ".join(sorted(place[6:-1] for place in places))
            raise DeviceError(f"one call got tensors on {names}. Use compat.to_device.")


def is_readable(x: Tensor, /) -> bool:
    return not is_tracing() and (not HAS_DEVICES or bool(x.place.is_cpu_place()))


def is_surely_finite(x: Tensor) -> bool:
    """A quick look, where one is allowed, that spares a repair for NaN and infinities."""
    return is_readable(x) and math.isfinite(paddle.sum(x).numpy())
