"""When a layer may use one of Paddle's fused kernels, few of which have every derivative."""

from __future__ import annotations

from collections.abc import Sequence
from math import isfinite, prod
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops, float32, float64

from compat._grad.higher_order import mode

from ..dtypes import HAS_CUDA, HAS_DEVICES
from ..tracing import is_tracing
from ._dtype_sets import HALVES

SHORT_SUM = 4096  # a longer sum drifts in float32, if it is taken term by term
_FEW = 8192
_core = paddle.base.core


def is_fusable(x: Any) -> bool:
    """Whether `x` is an eager tensor with elements, in a floating dtype that its device has."""
    if not isinstance(x, Tensor) or mode.on or is_tracing() or 0 in x.shape:
        return False
    dtype = x.dtype
    return dtype is float32 or dtype is float64 or (dtype in HALVES and not is_on_cpu(x))


def has_every_kernel(x: Any) -> bool:
    """As `is_fusable`, for the rarer kernels: only the CPU and CUDA have them, in 32 or 64 bits."""
    return is_fusable(x) and (not HAS_DEVICES or is_on_cpu(x) or _is_wide_on_cuda(x))


def _is_wide_on_cuda(x: Any) -> bool:
    return HAS_CUDA and x.dtype not in HALVES


def is_on_cpu(x: Any) -> bool:
    return not HAS_DEVICES or bool(x.place.is_cpu_place())


def matches(operand: Any, x: Any, shape: list[int], dtype: Any = None) -> bool:
    """Whether `operand` is a tensor of `shape` beside `x`, and by default of its dtype."""
    return (
        isinstance(operand, Tensor)
        and operand.dtype is (dtype or x.dtype)
        and operand.shape == shape
        and (not HAS_DEVICES or operand.place._equals(x.place))
    )


def parameter_dtype(x: Any) -> Any:
    """Under autocast a 16-bit input meets float32 parameters, and the kernel casts them itself."""
    if HAS_DEVICES and x.dtype in HALVES and _core._get_amp_attrs()._amp_level == _core.AmpLevel.O1:
        return float32
    return x.dtype


def needs_gradient(x: Any) -> bool:
    return not x.stop_gradient and bool(_core._has_grad())


def values_of(x: Any) -> Any:
    """Return a CPU tensor as an array, for reading. Copying a small one beats sharing it."""
    return x.numpy() if prod(x.shape) < _FEW else np.from_dlpack(x.detach())


def is_finite(x: Any) -> bool:
    """Whether a CPU tensor has only finite values, whose squares add up to a finite one too."""
    values = values_of(x)
    return isfinite(np.vdot(values, values))


def least(values: Any) -> Any:
    """Return the least value of an array, or its NaN. On a few values argmin is the quicker."""
    return values.item(values.argmin()) if values.size < _FEW else values.min().item()


def largest(values: Any) -> Any:
    return values.item(values.argmax()) if values.size < _FEW else values.max().item()


def asked_together(*tensors: Any) -> Sequence[Any]:
    """Return copies that all take gradients if one does, whichever of them `grad` is asked for.

    Some backward kernels compute every gradient or none, and some crash on one that is not wanted.
    """
    if not any(map(needs_gradient, tensors)):
        return tensors
    shapes = [x.shape for x in tensors]
    if shapes.count(shapes[0]) == len(shapes):
        return _C_ops.unbind(_C_ops.stack(tensors, 0), 0)  # type: ignore[no-any-return]
    joined = _C_ops.concat([_C_ops.reshape(x, [-1]) for x in tensors], 0)
    pieces = _C_ops.split(joined, [prod(shape) for shape in shapes], 0)
    return [_C_ops.reshape(piece, shape) for piece, shape in zip(pieces, shapes, strict=True)]


def per_axis(value: Any, rank: int, lowest: int) -> list[int] | None:
    """Return `rank` sizes, given as one plain int or as one each, if none is below `lowest`."""
    if type(value) is int:
        return [value] * rank if value >= lowest else None
    if not isinstance(value, (tuple, list)) or len(value) != rank:
        return None
    for size in value:
        if type(size) is not int or size < lowest:
            return None
    return [*value]


def filled(x: Any, value: int, dtype: Any) -> Any:
    """Return `value` for each channel of `x`."""
    return _C_ops.full(x.shape[1:2], value, dtype, x.place)


def are_in_range(indices: Any, count: int) -> bool:
    """A device's kernel checks for itself."""
    # As an unsigned number, a negative one is huge.
    return not is_on_cpu(indices) or bool(largest(values_of(indices).view("uint64")) < count)
