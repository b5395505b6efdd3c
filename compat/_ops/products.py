"""Products of tensors."""

from __future__ import annotations

from collections.abc import Sequence

from compat._ops import reductions
from compat._ops.checks import REFUSALS, as_axes, as_axis, broadcast_shapes, count_of
from compat._ops.complex_parts import conj
from compat._ops.elementwise import multiply
from compat._ops.promotion import NUMERIC, promoted
from compat._ops.shapes import moveaxis, permute_dims, reshape
from compat._registry import dispatch
from compat._typing import Tensor


def matmul(x1: Tensor, x2: Tensor, /) -> Tensor:
    """Return the matrix product, as `x1 @ x2` does in NumPy."""
    adapter = dispatch.first
    if adapter.STRICT and not adapter.is_compiling() and isinstance(x1, adapter.TYPES):
        try:
            return adapter.linalg.matmul(x1, x2)
        except REFUSALS:
            pass
    try:
        if isinstance(x1, adapter.TYPES) and isinstance(x2, adapter.TYPES):
            dtype = x1.dtype
            if dtype in adapter.FLOATS and x2.dtype in (dtype,):
                return adapter.linalg.matmul(x1, x2)
    except Exception:
        require_multipliable(x1, x2)
        raise
    adapter, (x1, x2) = promoted("matmul", NUMERIC, x1, x2)
    require_multipliable(x1, x2)
    return adapter.dtypes.widened(adapter.linalg.matmul, x1, x2)


def require_multipliable(x1: Tensor, x2: Tensor) -> None:
    left, right = tuple(x1.shape), tuple(x2.shape)
    if not left or not right or left[-1] != right[-2 if len(right) > 1 else 0]:
        raise ValueError(f"cannot multiply the shapes {left} and {right} as matrices")
    broadcast_shapes(left[:-2], right[:-2])


def tensordot(
    x1: Tensor, x2: Tensor, /, *, axes: int | tuple[Sequence[int], Sequence[int]] = 2
) -> Tensor:
    """Sum products over the last `axes` axes of `x1` and the first of `x2`, or listed pairs."""
    _, (x1, x2) = promoted("tensordot", NUMERIC, x1, x2)
    if isinstance(axes, int):
        if not 0 <= axes <= min(x1.ndim, x2.ndim):
            raise ValueError(f"cannot sum over {axes} axes of tensors with {x1.ndim} and {x2.ndim}")
        axes = (range(x1.ndim - axes, x1.ndim), range(axes))
    left, right = as_axes(axes[0], x1.ndim), as_axes(axes[1], x2.ndim)
    summed = [x1.shape[axis] for axis in left]
    if summed != [x2.shape[axis] for axis in right]:
        raise ValueError(
            f"the axes {left} of {tuple(x1.shape)} and {right} of {tuple(x2.shape)} differ"
        )
    rows = [axis for axis in range(x1.ndim) if axis not in left]
    columns = [axis for axis in range(x2.ndim) if axis not in right]
    height, width = [x1.shape[axis] for axis in rows], [x2.shape[axis] for axis in columns]
    x1 = reshape(permute_dims(x1, (*rows, *left)), (count_of(height), count_of(summed)))
    x2 = reshape(permute_dims(x2, (*right, *columns)), (count_of(summed), count_of(width)))
    return reshape(matmul(x1, x2), (*height, *width))


def vectors_last(function: str, x1: Tensor, x2: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """Return both with one dtype, and with `axis` of their broadcast shape moved to the end."""
    _, (x1, x2) = promoted(function, NUMERIC, x1, x2)
    ndim = max(x1.ndim, x2.ndim)
    back = as_axis(axis, ndim) - ndim
    if x1.shape[as_axis(back, x1.ndim)] != x2.shape[as_axis(back, x2.ndim)]:
        raise ValueError(
            f"the shapes {tuple(x1.shape)} and {tuple(x2.shape)} differ along axis {axis}"
        )
    return (x1, x2) if back == -1 else (moveaxis(x1, back, -1), moveaxis(x2, back, -1))


def vecdot(x1: Tensor, x2: Tensor, /, *, axis: int = -1) -> Tensor:
    """Return the dot products along `axis`, with `x1` conjugated."""
    x1, x2 = vectors_last("vecdot", x1, x2, axis)
    return reductions.sum(multiply(conj(x1), x2), axis=-1, dtype=x1.dtype)
