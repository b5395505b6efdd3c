"""What an adapter provides for tensors.

Unless a topic says otherwise, tensor arguments share one dtype, axes are in range, and indices are
int64. A kernel that takes only `FLOATS` for certain is called through `DTypes.widened` otherwise.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from compat._typing import DType, Place, Shape, Tensor

Unary: TypeAlias = Callable[[Tensor], Tensor]
Binary: TypeAlias = Callable[[Tensor, Tensor], Tensor]
AlongAxis: TypeAlias = Callable[[Tensor, int], Tensor]
WithShape: TypeAlias = Callable[[Tensor, Shape], Tensor]
Reduction: TypeAlias = Callable[[Tensor, Any, bool], Tensor]
"""Takes a tensor, `None` or an axis or a tuple of some, and `keepdims`."""
Spread: TypeAlias = Callable[[Tensor, Any, bool, float], Tensor]
"""A `Reduction` that also takes the correction."""
Blank: TypeAlias = Callable[[Shape, DType, Place], Tensor]
Transform: TypeAlias = Callable[[Tensor, Sequence[int], Sequence[int], str], Tensor]
"""Takes a tensor, sizes, axes and the norm."""
