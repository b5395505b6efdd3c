"""Paddle's own draws, where the last seeding leaves them to it."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import _C_ops

from compat._ops.random import draws, samplers

from ..dtypes import BY_NAME
from ..tracing import is_tracing
from . import overrides

_TYPES = (paddle.Tensor, paddle.pir.Value)
_WIDE = (paddle.float32, paddle.float64)


def _is_ours(x: Any, generator: object) -> bool:
    return generator is None and isinstance(x, _TYPES) and draws.is_native(x)


def _stays_on_device(x: Any, generator: object) -> bool:
    """On the CPU the definitions are as quick, and take parameters that these kernels do not."""
    return _is_ours(x, generator) and x.dtype in _WIDE and not draws.is_on_cpu(x)


@overrides(draws.uniform)
def uniform(like: Any, low: float, high: float, generator: Any, dtype: str | None) -> Any:
    if not _is_ours(like, generator) or low != 0 or high != 1:
        return NotImplemented
    native = like.dtype if dtype is None else BY_NAME[dtype]
    if native not in _WIDE:
        return NotImplemented
    if is_tracing():  # where a size may be unknown
        return paddle.uniform(paddle.shape(like), native, 0.0, 1.0)
    return _C_ops.uniform(like.shape, native, 0.0, 1.0, 0, like.place)


@overrides(draws.normal)
def normal(like: Any, mean: float, std: float, generator: Any) -> Any:
    if not _is_ours(like, generator) or like.dtype not in _WIDE:
        return NotImplemented
    if is_tracing():
        x = paddle.standard_normal(paddle.shape(like), like.dtype)
    else:  # the kernel's own mean and deviation are float32
        x = _C_ops.gaussian(like.shape, 0.0, 1.0, 0, like.dtype, like.place)
    return x if mean == 0 and std == 1 else x * float(std) + float(mean)


@overrides(samplers.poisson)
def poisson(rate: Any, generator: Any) -> Any:
    return paddle.poisson(rate.detach()) if _stays_on_device(rate, generator) else NotImplemented


@overrides(samplers.gamma)
def gamma(shape: Any, generator: Any) -> Any:
    if not _stays_on_device(shape, generator):
        return NotImplemented
    return paddle.clip(paddle.standard_gamma(shape.detach()), paddle.finfo(shape.dtype).tiny)


@overrides(samplers.draw_categories)
def draw_categories(weights: Any, count: int, replacement: bool, generator: Any) -> Any:
    if replacement and _stays_on_device(weights, generator):
        return paddle.multinomial(weights, count, replacement)
    return NotImplemented
