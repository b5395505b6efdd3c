"""Reductions, scans and sorts that go straight to torch.

torch refuses what it would get wrong, and the definition then names the mistake. A call that is
valid in compat alone must not be tried, since `torch.compile` cannot catch the error.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from compat._ops import reductions, sets, sorting
from compat._ops.checks import REFUSALS
from compat._ops.reductions import scans, statistics
from compat._ops.reductions.lines import count_along

from ..dtypes import is_readable
from . import overrides
from ._elementwise import BOOL, FLOATS, INTEGERS, REAL, DTypes, has_our_default

_SHORTEST_TO_SELECT = 128  # below this length a whole sort is quicker than settling ties


def names_axes(x: Tensor, axis: Any) -> bool:
    """Whether `axis`, which is no int, means the same to torch. There `()` means all axes."""
    return axis is None or (type(axis) is tuple and len(axis) > 0 and x.ndim > 0)


def _reduction(kernel: Callable[..., Tensor], dtypes: DTypes) -> Any:
    def reduce(x: Any, axis: Any, keepdims: bool) -> Any:
        if isinstance(x, Tensor) and x.dtype in dtypes:  # noqa: SIM102
            if type(axis) is int or names_axes(x, axis):
                try:
                    return kernel(x, axis, keepdims)
                except REFUSALS:
                    pass
        return NotImplemented

    return reduce


def _extreme(kernel: Callable[..., Tensor]) -> Any:
    def reduce(x: Any, axis: Any, keepdims: bool) -> Any:
        if isinstance(x, Tensor) and (type(axis) is int or names_axes(x, axis)) and x.numel():
            try:
                return kernel(x, axis, keepdims)
            except REFUSALS:
                pass
        return NotImplemented

    return reduce


def _is_bool(x: Tensor) -> bool:
    return x.dtype is torch.bool


_GIVING_BOOL = (REAL | BOOL) - {torch.uint8}

overrides(reductions.mean)(_reduction(Tensor.mean, FLOATS))
overrides(reductions.max)(_extreme(Tensor.amax))
overrides(reductions.min)(_extreme(Tensor.amin))
overrides(reductions.argmax)(_reduction(Tensor.argmax, REAL))
overrides(reductions.argmin)(_reduction(Tensor.argmin, REAL))
overrides(reductions.all)(_reduction(Tensor.all, _GIVING_BOOL))
overrides(reductions.any)(_reduction(Tensor.any, _GIVING_BOOL))


@overrides(reductions.sum)
def sum(x: Any, axis: Any, dtype: Any, keepdims: bool) -> Any:
    if dtype is None and isinstance(x, Tensor) and (type(axis) is int or names_axes(x, axis)):
        try:
            if keepdims:
                return x.sum(axis, keepdims)
            return x.sum() if axis is None else x.sum(axis)
        except REFUSALS:
            pass
    return NotImplemented


@overrides(reductions.prod)
def prod(x: Any, axis: Any, dtype: Any, keepdims: bool) -> Any:
    if dtype is None and isinstance(x, Tensor):
        try:
            if type(axis) is int:
                return x.prod(axis, keepdims)
            if axis is None and not keepdims:
                return x.prod()
        except REFUSALS:
            pass
    return NotImplemented


@overrides(reductions.count_nonzero)
def count_nonzero(x: Any, axis: Any, keepdims: bool) -> Any:
    if not keepdims and isinstance(x, Tensor) and (type(axis) is int or names_axes(x, axis)):
        try:
            return x.count_nonzero(axis)
        except REFUSALS:
            pass
    return NotImplemented


def _has_freedom(x: Any, axis: Any, correction: Any) -> bool:
    """Whether `x` is real floating with lines longer than `correction`. torch warns if not."""
    if not isinstance(x, Tensor) or not x.is_floating_point() or not x.numel():
        return False
    if type(axis) is int:
        return bool(-x.ndim <= axis < x.ndim and x.shape[axis] > correction)
    if axis is None:
        return bool(x.numel() > correction)
    return names_axes(x, axis) and count_along(x, axis) > correction


@overrides(reductions.var)
def var(x: Any, axis: Any, correction: float, keepdims: bool) -> Any:
    if _has_freedom(x, axis, correction):
        return x.var(axis, correction=correction, keepdim=bool(keepdims))
    return NotImplemented


@overrides(reductions.std)
def std(x: Any, axis: Any, correction: float, keepdims: bool) -> Any:
    if not _has_freedom(x, axis, correction):
        return NotImplemented
    if x.requires_grad:
        x = statistics.shifted(x, axis)  # or rounding gives equal values a large gradient
    return x.std(axis, correction=correction, keepdim=bool(keepdims))


def _logsumexp(x: Tensor, axis: Any, keepdims: bool) -> Any:
    if not x.is_floating_point() and not (has_our_default() and x.numel()):
        return NotImplemented
    return x.logsumexp(tuple(range(x.ndim or 1)) if axis is None else axis, keepdims)


def _norm(x: Tensor, axis: Any, keepdims: bool) -> Any:
    return torch.linalg.vector_norm(x, 2, axis, keepdims)


overrides(reductions.logsumexp)(_reduction(_logsumexp, REAL))
overrides(statistics.euclidean_norm)(_reduction(_norm, FLOATS))


def _has_axis(x: Any, axis: Any) -> bool:
    return isinstance(x, Tensor) and type(axis) is int and -x.ndim <= axis < x.ndim


@overrides(reductions.cumulative_sum)
def cumulative_sum(x: Any, axis: Any, dtype: Any, include_initial: bool) -> Any:
    if dtype is None and not include_initial and _has_axis(x, axis):
        return x.cumsum(axis)
    return NotImplemented


@overrides(reductions.cumulative_prod)
def cumulative_prod(x: Any, axis: Any, dtype: Any, include_initial: bool) -> Any:
    if dtype is None and not include_initial and _has_axis(x, axis):
        return x.cumprod(axis)
    return NotImplemented


@overrides(scans.cumulative_argextreme)
def cumulative_argextreme(x: Any, axis: int, largest: bool) -> Any:
    if isinstance(x, Tensor):
        return (x.detach().cummax(axis) if largest else x.detach().cummin(axis)).indices
    return NotImplemented


@overrides(reductions.diff)
def diff(x: Any, axis: Any, n: int, prepend: Any, append: Any) -> Any:
    if not _has_axis(x, axis) or _is_bool(x) or type(n) is not int or n < 1:
        return NotImplemented
    length = x.shape[axis]
    for edge in (prepend, append):
        if edge is not None:
            if not _has_axis(edge, axis) or edge.dtype is not x.dtype or not edge.numel():
                return NotImplemented
            length += edge.shape[axis]
    try:
        return x.diff(n, axis, prepend, append) if n == 1 or n < length else NotImplemented
    except REFUSALS:
        return NotImplemented


def _is_sortable(x: Any, axis: Any) -> bool:
    return _has_axis(x, axis) and not x.is_complex()


@overrides(sorting.argsort)
def argsort(x: Any, axis: Any, descending: bool, stable: bool) -> Any:
    if _is_sortable(x, axis):
        return x.argsort(stable=True, dim=axis, descending=bool(descending))
    return NotImplemented


@overrides(sorting.sort_with_indices)
def sort_with_indices(x: Any, axis: Any, descending: bool) -> Any:
    if _is_sortable(x, axis):
        return x.sort(stable=True, dim=axis, descending=bool(descending))
    return NotImplemented


@overrides(sorting.topk)
def topk(x: Any, k: Any, axis: Any, largest: bool) -> Any:
    if not _is_sortable(x, axis) or _is_bool(x) or type(k) is not int or not x.numel():
        return NotImplemented
    length = x.shape[axis]
    if length >= _SHORTEST_TO_SELECT and 0 < k < length // 2:
        return sorting.topk_by_selection(x, k, axis % x.ndim, bool(largest))
    if not 0 < k <= length:
        return NotImplemented
    order = x.argsort(stable=True, dim=axis, descending=bool(largest))
    indices = order.narrow_copy(axis, 0, k)
    return sorting.TopK(x.gather(axis, indices), indices)


def _is_searchable(line: Tensor) -> bool:
    """torch's search is led astray by NaN, which a sorted line has at its end if at all."""
    if line.dtype in FLOATS:
        return is_readable(line) and line.numel() > 0 and not math.isnan(line[-1].item())
    return line.dtype in INTEGERS


