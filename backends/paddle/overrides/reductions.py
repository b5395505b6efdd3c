"""Reductions, scans and sorts that go straight to Paddle."""

from __future__ import annotations

import math
from typing import Any

import paddle
from paddle import Tensor, _C_ops

from compat import _dtypes
from compat._contract.kernels import Reduction
from compat._grad.higher_order import mode
from compat._ops import reductions, sets, sorting
from compat._ops.derivatives import with_rule
from compat._ops.elementwise import divide, multiply, sqrt
from compat._ops.reductions import scans, statistics
from compat._ops.reductions.basic import extreme_rule

from .. import reductions as kernels
from ..dtypes import is_readable, require_one_device
from ..reductions import LONGEST_IN_FLOAT32
from ..tracing import is_tracing
from . import overrides
from ._dtype_sets import FLOATS, HALVES, REAL, DTypes
from ._fusing import is_finite, least, values_of

_WIDE = DTypes(paddle.float32, paddle.int64, paddle.float64)
"""The dtypes that have every kernel here, and that no reduction promotes."""
_ORDERED = DTypes(*_WIDE, paddle.int32)
_SELECTED = DTypes(*_ORDERED, *HALVES)
_SUMMED = DTypes(*_WIDE, paddle.bool)
_SHORTEST_TO_SELECT = 128  # below this length a whole sort is quicker than settling ties


def _line_length(x: Any, axis: Any, dtypes: DTypes) -> int:
    """Return how many values go into each result, or 0 to leave the call to its definition."""
    if not isinstance(x, Tensor) or x.dtype not in dtypes:
        return 0
    shape = x.shape
    ndim = len(shape)
    if not ndim or 0 in shape:
        return 0
    if type(axis) is int:
        return shape[axis] if -ndim <= axis < ndim else 0
    if axis is None:
        return math.prod(shape)
    if type(axis) is not tuple or not axis:
        return 0
    length, left = 1, [*shape]
    for position in axis:
        if type(position) is not int or not -ndim <= position < ndim:
            return 0
        length *= left[position]
        left[position] = 0  # so an axis that comes twice gives 0
    return length


def _axis_length(x: Any, axis: Any, dtypes: DTypes) -> int:
    return _line_length(x, axis, dtypes) if type(axis) is int else 0


def _has_only_finite(x: Any) -> bool:
    return is_readable(x) and is_finite(x)


def _is_half_on_cpu(x: Any) -> bool:
    return isinstance(x, Tensor) and x.dtype in HALVES and x.stop_gradient and is_readable(x)


def _widened(x: Any) -> Any:
    return _C_ops.cast(x, paddle.float32)


@overrides(reductions.sum)
def sum(x: Any, axis: Any, dtype: Any, keepdims: bool) -> Any:
    if dtype is not None:
        return NotImplemented
    if not (length := _line_length(x, axis, _SUMMED)):
        if _is_half_on_cpu(x) and _line_length(x, axis, HALVES):
            return _C_ops.cast(reductions.sum(_widened(x), axis=axis, keepdims=keepdims), x.dtype)
        return NotImplemented
    if length <= LONGEST_IN_FLOAT32 or x.dtype is not paddle.float32:
        return paddle.sum(x, axis, None, bool(keepdims))
    if axis is None or (type(axis) is tuple and len(axis) == len(x.shape)):  # which does not drift
        return paddle.sum(x, None, None, bool(keepdims))
    return NotImplemented


@overrides(reductions.mean)
def mean(x: Any, axis: Any, keepdims: bool) -> Any:
    if not 0 < _line_length(x, axis, FLOATS) <= LONGEST_IN_FLOAT32:
        return NotImplemented
    if is_tracing():
        return paddle.mean(x, axis, bool(keepdims))
    return _C_ops.mean(x, [] if axis is None else axis, bool(keepdims))


@overrides(reductions.prod)
def prod(x: Any, axis: Any, dtype: Any, keepdims: bool) -> Any:
    # Paddle's gradient is NaN at a zero.
    if dtype is None and _line_length(x, axis, _WIDE) and x.stop_gradient:
        return paddle.prod(x, axis, bool(keepdims))
    return NotImplemented


