"""Type aliases. Tensors and dtypes are `Any`, so they pass to and from native code unchanged."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias

Tensor: TypeAlias = Any
DType: TypeAlias = Any
DeviceLike: TypeAlias = Any
"""A `Device`, a string such as "cuda:0", a torch device or a Paddle place."""
Place: TypeAlias = Any
"""A framework's own device object."""
Scalar: TypeAlias = bool | int | float | complex
Operand: TypeAlias = Any
"""A tensor, or a Python or NumPy scalar."""


class SupportsBool(Protocol):
    def __bool__(self) -> bool: ...


TensorLike: TypeAlias = SupportsBool | None
"""What a parameter asks of a tensor: enough for a checker to refuse a list, a dict or a string.

Numbers and `None` pass, since a checker takes a running total for what it started as.
"""
OperandLike: TypeAlias = TensorLike
Shape: TypeAlias = tuple[int, ...]
ShapeLike: TypeAlias = int | Sequence[int]
Axes: TypeAlias = int | Sequence[int] | None
