"""Products and powers."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from compat._dtypes import name_of
from compat._ops import products, reductions, slicing
from compat._ops.checks import as_axis
from compat._ops.linalg import basics, solving
from compat._ops.promotion import NUMERIC, cast, promoted
from compat._ops.shapes import broadcast_arrays, broadcast_to, expand_dims, reshape
from compat._registry.dispatch import adapter_of
from compat._typing import Tensor
from compat.torch._operands import inexact, require_one_dtype
from compat.torch._table import spelled


@spelled
def matmul(input: Tensor, other: Tensor) -> Tensor:
    """Return the matrix product, with leading axes broadcast."""
    require_one_dtype("matmul", input, other)
    return products.matmul(input, other)


@spelled
def vecdot(x: Tensor, y: Tensor, *, dim: int = -1) -> Tensor:
    """Return the dot products along `dim`, with `x` conjugated."""
    require_one_dtype("vecdot", inexact("vecdot", x), y)
    return products.vecdot(*broadcast_arrays(x, y), axis=dim)


@spelled
def cross(input: Tensor, other: Tensor, *, dim: int = -1) -> Tensor:
    """Return the cross products of the 3-vectors along `dim`."""
    require_one_dtype("cross", input, other)
    if input.ndim != other.ndim:
        raise ValueError(
            f"cross takes as many axes in both, not {tuple(input.shape)} and {tuple(other.shape)}"
        )
    return basics.cross(input, other, axis=dim)


@spelled
def multi_dot(tensors: Sequence[Tensor]) -> Tensor:
    """Return the product of matrices in the cheapest order. The ends may be vectors."""
    if len(tensors) < 2:
        raise ValueError(f"multi_dot takes at least two tensors, not {len(tensors)}")
    require_one_dtype("multi_dot", *tensors)
    first, *middle, last = tensors
    ends = [expand_dims(x, axis) if x.ndim == 1 else x for x, axis in ((first, 0), (last, 1))]
    product = products.chained([ends[0], *middle, ends[1]])
    return reshape(product, (*first.shape[:-1], *last.shape[1:]))


@spelled
def matrix_power(input: Tensor, n: int) -> Tensor:
    """Return `input` multiplied by itself `n` times. A negative `n` uses the inverse."""
    return solving.matrix_power(inexact("a negative power", input) if n < 0 else input, n)


@spelled
def matrix_exp(input: Tensor) -> Tensor:
    """Return the exponential of square matrices."""
    adapter = adapter_of(input)
    return cast(adapter, solving.matrix_exp(inexact("matrix_exp", input)), name_of(adapter, input))


@spelled
def vander(x: Tensor, *, N: int | None = None) -> Tensor:
    """Return the powers 0 to `N - 1` of each value, along a new last axis."""
    _, (x,) = promoted("vander", NUMERIC, x)
    x = x if x.ndim else reshape(x, (1,))
    count = x.shape[-1] if N is None else N
    if count < 2:
        raise ValueError(f"vander needs at least two powers, not {count}")
    factors = broadcast_to(expand_dims(x, -1), (*x.shape, count - 1))
    return reductions.cumulative_prod(factors, axis=-1, include_initial=True)


@partial(spelled, view=True)
def diagonal(A: Tensor, *, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    """Return a view of a diagonal of two axes, by default of the last two."""
    return slicing.diagonal(A, offset, as_axis(dim1, A.ndim), as_axis(dim2, A.ndim))