def _extreme(kernel: Reduction) -> Any:
    ruled = with_rule(kernel, extreme_rule)

    def reduce(x: Any, axis: Any, keepdims: bool) -> Any:
        length = _line_length(x, axis, _ORDERED)
        if not length or mode.on:
            return NotImplemented
        # On the CPU, Paddle's backward pass goes over the whole line for each value in it.
        if not x.stop_gradient and is_readable(x) and length * math.prod(x.shape) > 2**17:
            return ruled(x, axis, bool(keepdims))
        return kernel(x, axis, bool(keepdims))

    return reduce


def _position(kernel: Reduction, nan_first: Reduction) -> Any:
    def find(x: Any, axis: Any, keepdims: bool) -> Any:
        if type(axis) is not int or not _line_length(x, axis, _ORDERED):
            return NotImplemented
        if x.dtype not in FLOATS or _has_only_finite(x):
            return kernel(x, axis, bool(keepdims))
        if is_readable(x) and not math.isnan(least(values_of(x))):  # as with masked logits
            found = kernel(x, axis, bool(keepdims))
            if values_of(found).all():  # where the kernel errs beside an infinity, it gives 0
                return found
        return nan_first(x, axis, bool(keepdims))

    return find


def _truth(kernel: Reduction) -> Any:
    def reduce(x: Any, axis: Any, keepdims: bool) -> Any:
        if not _line_length(x, axis, REAL):
            return NotImplemented
        mask = x if x.dtype is paddle.bool else paddle.cast(x.detach(), paddle.bool)
        return kernel(mask, axis, bool(keepdims))

    return reduce


overrides(reductions.max)(_extreme(kernels.max))
overrides(reductions.min)(_extreme(kernels.min))
overrides(reductions.argmax)(_position(paddle.argmax, kernels.argmax))
overrides(reductions.argmin)(_position(paddle.argmin, kernels.argmin))
overrides(reductions.all)(_truth(paddle.all))
overrides(reductions.any)(_truth(paddle.any))


@overrides(reductions.logsumexp)
def logsumexp(x: Any, axis: Any, keepdims: bool) -> Any:
    if isinstance(x, Tensor) and x.dtype is paddle.int64 and _dtypes.default == "float32":
        x = _widened(x) if is_readable(x) and 0 not in x.shape else x
    # Paddle's has one derivative, takes four axes at most, and gives NaN for infinite lines.
    short = 0 < _line_length(x, axis, FLOATS) <= LONGEST_IN_FLOAT32
    if short and x.stop_gradient and (ndim := len(x.shape)) <= 4 and is_readable(x):
        axes = [axis] if type(axis) is int else [*(axis or range(ndim))]
        result = _C_ops.logsumexp(x, axes, bool(keepdims), len(axes) == ndim)
        if _has_only_finite(result):
            return result
    return NotImplemented


@overrides(statistics.euclidean_norm)
def euclidean_norm(x: Any, axis: Any, keepdims: bool) -> Any:
    if not _line_length(x, axis, FLOATS) or not x.stop_gradient or is_tracing():
        return NotImplemented
    # One call, though on the CPU a slow one for each element.
    if (axis is None or type(axis) is int) and (math.prod(x.shape) < 512 or not is_readable(x)):
        if axis is not None:
            return _C_ops.p_norm(x, 2.0, axis, 0.0, bool(keepdims), False)
        if not keepdims:
            return _C_ops.p_norm(x, 2.0, -1, 0.0, False, True)
    return sqrt(kernels.sum(x * x, axis, bool(keepdims)))


@overrides(reductions.cumulative_sum)
def cumulative_sum(x: Any, axis: Any, dtype: Any, include_initial: bool) -> Any:
    short = 0 < _axis_length(x, axis, _WIDE) <= LONGEST_IN_FLOAT32
    if short and dtype is None and not include_initial and not mode.on and not is_tracing():
        return _C_ops.cumsum(x, axis, False, False, False)
    return NotImplemented


def _rule_without_zeros(g: Any, y: Any, x: Any, axis: int) -> Any:
    return divide(scans.sums_from_the_end(multiply(g, y), axis), x)


