"""Reductions and normalisations that leave out the elements where `mask` is false.

Where all elements of a line are left out, the result for it is unspecified, as in torch.
"""

from __future__ import annotations

import math
from typing import Any

from compat import _dtypes
from compat._dtypes import CATEGORY, dtype_name
from compat._ops import reductions
from compat._ops.checks import broadcast_shapes
from compat._ops.datatypes import astype
from compat._ops.promotion import category_of, constant
from compat._ops.scatter import masked_fill
from compat._ops.shapes import broadcast_to
from compat._typing import Axes, DType, Scalar, Tensor
from compat.torch import linalg
from compat.torch._axes import axes_of
from compat.torch._modules import complete
from compat.torch._operands import inexact
from compat.torch._table import FUNCTIONS as _TORCH, spelled


def _kept(input: Tensor, mask: Tensor | None) -> Tensor:
    """Return the mask as bools, in the shape of `input`."""
    shape = tuple(input.shape)
    if mask is None:
        return constant(input, True, shape, "bool")
    if tuple(broadcast_shapes(mask.shape, shape)) != shape:
        raise IndexError(f"a mask of shape {tuple(mask.shape)} does not broadcast to {shape}")
    return broadcast_to(astype(mask, "bool", copy=False), shape)


def _filled(input: Tensor, mask: Tensor | None, value: Scalar, dtype: DType = None) -> Tensor:
    x = input if dtype is None else astype(input, dtype, copy=False)
    return x if mask is None else masked_fill(x, ~_kept(x, mask), value)


def _limits(x: Tensor) -> tuple[Scalar, Scalar]:
    name = dtype_name(x.dtype)
    if CATEGORY[name] == _dtypes.INTEGER:
        return _dtypes.integer_range(name)
    return (False, True) if name == "bool" else (-math.inf, math.inf)


def _reduction(name: str, neutral: Any, doc: str) -> Any:
    def reduce(
        input: Tensor,
        dim: Axes = None,
        *,
        keepdim: bool = False,
        dtype: DType = None,
        mask: Tensor | None = None,
    ) -> Tensor:
        x = _filled(input, mask, neutral(input))
        if name == "sum":
            return _TORCH[name](x, dim, keepdim, dtype=dtype)
        result = _TORCH[name](x, dim, keepdim)
        return astype(result, input.dtype if dtype is None else dtype, copy=False)

    reduce.__name__, reduce.__qualname__, reduce.__doc__ = name, name, doc
    return spelled(reduce)


sum = _reduction("sum", lambda x: 0, "Return the sum of the kept elements.")
amax = _reduction("amax", lambda x: _limits(x)[0], "Return the largest kept element.")
amin = _reduction("amin", lambda x: _limits(x)[1], "Return the smallest kept element.")
argmax = _reduction("argmax", lambda x: _limits(x)[0], "Return the index of `amax`, as `dtype`.")
argmin = _reduction("argmin", lambda x: _limits(x)[1], "Return the index of `amin`, as `dtype`.")
logsumexp = _reduction("logsumexp", lambda x: _limits(x)[0], "Return `log(sum(exp(input)))`.")


@spelled
def prod(
    input: Tensor,
    dim: Axes = None,
    *,
    keepdim: bool = False,
    dtype: DType = None,
    mask: Tensor | None = None,
) -> Tensor:
    """Return the product of the kept elements."""
    x = _filled(input, mask, 1)
    return reductions.prod(x, axis=axes_of(dim), dtype=dtype, keepdims=keepdim)


def _along(name: str, neutral: Scalar, doc: str, negated: bool = False) -> Any:
    def along(
        input: Tensor, dim: int, *, dtype: DType = None, mask: Tensor | None = None
    ) -> Tensor:
        x = _filled(input, mask, neutral, dtype)
        if negated:
            return _TORCH["softmax"](-x, dim)
        return _TORCH[name](x, dim, dtype=x.dtype)

    along.__name__, along.__qualname__, along.__doc__ = name, name, doc
    return spelled(along)


cumsum = _along("cumsum", 0, "Return the running sums of the kept elements.")
cumprod = _along("cumprod", 1, "Return the running products of the kept elements.")
softmax = _along("softmax", -math.inf, "Return the softmax of the kept elements, and else 0.")
log_softmax = _along("log_softmax", -math.inf, "Return the logarithm of `softmax`.")
softmin = _along("softmin", math.inf, "Return the `softmax` of `-input`.", negated=True)


