"""Norms and distances."""

from __future__ import annotations

import math
from typing import Literal, get_args

from compat._ops import reductions
from compat._ops.algebra import root
from compat._ops.checks import as_axis, broadcast_shapes, one_of
from compat._ops.elementwise import add, divide, maximum, multiply, subtract
from compat._ops.linalg.norms import vector_norm
from compat._ops.products import matmul
from compat._ops.promotion import ONLY_FLOATING, in_float32, promoted
from compat._ops.selection import where
from compat._ops.shapes import concat, expand_dims, matrix_transpose, require_matrices, split
from compat._typing import Axes, DType, Tensor
from compat.torch import linalg
from compat.torch._operands import inexact, require_one_dtype
from compat.torch._promotion import unified
from compat.torch._table import export

ComputeMode = Literal[
    "use_mm_for_euclid_dist_if_necessary", "use_mm_for_euclid_dist", "donot_use_mm_for_euclid_dist"
]
_MOST_DIFFERENCES_AT_ONCE = 2**24


@export()
def norm(
    input: Tensor,
    p: float | str | None = "fro",
    dim: Axes = None,
    keepdim: bool = False,
    dtype: DType = None,
) -> Tensor:
    """Return the vector `p`-norm over `dim`, however many axes that is, or the nuclear norm."""
    if p == "nuc":
        return linalg.norm(input, "nuc", dim, keepdim, dtype=dtype)
    if isinstance(p, str):
        one_of("p", p, ("fro", "nuc"))
    order = 2 if p is None or isinstance(p, str) else p
    return linalg.vector_norm(input, order, dim, keepdim, dtype=dtype)


@export()
def dist(input: Tensor, other: Tensor, p: float = 2) -> Tensor:
    """Return the `p`-norm of the difference."""
    return linalg.vector_norm(subtract(*unified(input, other)), p)


@export()
def renorm(input: Tensor, p: float, dim: int, maxnorm: float) -> Tensor:
    """Return `input` with each slice along `dim` scaled down to a `p`-norm of at most `maxnorm`."""
    require_matrices("renorm", inexact("renorm", input))
    if p <= 0 or maxnorm < 0:
        raise ValueError(f"renorm takes a positive p and a maxnorm from 0, not {p} and {maxnorm}")
    others = tuple([axis for axis in range(input.ndim) if axis != as_axis(dim, input.ndim)])

    def scaled(x: Tensor) -> Tensor:
        sizes = vector_norm(x, axis=others, keepdims=True, ord=p)
        return multiply(x, where(sizes > maxnorm, divide(maxnorm, add(sizes, 1e-7)), 1))

    return in_float32(scaled, input)


@export()
def cdist(
    x1: Tensor,
    x2: Tensor,
    p: float = 2.0,
    compute_mode: ComputeMode = "use_mm_for_euclid_dist_if_necessary",
) -> Tensor:
    """Return the `p`-norm distance of each row of `x1` from each row of `x2`.

    Past 25 rows Euclidean distances come from a matrix product, which loses digits of small ones.
    """
    one_of("compute_mode", compute_mode, get_args(ComputeMode))
    require_one_dtype("cdist", x1, x2)
    _, (x1, x2) = promoted("cdist", ONLY_FLOATING, x1, x2)
    if min(x1.ndim, x2.ndim) < 2 or x1.shape[-1] != x2.shape[-1] or p < 0:
        raise ValueError(
            "cdist takes matrices with as many columns and a p from 0, not "
            f"{tuple(x1.shape)}, {tuple(x2.shape)} and {p}"
        )
    many = max(x1.shape[-2], x2.shape[-2]) > 25 or not compute_mode.endswith("necessary")
    if p == 2 and many and compute_mode.startswith("use"):
        return in_float32(_by_products, x1, x2)
    return in_float32(_by_differences, x1, x2, p)


def _by_products(x1: Tensor, x2: Tensor) -> Tensor:
    left, right = [reductions.sum(multiply(x, x), axis=-1, keepdims=True) for x in (x1, x2)]
    mixed = matmul(multiply(x1, -2), matrix_transpose(x2))
    return root(maximum(add(add(mixed, left), matrix_transpose(right)), 0))


def _by_differences(x1: Tensor, x2: Tensor, p: float) -> Tensor:
    per_row = math.prod((*broadcast_shapes(x1.shape[:-2], x2.shape[:-2]), *x2.shape[-2:]))
    rows = max(1, _MOST_DIFFERENCES_AT_ONCE // max(1, per_row))
    blocks = split(x1, size=rows, axis=-2) if x1.shape[-2] > rows else [x1]
    found = [
        vector_norm(subtract(expand_dims(block, -2), expand_dims(x2, -3)), axis=-1, ord=p)
        for block in blocks
    ]
    return found[0] if len(found) == 1 else concat(found, axis=-2)