@overrides(reductions.cumulative_prod)
def cumulative_prod(x: Any, axis: Any, dtype: Any, include_initial: bool) -> Any:
    if dtype is not None or include_initial or not _axis_length(x, axis, _WIDE):
        return NotImplemented
    if x.stop_gradient:
        return paddle.cumprod(x, axis)
    # Paddle's own backward pass takes cubic time.
    if not mode.on and is_readable(x) and reductions.all(x.detach()):
        return with_rule(paddle.cumprod, _rule_without_zeros)(x, axis)
    return NotImplemented


@overrides(scans.cumulative_argextreme)
def cumulative_argextreme(x: Any, axis: int, largest: bool) -> Any:
    if _axis_length(x, axis, _ORDERED):
        return (paddle.cummax if largest else paddle.cummin)(x.detach(), axis)[1]
    return NotImplemented


@overrides(sorting.sort_with_indices)
def sort_with_indices(x: Any, axis: Any, descending: bool) -> Any:
    # Paddle's sort has one derivative.
    if _axis_length(x, axis, _ORDERED) and x.stop_gradient and not is_tracing():
        return _C_ops.argsort(x, axis, bool(descending), True)
    if _is_half_on_cpu(x) and _axis_length(x, axis, HALVES):
        values, indices = _C_ops.argsort(_widened(x), axis, bool(descending), True)
        return _C_ops.cast(values, x.dtype), indices
    return NotImplemented


@overrides(sorting.argsort)
def argsort(x: Any, axis: Any, descending: bool, stable: bool) -> Any:
    if _axis_length(x, axis, _ORDERED) and not is_tracing():
        return _C_ops.argsort(x if x.stop_gradient else x.detach(), axis, bool(descending), True)[1]
    if _is_half_on_cpu(x) and _axis_length(x, axis, HALVES):
        return _C_ops.argsort(_widened(x), axis, bool(descending), True)[1]
    return NotImplemented


@overrides(sets.isin)
def isin(x1: Any, x2: Any, invert: bool) -> Any:
    if _is_half_on_cpu(x1) and _is_half_on_cpu(x2) and 0 not in (*x1.shape, *x2.shape):
        return sets.isin(_widened(x1), _widened(x2), invert=invert)  # once, and not at each step
    return NotImplemented


@overrides(sorting.topk)
def topk(x: Any, k: Any, axis: Any, largest: bool) -> Any:
    length = _axis_length(x, axis, _SELECTED)
    if length >= _SHORTEST_TO_SELECT and type(k) is int and 0 < k < length // 2:
        return sorting.topk_by_selection(x, k, axis % x.ndim, bool(largest))
    return NotImplemented


@overrides(sorting.bisect)
def bisect(lines: Any, values: Any, right: bool) -> Any:
    if not _line_length(lines, -1, _ORDERED) or 0 in values.shape or is_tracing():
        return NotImplemented
    # Paddle puts every infinity at the end, and takes NaN in a line otherwise than torch.
    if lines.dtype in FLOATS and not (_has_only_finite(values) and _has_only_finite(lines)):
        return NotImplemented
    return _C_ops.searchsorted(lines, values, False, right)


@overrides(sorting.searchsorted)
def searchsorted(x1: Any, x2: Any, side: Any, sorter: Any) -> Any:
    if sorter is None and side in ("left", "right") and _line_length(x2, None, _ORDERED):  # noqa: SIM102
        if isinstance(x1, Tensor) and x1.dtype is x2.dtype and len(x1.shape) == 1:
            require_one_device(x1, x2)
            return bisect(x1, x2, side == "right")
    return NotImplemented


@overrides(sorting.extremes_with_indices)
def extremes_with_indices(x: Any, axis: int, largest: bool, keepdims: bool) -> Any:
    if _axis_length(x, axis, _ORDERED) and x.stop_gradient and is_readable(x):
        values = (paddle.max if largest else paddle.min)(x, axis, keepdims)
        # Where the extreme is the last finite float, argmax may name an infinity before it.
        if values.dtype not in FLOATS or _has_only_finite(values):
            return values, (paddle.argmax if largest else paddle.argmin)(x, axis, keepdims)
    return NotImplemented
