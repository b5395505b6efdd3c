"""Products of tensors."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from compat._ops import reductions
from compat._ops.checks import REFUSALS, UNKNOWN, as_axes, as_axis, broadcast_shapes, merged
from compat._ops.complex_parts import conj
from compat._ops.elementwise import multiply
from compat._ops.promotion import NUMERIC, constant, in_float32, promoted, require_compatible
from compat._ops.reductions.lines import tied_to
from compat._ops.shapes import moveaxis, permute_dims, reshape
from compat._registry.dispatch import is_tensor, require_tensor
from compat._registry.overrides import overridable
from compat._typing import Tensor, TensorLike


@overridable
def matmul(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """Return the matrix product, as `x1 @ x2` does in NumPy.

    >>> compat.matmul(compat.asarray([[1, 2], [3, 4]]), compat.asarray([1, 1])).tolist()
    [3, 7]
    """
    require_tensor(x1)
    require_tensor(x2)
    adapter, (x1, x2) = promoted("matmul", NUMERIC, x1, x2)
    require_multipliable(x1, x2)
    if 0 in x1.shape or 0 in x2.shape:
        batch = broadcast_shapes(x1.shape[:-2], x2.shape[:-2])
        shape = (*batch, *x1.shape[-2:-1], *(x2.shape[-1:] if x2.ndim > 1 else ()))
        return tied_to(constant(x1, 0, shape), [x1, x2])
    try:
        return adapter.dtypes.widened(adapter.linalg.matmul, x1, x2)
    except REFUSALS:
        require_compatible(x1, x2)
        raise


@overridable
def matmul_if_alike(x1: Tensor, x2: object) -> Tensor | None:
    """Return the product, unless it would promote or `x2` is no tensor."""
    return matmul(x1, x2) if is_tensor(x2) and x1.dtype is x2.dtype else None


def require_multipliable(x1: Tensor, x2: Tensor) -> None:
    left, right = tuple(x1.shape), tuple(x2.shape)
    inner = (*left[-1:], *right[-2:][:1])
    if len(inner) < 2 or (inner[0] != inner[1] and UNKNOWN not in inner):
        raise ValueError(f"cannot multiply the shapes {left} and {right} as matrices")
    if UNKNOWN not in (*left, *right):
        broadcast_shapes(left[:-2], right[:-2])


def tensordot(
    x1: TensorLike, x2: TensorLike, /, *, axes: int | tuple[Sequence[int], Sequence[int]] = 2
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
    x1 = reshape(permute_dims(x1, (*rows, *left)), (merged(height), merged(summed)))
    x2 = reshape(permute_dims(x2, (*right, *columns)), (merged(summed), merged(width)))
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


@overridable
def vecdot(x1: TensorLike, x2: TensorLike, /, *, axis: int = -1) -> Tensor:
    """Return the dot products along `axis`, with `x1` conjugated."""
    x1, x2 = vectors_last("vecdot", x1, x2, axis)
    return in_float32(_dot, x1, x2)


def _dot(x1: Tensor, x2: Tensor) -> Tensor:
    return reductions.sum(multiply(conj(x1), x2), axis=-1, dtype=x1.dtype)


def chained(matrices: Sequence[Tensor]) -> Tensor:
    """Return the product of two or more matrices, bracketed for the fewest multiplications."""
    if len(matrices) < 2 or [x for x in matrices if x.ndim != 2]:
        raise ValueError("a chain of products takes two or more tensors, each with two axes")
    sizes = [matrices[0].shape[0], *[x.shape[1] for x in matrices]]

    @cache
    def best(start: int, stop: int) -> tuple[int, int]:
        """Return the least cost of this part of the chain, and where to cut it."""
        costs = [
            (
                best(start, cut)[0] + best(cut, stop)[0] + sizes[start] * sizes[cut] * sizes[stop],
                cut,
            )
            for cut in range(start + 1, stop)
        ]
        return min(costs, default=(0, start))

    def product(start: int, stop: int) -> Tensor:
        cut = best(start, stop)[1]
        return matrices[start] if cut == start else matmul(product(start, cut), product(cut, stop))

    return product(0, len(matrices))
