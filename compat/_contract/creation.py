"""What an adapter provides for making tensors."""

from __future__ import annotations

from typing import Any, Protocol

from compat._contract.kernels import (
    Blank,
    Unary,
)
from compat._typing import DType, Place, Scalar, Shape, Tensor


class Creation(Protocol):
    empty: Blank
    zeros: Blank
    ones: Blank
    clone: Unary
    contiguous: Unary
    empty_like: Unary
    zeros_like: Unary
    ones_like: Unary

    def full(self, shape: Shape, value: Scalar, dtype: DType, place: Place, /) -> Tensor: ...
    def full_beside(self, x: Tensor, shape: Shape, value: Scalar, dtype: DType, /) -> Tensor:
        """`full`, on the device of `x`."""

    def arange(self, count: int, place: Place, /) -> Tensor: ...
    def arange_beside(self, x: Tensor, count: int, /) -> Tensor: ...
    def from_numpy(self, array: Any, /) -> Tensor:
        """Share a writable, C-ordered array of a supported dtype."""

    def to_numpy(self, x: Tensor, /) -> Any:
        """Return a copy. `x` is not bfloat16."""

    def dense(self, x: Tensor, /) -> Tensor:
        """Return `x` detached, with its values in C order at `data_ptr`. Copy only if needed."""

    def to_dlpack(self, x: Tensor, /) -> Any:
        """`x` is dense, and not empty."""

    def from_dlpack(self, source: Any, /) -> Tensor: ...
    def data_ptr(self, x: Tensor, /) -> int: ...
