"""Making and resetting the weights that several kinds of layer share."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

from compat._models import initializers as init
from compat._models.module import Module
from compat._models.parameter import Parameter
from compat._ops.checks import count_of
from compat._ops.creation import empty, ones, zeros
from compat._typing import DeviceLike, DType, ShapeLike, Tensor


def as_tuple(value: Any, count: int) -> tuple[Any, ...]:
    """Return the items of `value`, or a single value `count` times."""
    return tuple(value) if isinstance(value, Iterable) else (value,) * count


def new_parameter(
    shape: ShapeLike, device: DeviceLike, dtype: DType, wanted: bool = True
) -> Tensor:
    """Return a parameter with unset values, or `None` if it is not `wanted`."""
    return Parameter(empty(shape, dtype=dtype, device=device)) if wanted else None


def reset_affine(weight: Tensor, bias: Tensor | None) -> None:
    """Draw both evenly within `1 / sqrt(fan_in)`."""
    fan_in = count_of(weight.shape[1:])
    init.kaiming_uniform_(weight, math.sqrt(5))  # that bound, rounded as torch rounds it
    if bias is not None:
        bound = 1 / math.sqrt(fan_in) if fan_in else 0.0
        init.uniform_(bias, -bound, bound)


def add_norm_weights(
    module: Module, shape: ShapeLike, weight: bool, bias: bool, device: DeviceLike, dtype: DType
) -> None:
    for name, wanted, fill in (("weight", weight, ones), ("bias", weight and bias, zeros)):
        made = Parameter(fill(shape, dtype=dtype, device=device)) if wanted else None
        module.register_parameter(name, made)


def reset_norm(weight: Tensor | None, bias: Tensor | None) -> None:
    if weight is not None:
        init.ones_(weight)
    if bias is not None:
        init.zeros_(bias)