@overrides(sorting.searchsorted)
def searchsorted(x1: Any, x2: Any, side: str, sorter: Any) -> Any:
    if isinstance(x1, Tensor) and isinstance(x2, Tensor) and sorter is None and x1.ndim == 1:
        alike = x1.dtype is x2.dtype and x1.device == x2.device
        if alike and side in ("left", "right") and _is_searchable(x1):
            return torch.searchsorted(x1.contiguous(), x2.contiguous(), side=side)
    return NotImplemented


@overrides(sets.isin)
def isin(x1: Any, x2: Any, invert: Any) -> Any:
    if isinstance(x1, Tensor) and isinstance(x2, Tensor) and is_readable(x1):
        dtype = x1.dtype
        try:
            if dtype is x2.dtype and dtype in REAL:
                return torch.isin(x1, x2, invert=bool(invert))
        except REFUSALS:
            pass
    return NotImplemented


@overrides(sorting.bisect)
def bisect(lines: Any, values: Any, right: bool) -> Any:
    if isinstance(lines, Tensor) and not _is_bool(lines):
        return torch.searchsorted(lines.contiguous(), values.contiguous(), right=right)
    return NotImplemented


@overrides(sorting.extremes_with_indices)
def extremes_with_indices(x: Any, axis: int, largest: bool, keepdims: bool) -> Any:
    if _is_sortable(x, axis) and x.numel():
        return x.max(axis, keepdims) if largest else x.min(axis, keepdims)
    return NotImplemented
