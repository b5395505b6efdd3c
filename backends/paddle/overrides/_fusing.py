"""When a layer may use one of Paddle's fused kernels, few of which have every derivative."""

from __future__ import annotations

from typing import Any

import numpy as np
import paddle
from paddle import Tensor, float32, float64

from compat._grad.higher_order import mode

from ..tracing import is_tracing

HALVES = (paddle.float16, paddle.bfloat16)


def is_fusable(x: Any) -> bool:
    """Whether `x` is an eager tensor with elements, in a floating dtype that its device has."""
    if not isinstance(x, Tensor) or mode.on or is_tracing() or 0 in x.shape:
        return False
    dtype = x.dtype
    return dtype is float32 or dtype is float64 or (dtype in HALVES and not is_on_cpu(x))


def is_on_cpu(x: Any) -> bool:
    return bool(x.place.is_cpu_place())


def matches(parameter: Any, dtype: Any, shape: list[int]) -> bool:
    """Whether an optional parameter is absent, or a tensor of this dtype and shape."""
    return parameter is None or (
        isinstance(parameter, Tensor) and parameter.dtype is dtype and parameter.shape == shape
    )


def needs_gradient(x: Any) -> bool:
    return not x.stop_gradient and bool(paddle.is_grad_enabled())


def values_of(x: Any) -> Any:
    """Return a CPU tensor as an array, for reading. Copying a small one beats sharing it."""
    return x.numpy() if x.size < 8192 else np.from_dlpack(x.detach())


def extremes_of(x: Any) -> tuple[float, float]:
    """Return the least and the largest value of a CPU tensor: NaN, if it holds one."""
    values = values_of(x)
    if values.size < 8192:  # on a few values these are several times quicker than min and max
        return values.item(values.argmin()), values.item(values.argmax())
    return float(values.min()), float(values.max())
