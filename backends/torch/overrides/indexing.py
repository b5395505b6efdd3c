"""Indexing on torch. A kernel that refuses leaves it to the definition to say why, or to wrap."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, int64
from torch.compiler import is_compiling

from compat._ops import indexing, padding, scatter, torch_spellings
from compat._ops.checks import REFUSALS

from . import overrides


def _are_tried(x: Any, indices: Any) -> bool:
    """torch refuses a negative index, but only the CPU, outside a compiler, raises cleanly."""
    return (
        isinstance(x, Tensor)
        and isinstance(indices, Tensor)
        and indices.dtype is int64
        and x.is_cpu
        and not is_compiling()
    )


@overrides(indexing.take)
def take(x: Any, indices: Any, axis: Any) -> Any:
    # Of an empty tensor torch checks no index, and it takes axis 0 of no axes.
    if _are_tried(x, indices) and indices.ndim == 1 and (x.numel() > 1 or x.shape == (1,)):
        try:
            return x.index_select(0 if axis is None and x.ndim == 1 else axis, indices)
        except REFUSALS:
            pass
    return NotImplemented


def _lines_up(x: Any, indices: Any, axis: int) -> bool:
    own, picked = x.shape, indices.shape
    if own == picked:
        return bool(own)  # torch takes axis 0 of no axes
    own, picked = [*own], [*picked]
    own[axis] = picked[axis]
    return own == picked


@overrides(indexing.take_along_axis)
def take_along_axis(x: Any, indices: Any, axis: Any) -> Any:
    try:
        if _are_tried(x, indices) and _lines_up(x, indices, axis):
            return x.gather(axis, indices)
    except REFUSALS:
        pass
    return NotImplemented


@overrides(torch_spellings.gather)
def gather(x: Any, axis: Any, indices: Any) -> Any:
    try:
        if _are_tried(x, indices) and x.ndim and indices.ndim and indices.numel():
            return x.gather(axis, indices)
    except REFUSALS:
        pass
    return NotImplemented


@overrides(indexing.put_along_axis)
def put_along_axis(x: Any, indices: Any, values: Any, axis: Any) -> Any:
    try:
        if (
            _are_tried(x, indices)
            and isinstance(values, Tensor)
            and values.shape == indices.shape
            and indices.numel()
            and _lines_up(x, indices, axis)
            and not (values.requires_grad and indices.shape[axis] > 1)  # a write may lose
        ):
            return x.scatter(axis, indices, values)
    except REFUSALS:
        pass
    return NotImplemented


@overrides(indexing.index_add)
def index_add(x: Any, indices: Any, values: Any, axis: Any) -> Any:
    try:
        if _are_tried(x, indices) and indices.ndim == 1 and x.ndim and x.numel():
            return x.index_add(axis, indices, values)
    except REFUSALS:
        pass
    return NotImplemented


@overrides(indexing.scattered)
def scattered(x: Any, values: Any, indices: Any, axis: int) -> Any:
    return x.scatter(axis, indices, values) if isinstance(x, Tensor) else NotImplemented


@overrides(scatter.scatter_add)
def scatter_add(x: Any, indices: Any, values: Any, axis: int) -> Any:
    if isinstance(x, Tensor) and indices.numel():
        return x.scatter_add(axis, indices, values)
    return NotImplemented


@overrides(indexing.nonzero)
def nonzero(x: Any) -> Any:
    return torch.nonzero(x, as_tuple=True) if isinstance(x, Tensor) and x.ndim else NotImplemented


@overrides(indexing.repeat)
def repeat(x: Any, repeats: Any, axis: Any) -> Any:
    try:
        if isinstance(x, Tensor) and x.ndim and (type(repeats) is int or _are_tried(x, repeats)):
            return torch.repeat_interleave(x, repeats, axis)
    except REFUSALS:
        pass
    return NotImplemented


@overrides(padding.bordered)
def bordered(x: Any, pairs: Any, value: Any) -> Any:
    try:
        if isinstance(x, Tensor) and x.numel():
            widths = [width for pair in reversed(pairs) for width in pair]
            return torch.constant_pad_nd(x, widths, value)
    except REFUSALS:
        pass
    return NotImplemented
