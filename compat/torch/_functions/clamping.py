"""Choosing between values: by a condition, by size, or in place of NaN."""

from __future__ import annotations

import math
from typing import Any

from compat._dtypes import COMPLEX, FLOAT
from compat._ops import selection
from compat._ops.bits import bitwise_or
from compat._ops.comparisons import equal, greater_equal, isnan, less_equal
from compat._ops.complex_parts import from_parts, imag, real
from compat._ops.copying import positive
from compat._ops.datatypes import finfo
from compat._ops.indexing import nonzero
from compat._ops.promotion import cast, category_of
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import Operand, Tensor
from compat.torch._pointwise import binary
from compat.torch._promotion import result_name, unified, unified_tensors
from compat.torch._table import export, method

maximum = binary(selection.maximum, "maximum")
minimum = binary(selection.minimum, "minimum")


@export()
def fmax(input: Tensor, other: Tensor) -> Tensor:
    """Return the larger value, and NaN only where both are."""
    a, b = unified_tensors(input, other)
    return selection.where(bitwise_or(greater_equal(a, b), isnan(b)), a, b)


@export()
def fmin(input: Tensor, other: Tensor) -> Tensor:
    """Return the smaller value, and NaN only where both are."""
    a, b = unified_tensors(input, other)
    return selection.where(bitwise_or(less_equal(a, b), isnan(b)), a, b)


@export()
def where(condition: Tensor, input: Operand = None, other: Operand = None) -> Any:
    """Return `input` where `condition` holds, and else `other`. Alone, it gives the indices."""
    if input is None and other is None:
        return tuple(nonzero(condition if condition.ndim else condition[None]))
    if is_tensor(input) and is_tensor(other) and input.dtype is not other.dtype:
        input, other = unified(input, other)
    return selection.where(condition, input, other)


@method(name="where")
def where_method(self: Tensor, condition: Tensor, other: Operand) -> Tensor:
    """Return `self` where `condition` holds, and `other` elsewhere."""
    return where(condition, self, other)


@export("clip")
def clamp(input: Tensor, min: Operand | None = None, max: Operand | None = None) -> Tensor:
    """Return `input` limited to [min, max]. If `min` is above `max`, every value is `max`."""
    bounds = [bound for bound in (min, max) if bound is not None]
    if not bounds:
        raise ValueError("clamp needs min or max")
    if is_tensor(min) or is_tensor(max):
        x, *bounds = unified_tensors(input, *bounds)
        low, high = None if min is None else bounds[0], None if max is None else bounds[-1]
        return selection.clip(x, low, high)
    if category_of(input) != FLOAT:
        input = cast(adapter_of(input), input, result_name(input, *bounds))
    return selection.clip(input, min, max)


@export()
def clamp_min(input: Tensor, min: Operand) -> Tensor:
    """Return `input` limited from below."""
    return clamp(input, min, None)


@export()
def clamp_max(input: Tensor, max: Operand) -> Tensor:
    """Return `input` limited from above."""
    return clamp(input, None, max)


@export()
def nan_to_num(
    input: Tensor, nan: float | None = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Tensor:
    """Replace NaN and the infinities, by default with 0 and the dtype's extremes."""
    category = category_of(input)
    if category == COMPLEX:
        return from_parts(*[nan_to_num(part(input), nan, posinf, neginf) for part in (real, imag)])
    if category < FLOAT:
        return positive(input)
    largest = finfo(input).max
    result = selection.where(isnan(input), nan or 0.0, input)
    result = selection.where(equal(input, math.inf), largest if posinf is None else posinf, result)
    return selection.where(equal(input, -math.inf), -largest if neginf is None else neginf, result)
