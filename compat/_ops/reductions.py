"""Functions that reduce or accumulate along axes. `axis=None` means all of them."""

from __future__ import annotations

import math
from operator import index
from typing import Any

from compat._dtypes import COMPLEX, FLOAT, INTEGER, name_in, name_of
from compat._ops.checks import REFUSALS, absent, as_axes, as_axis, as_shape, count_of
from compat._ops.datatypes import astype
from compat._ops.elementwise import subtract
from compat._ops.logic import isclose
from compat._ops.promotion import (
    ANY,
    FLOATING,
    ORDERED,
    REAL_FLOATING,
    Domain,
    cast,
    constant,
    dtype_in,
    promoted,
)
from compat._ops.shapes import concat, narrow, reshape
from compat._registry import dispatch
from compat._registry.dispatch import adapter_of, require_tensor
from compat._typing import Axes, DType, Scalar, Tensor

_STRICT = ("sum", "mean", "max", "min", "argmax", "argmin")
_SUMMABLE = Domain("any", (FLOAT, COMPLEX), lifts=INTEGER)
_RANKED = Domain("real", (FLOAT,), lifts=INTEGER)


def reduce(
    name: str,
    domain: Domain,
    nothing: Scalar | None,
    x: Tensor,
    axis: Any,
    keepdims: bool,
    *rest: object,
) -> Tensor:
    """Call a reduction kernel. `nothing` is its result over no elements, if it has one."""
    adapter = dispatch.first
    if (
        adapter.STRICT
        and not adapter.is_compiling()
        and isinstance(axis, int)
        and name in _STRICT
        and isinstance(x, adapter.TYPES)
    ):
        try:
            return getattr(adapter.reductions, name)(x, axis, keepdims)
        except REFUSALS:
            pass
    if isinstance(x, adapter.TYPES) and x.dtype in adapter.FLOATS:
        shape = x.shape
        ndim = len(shape)
        if 0 not in shape and (
            ndim if axis is None else isinstance(axis, int) and -ndim <= axis < ndim
        ):
            kernel = getattr(adapter.reductions, name)
            return kernel(x, axis, keepdims, *rest) if rest else kernel(x, axis, keepdims)
    adapter = adapter_of(x)
    x = cast(adapter, x, dtype_in(domain, name, name_of(adapter, x)))
    # As in NumPy and torch, a 0-d tensor may be reduced along axis 0.
    axes = as_axes(None if x.ndim == 0 and axis in (0, -1) else axis, x.ndim)
    shape = [
        1 if i in axes else size for i, size in enumerate(x.shape) if keepdims or i not in axes
    ]
    kernel = getattr(adapter.reductions, name)
    if 0 in x.shape:
        return _over_nothing(name, nothing, x, axes, shape)
    if not axes:
        return reshape(adapter.dtypes.widened(kernel, reshape(x, (-1, 1)), 1, False, *rest), shape)
    return adapter.dtypes.widened(kernel, x, axes[0] if len(axes) == 1 else axes, keepdims, *rest)


def _over_nothing(
    name: str, nothing: Scalar | None, x: Tensor, axes: tuple[int, ...], shape: list[int]
) -> Tensor:
    if nothing is None and 0 in [x.shape[axis] for axis in axes]:
        raise ValueError(f"{name} of no elements has no value: the shape is {tuple(x.shape)}")
    if name in ("argmax", "argmin"):
        return constant(x, 0, shape, "int64")
    # Joined to the empty input, so that the result stays in its graph.
    filled = constant(x, nothing or 0, (count_of(shape),))
    return reshape(concat([reshape(x, (0,)), filled]), shape)


def _total(name: str, nothing: int, x: Tensor, axis: Axes, dtype: DType, keepdims: bool) -> Tensor:
    total = reduce(name, _SUMMABLE, nothing, astype(x, dtype, copy=False), axis, keepdims)
    return astype(total, dtype, copy=False)


def sum(x: Tensor, /, *, axis: Axes = None, dtype: DType = None, keepdims: bool = False) -> Tensor:
    """Return the sum. Bools and integers add up in int64."""
    if dtype is None:
        return reduce("sum", _SUMMABLE, 0, x, axis, keepdims)
    return _total("sum", 0, x, axis, dtype, keepdims)


def prod(x: Tensor, /, *, axis: Axes = None, dtype: DType = None, keepdims: bool = False) -> Tensor:
    """Return the product. Bools and integers multiply in int64."""
    if dtype is None:
        return reduce("prod", _SUMMABLE, 1, x, axis, keepdims)
    return _total("prod", 1, x, axis, dtype, keepdims)