def _count(input: Tensor, dim: Axes, keepdim: bool, mask: Tensor | None) -> Tensor:
    return _TORCH["sum"](_kept(input, mask), dim, keepdim)


@spelled
def mean(
    input: Tensor,
    dim: Axes = None,
    *,
    keepdim: bool = False,
    dtype: DType = None,
    mask: Tensor | None = None,
) -> Tensor:
    """Return the mean of the kept elements."""
    x = inexact("mean", input if dtype is None else astype(input, dtype, copy=False))
    total = sum(_widened(x), dim, keepdim=keepdim, mask=mask)
    return astype(_TORCH["div"](total, _count(x, dim, keepdim, mask)), x.dtype, copy=False)


def _widened(x: Tensor) -> Tensor:
    is_narrow = category_of(x) < _dtypes.FLOAT or dtype_name(x.dtype) in _dtypes.HALVES
    return astype(x, "float32") if is_narrow else x


def _spread(name: str, doc: str) -> Any:
    def spread(
        input: Tensor,
        dim: Axes = None,
        unbiased: bool | None = None,
        *,
        correction: float | None = None,
        keepdim: bool = False,
        dtype: DType = None,
        mask: Tensor | None = None,
    ) -> Tensor:
        if unbiased is not None and correction is not None:
            raise ValueError("give unbiased or correction, not both")
        lost = (unbiased is None or bool(unbiased)) if correction is None else correction
        x = _widened(input if dtype is None else astype(input, dtype, copy=False))
        centred = _filled(_TORCH["sub"](x, mean(x, dim, keepdim=True, mask=mask)), mask, 0)
        squares = _TORCH["real"](_TORCH["mul"](centred, _TORCH["conj"](centred)))
        count = astype(_count(x, dim, keepdim, mask), squares.dtype) - float(lost)
        result = _TORCH["div"](_TORCH["sum"](squares, dim, keepdim), _TORCH["clamp"](count, 0))
        result = _TORCH["sqrt"](result) if name == "std" else result
        wanted = dtype_name(input.dtype if dtype is None else dtype)
        is_floating = CATEGORY[wanted] >= _dtypes.FLOAT
        return astype(result, wanted if is_floating else "float32", copy=False)

    spread.__name__, spread.__qualname__, spread.__doc__ = name, name, doc
    return spelled(spread)


var = _spread("var", "Return the variance of the kept elements.")
std = _spread("std", "Return the standard deviation of the kept elements.")


@spelled
def median(
    input: Tensor,
    dim: int = -1,
    *,
    keepdim: bool = False,
    dtype: DType = None,
    mask: Tensor | None = None,
) -> Tensor:
    """Return the median of the kept elements, the lower one of two."""
    x = input if dtype is None else astype(input, dtype, copy=False)
    return _TORCH["nanmedian"](_filled(inexact("median", x), mask, math.nan), dim, keepdim).values


@spelled
def norm(
    input: Tensor,
    ord: float = 2.0,
    dim: Axes = None,
    *,
    keepdim: bool = False,
    dtype: DType = None,
    mask: Tensor | None = None,
) -> Tensor:
    """Return the vector norm of the kept elements."""
    x = _filled(input, mask, math.inf if ord == -math.inf else 0)
    return linalg.vector_norm(x, ord, dim, keepdim, dtype=dtype)


@spelled
def normalize(
    input: Tensor,
    ord: float,
    dim: int,
    *,
    eps: float = 1e-12,
    dtype: DType = None,
    mask: Tensor | None = None,
) -> Tensor:
    """Return the kept elements divided by their norm, or by `eps` if that is larger, and else 0."""
    length = norm(input, ord, dim, keepdim=True, dtype=dtype, mask=mask)
    return _TORCH["div"](_filled(input, mask, 0, dtype), _TORCH["clamp"](length, eps))


@spelled
def logaddexp(
    input: Tensor,
    other: Tensor,
    *,
    dtype: DType = None,
    input_mask: Tensor | None = None,
    other_mask: Tensor | None = None,
) -> Tensor:
    """Return `log(exp(input) + exp(other))`, without the terms that their masks leave out."""
    terms = _filled(input, input_mask, -math.inf), _filled(other, other_mask, -math.inf)
    return astype(_TORCH["logaddexp"](*terms), input.dtype if dtype is None else dtype, copy=False)


__getattr__ = complete(__name__)
