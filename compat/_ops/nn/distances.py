"""Distances and similarities between vectors."""

from __future__ import annotations

from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.checks import known
from compat._ops.creation import positions
from compat._ops.elementwise import add, divide, subtract
from compat._ops.indexing import repeat, take
from compat._ops.linalg.norms import vector_norm
from compat._ops.nn.checks import require_axes, rounded, widened
from compat._ops.selection import where
from compat._ops.shapes import broadcast_arrays
from compat._registry.overrides import overridable
from compat._typing import Tensor


@overridable
def cosine_similarity(x1: Tensor, x2: Tensor, dim: int = 1, eps: float = 1e-8) -> Tensor:
    """Return the cosine of the angle between vectors along `dim`. A norm is at least `eps`."""
    dtype, vectors = widened("cosine_similarity", x1, x2)
    if tuple(x1.shape) != tuple(x2.shape):
        vectors = list(broadcast_arrays(*vectors))
    axis = None if not vectors[0].ndim and dim in (0, -1) else dim

    def direction(x: Tensor) -> Tensor:
        norm = vector_norm(x, axis=axis, keepdims=True)
        # As in torch, the floor does not stop the gradient of the norm.
        return divide(x, where(norm < eps, add(norm - detach(norm), eps), norm))

    return rounded(reductions.sum(direction(vectors[0]) * direction(vectors[1]), axis=axis), dtype)


@overridable
def pairwise_distance(
    x1: Tensor, x2: Tensor, p: float = 2.0, eps: float = 1e-6, keepdim: bool = False
) -> Tensor:
    """Return the `p`-norm of `x1 - x2 + eps` along the last axis."""
    difference = add(subtract(x1, x2), float(eps))
    return vector_norm(difference, axis=-1 if difference.ndim else None, keepdims=keepdim, ord=p)


@overridable
def pdist(input: Tensor, p: float = 2) -> Tensor:
    """Return the `p`-norm distance of each row from each later row, in one line."""
    dtype, (x,) = widened("pdist", input)
    require_axes("pdist", x, "(count, width)", 2)
    if p < 0:
        raise ValueError(f"p cannot be negative, as {p} is")
    count = known(x.shape[0])
    rows = positions(x, count)
    later = (count - 1) - rows
    first = repeat(rows, later) if count > 1 else positions(x, 0)
    second = positions(x, first.shape[0]) + take(count - reductions.cumulative_sum(later), first)
    differences = take(x, first, axis=0) - take(x, second, axis=0)
    if not x.shape[1]:
        return rounded(reductions.sum(differences, axis=1), dtype)
    return rounded(vector_norm(differences, axis=1, ord=p), dtype)
