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


class TensorLike(Protocol):
    """What a parameter asks of a tensor, so that a type checker refuses a list or a string."""

    @property
    def shape(self) -> Any: ...
    @property
    def dtype(self) -> Any: ...


OperandLike: TypeAlias = TensorLike | complex
Shape: TypeAlias = tuple[int, ...]
ShapeLike: TypeAlias = int | Sequence[int]
Axes: TypeAlias = int | Sequence[int] | None