def mean(x: Tensor, /, *, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Return the mean. Bools and integers give the default floating dtype."""
    return reduce("mean", FLOATING, math.nan, x, axis, keepdims)


def var(
    x: Tensor, /, *, axis: Axes = None, correction: float = 0.0, keepdims: bool = False
) -> Tensor:
    """Return the variance, divided by the count less `correction`; NaN if that is not positive."""
    return _spread("var", x, axis, correction, keepdims)


def std(
    x: Tensor, /, *, axis: Axes = None, correction: float = 0.0, keepdims: bool = False
) -> Tensor:
    """Return the square root of `var`. Its gradient is 0 where all values are equal."""
    return _spread("std", x, axis, correction, keepdims)


def _spread(name: str, x: Tensor, axis: Axes, correction: float, keepdims: bool) -> Tensor:
    require_tensor(x)
    if correction and count_along(x, axis) <= correction:
        return _spread(name, x, axis, 0.0, keepdims) * math.nan
    return reduce(name, REAL_FLOATING, math.nan, x, axis, keepdims, float(correction))


def count_along(x: Tensor, axis: Axes) -> int:
    # as_shape refuses the -1 that stands for an unknown size in a static graph.
    return count_of(as_shape([x.shape[position] for position in as_axes(axis, x.ndim)]))


def max(x: Tensor, /, *, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Return the largest value, or NaN if there is one. Ties share the gradient evenly."""
    return reduce("max", ORDERED, None, x, axis, keepdims)


def min(x: Tensor, /, *, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Return the smallest value, or NaN if there is one. Ties share the gradient evenly."""
    return reduce("min", ORDERED, None, x, axis, keepdims)


def argmax(x: Tensor, /, *, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """Return the index of the first largest value, or of the first NaN."""
    return _position("argmax", x, axis, keepdims)


def argmin(x: Tensor, /, *, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """Return the index of the first smallest value, or of the first NaN."""
    return _position("argmin", x, axis, keepdims)


def _position(name: str, x: Tensor, axis: int | None, keepdims: bool) -> Tensor:
    if axis is not None:
        return reduce(name, _RANKED, None, x, index(axis), keepdims)
    flat = reduce(name, _RANKED, None, reshape(x, (-1,)), 0, False)
    return reshape(flat, (1,) * x.ndim) if keepdims else flat


def all(x: Tensor, /, *, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Return whether every value is true, that is, not zero."""
    return reduce("all", ANY, True, cast(adapter_of(x), x, "bool"), axis, keepdims)


def any(x: Tensor, /, *, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Return whether some value is true, that is, not zero."""
    return reduce("any", ANY, False, cast(adapter_of(x), x, "bool"), axis, keepdims)


def count_nonzero(x: Tensor, /, *, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Return how many values are not zero."""
    return sum(cast(adapter_of(x), x, "bool"), axis=axis, keepdims=keepdims)


def logsumexp(x: Tensor, /, *, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Return `log(sum(exp(x)))`, without overflow."""
    return reduce("logsumexp", REAL_FLOATING, -math.inf, x, axis, keepdims)


def allclose(
    x1: Tensor, x2: Tensor, /, *, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    """Return whether `abs(x1 - x2) <= atol + rtol * abs(x2)` everywhere, as a Python bool."""
    return bool(all(isclose(x1, x2, rtol, atol, equal_nan)))


def cumulative_sum(
    x: Tensor, /, *, axis: int | None = None, dtype: DType = None, include_initial: bool = False
) -> Tensor:
    """Return the running sums along `axis`, which a 1-d tensor may leave out."""
    return _running("cumsum", 0, x, axis, dtype, include_initial)


def cumulative_prod(
    x: Tensor, /, *, axis: int | None = None, dtype: DType = None, include_initial: bool = False
) -> Tensor:
    """Return the running products along `axis`, which a 1-d tensor may leave out."""
    return _running("cumprod", 1, x, axis, dtype, include_initial)


def _running(
    name: str, initial: int, x: Tensor, axis: int | None, dtype: DType, include_initial: bool
) -> Tensor:
    adapter = adapter_of(x)
    position = only_axis(x, axis)
    result = x if dtype is None else astype(x, dtype, copy=False)
    if result.dtype not in adapter.FLOATS:
        _, (result,) = promoted(name, _SUMMABLE, result)
    if 0 not in x.shape:
        result = adapter.dtypes.widened(getattr(adapter.reductions, name), result, position)
    if include_initial:
        edge = [1 if i == position else size for i, size in enumerate(x.shape)]
        result = concat([constant(result, initial, edge), result], axis=position)
    return result if dtype is None else cast(adapter, result, name_in(adapter, dtype))


def only_axis(x: Tensor, axis: int | None) -> int:
    if axis is None and x.ndim != 1:
        raise ValueError(f"give an axis for a tensor of shape {tuple(x.shape)}")
    return as_axis(axis or 0, x.ndim)


def diff(
    x: Tensor, /, *, axis: int = -1, n: int = 1, prepend: Tensor = None, append: Tensor = None
) -> Tensor:
    """Return the `n`-th differences of neighbours along `axis`."""
    _, (x,) = promoted("diff", ANY, x)
    position = as_axis(axis, x.ndim)
    if n < 0:
        raise ValueError(f"n cannot be negative, as {n} is")
    x = concat([part for part in (prepend, x, append) if not absent(part)], axis=position)
    for _ in range(n if n < x.shape[position] else x.shape[position]):
        length = x.shape[position] - 1
        x = subtract(narrow(x, position, 1, length), narrow(x, position, 0, length))
    return x
