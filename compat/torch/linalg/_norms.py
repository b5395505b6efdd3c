"""Numbers that sum up a vector or a matrix: norms, determinants, ranks and condition."""

from __future__ import annotations

import math
from typing import Any

from compat._dtypes import BITS, CATEGORY, dtype_name
from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.checks import as_axes, as_ints, one_of
from compat._ops.creation import identity_like
from compat._ops.datatypes import astype
from compat._ops.elementwise import abs, divide, isnan, multiply
from compat._ops.linalg import determinants, norms, singular
from compat._ops.linalg.checks import matrices, square_matrices
from compat._ops.linalg.norms import MatrixOrder
from compat._ops.linalg.parts import mirrored
from compat._ops.linalg.singular import Tolerance
from compat._ops.linalg.solving import solve_or_flag
from compat._ops.reductions.lines import count_along, reduced_shape
from compat._ops.selection import where
from compat._ops.shapes import moveaxis, require_matrices, reshape
from compat._ops.slicing import select
from compat._typing import Axes, DType, Tensor
from compat.torch._axes import axes_of
from compat.torch._operands import inexact
from compat.torch._table import returns, spelled

_SlogDet = returns("linalg_slogdet", "sign logabsdet")


def _widened(function: str, x: Tensor, dtype: DType) -> Tensor:
    inexact(function, x)
    if dtype is None:
        return x
    own, asked = dtype_name(x.dtype), dtype_name(dtype)
    if CATEGORY[own] != CATEGORY[asked] or (own != asked and BITS[own] >= BITS[asked]):
        raise TypeError(f"the dtype of {function} may widen {own}, but cannot be {asked}")
    return astype(x, dtype, copy=False)


@spelled
def vector_norm(
    x: Tensor, ord: float = 2, dim: Axes = None, keepdim: bool = False, *, dtype: DType = None
) -> Tensor:
    """Return the `ord`-norm over `dim`, by default over all elements."""
    x, axis = _widened("vector_norm", x, dtype), axes_of(dim)
    if ord != 2 and (ord < 0 or ord == math.inf) and 0 in x.shape and count_along(x, axis) == 0:
        raise ValueError(f"the {ord}-norm of no elements has no value")
    return norms.vector_norm(x, axis=axis, keepdims=keepdim, ord=ord)


@spelled
def matrix_norm(
    input: Tensor,
    ord: MatrixOrder = "fro",
    dim: Axes = (-2, -1),
    keepdim: bool = False,
    *,
    dtype: DType = None,
) -> Tensor:
    """Return a norm of the matrices in the two axes `dim`."""
    x = _widened("matrix_norm", input, dtype)
    require_matrices("matrix_norm", x)
    axes = as_axes(dim, x.ndim)
    if len(axes) != 2:
        raise ValueError(f"a matrix norm is taken over two axes, not {dim}")
    found = norms.matrix_norm(moveaxis(x, axes, (-2, -1)), ord=ord)
    return reshape(found, reduced_shape(x, axes, True)) if keepdim else found


@spelled
def norm(
    input: Tensor,
    ord: MatrixOrder | None = None,
    dim: Axes = None,
    keepdim: bool = False,
    *,
    dtype: DType = None,
) -> Tensor:
    """Return a matrix norm if `ord` is given for two axes, and otherwise a vector norm."""
    count = input.ndim if dim is None else len(as_ints(dim))
    if count not in (1, 2) and (dim is not None or ord is not None):
        raise ValueError(f"this norm is taken over one or two axes, not {count}. Use vector_norm.")
    if isinstance(ord, str) or (ord is not None and count == 2):
        return matrix_norm(input, ord, (0, 1) if dim is None else dim, keepdim, dtype=dtype)
    return vector_norm(input, 2 if ord is None else ord, dim, keepdim, dtype=dtype)


@spelled
def det(A: Tensor) -> Tensor:
    """Return the determinant."""
    return determinants.det(inexact("det", A))


@spelled
def slogdet(A: Tensor) -> Any:
    """Return the sign of the determinant, and the logarithm of its absolute value."""
    return _SlogDet(*determinants.slogdet(inexact("slogdet", A)))


@spelled
def matrix_rank(
    input: Tensor,
    tol: Tolerance = None,
    hermitian: bool = False,
    *,
    atol: Tolerance = None,
    rtol: Tolerance = None,
) -> Tensor:
    """Return how many singular values exceed both `atol` and `rtol` times the largest."""
    x = matrices("matrix_rank", detach(inexact("matrix_rank", input)))
    atol, rtol = (atol, rtol) if tol is None else (tol, 0)
    values = singular.svdvals(mirrored(square_matrices("matrix_rank", x)) if hermitian else x)
    return reductions.sum(singular.significant(x, values, atol, rtol), axis=-1)


@spelled
def cond(input: Tensor, p: MatrixOrder | None = None) -> Tensor:
    """Return the condition number in the norm `p`, by default the 2-norm."""
    one_of("p", p, (None, "fro", "nuc", 1, -1, 2, -2, math.inf, -math.inf))
    x = matrices("cond", inexact("cond", input))
    if 0 in x.shape:
        return reductions.sum(abs(x), axis=(-2, -1))
    if p is None or p in (2, -2):
        values = singular.svdvals(x)
        ends = [select(values, x.ndim - 2, place) for place in (0, values.shape[-1] - 1)]
        return divide(*(reversed(ends) if p == -2 else ends))
    inverse, info = solve_or_flag(square_matrices("cond", x), identity_like(x))
    inverse = where(reshape(info, (*info.shape, 1, 1)) > 0, 1, inverse)
    product = multiply(norms.matrix_norm(x, ord=p), norms.matrix_norm(inverse, ord=p))
    return where((info > 0) | isnan(product), math.inf, product)
