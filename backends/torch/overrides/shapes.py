"""Rearranging on torch. A kernel that refuses leaves it to the definition to say why."""

from __future__ import annotations

import math
from typing import Any

import torch
from torch import Tensor

from compat._ops import shapes, slicing
from compat._ops.checks import MAX_AXES, REFUSALS

from . import overrides

_SEQUENCES = (tuple, list)
# torch's `__getattr__` slows each lookup of a name in it.
_cat, _permute, _reshape, _stack = torch.cat, torch.permute, torch.reshape, torch.stack
_FEW_COPIES = 8  # along one axis, which `cat` makes in one kernel and `tile` through many views


@overrides(shapes.reshape)
def reshape(x: Any, shape: Any, copy: Any) -> Any:
    if copy is None:
        sizes = shape if type(shape) is tuple or isinstance(shape, _SEQUENCES) else (shape,)
        try:
            if len(sizes) <= MAX_AXES and 0 not in sizes:
                return _reshape(x, sizes)
        except REFUSALS:
            pass
    return NotImplemented


@overrides(shapes.permute_dims)
def permute_dims(x: Any, axes: Any) -> Any:
    try:
        return _permute(x, axes)
    except REFUSALS:
        return NotImplemented


@overrides(shapes.matrix_transpose)
def matrix_transpose(x: Any) -> Any:
    return x.mT if isinstance(x, Tensor) and x.ndim >= 2 else NotImplemented


@overrides(shapes.moveaxis)
def moveaxis(x: Any, source: Any, destination: Any) -> Any:
    try:
        if isinstance(x, Tensor) and x.ndim:  # torch takes axis 0 of no axes
            return torch.movedim(x, source, destination)
    except REFUSALS:
        pass
    return NotImplemented


@overrides(shapes.expand_dims)
def expand_dims(x: Any, axis: Any) -> Any:
    try:
        if isinstance(x, Tensor) and x.ndim < MAX_AXES:
            return x.unsqueeze(axis)
    except REFUSALS:
        pass
    return NotImplemented


@overrides(shapes.squeeze)
def squeeze(x: Any, axis: Any) -> Any:
    try:
        if isinstance(x, Tensor):
            shape = x.shape
            if isinstance(axis, int):
                return x.squeeze(axis) if shape[axis] == 1 else NotImplemented
            if type(axis) is tuple and axis:
                squeezed = x.squeeze(axis)  # which passes over an axis of another size
                return squeezed if squeezed.ndim + len(axis) == len(shape) else NotImplemented
    except REFUSALS:
        pass
    return NotImplemented


@overrides(shapes.broadcast_to)
def broadcast_to(x: Any, shape: Any) -> Any:
    try:
        if len(shape) <= MAX_AXES and -1 not in shape:  # to torch, a -1 keeps that size
            return torch.broadcast_to(x, shape)
    except REFUSALS:
        pass
    return NotImplemented


@overrides(shapes.meshgrid)
def meshgrid(arrays: Any, indexing: Any) -> Any:
    try:
        if len(arrays) <= MAX_AXES and all([x.ndim == 1 for x in arrays]) and indexing:
            return torch.meshgrid(arrays, indexing=indexing)
    except REFUSALS:
        pass
    return NotImplemented


@overrides(shapes.flip)
def flip(x: Any, axis: Any) -> Any:
    try:
        if isinstance(x, Tensor) and x.ndim:
            return torch.flip(x, (axis,) if isinstance(axis, int) else axis)
    except REFUSALS:
        pass
    return NotImplemented


@overrides(shapes.roll)
def roll(x: Any, shift: Any, axis: Any) -> Any:
    try:
        if isinstance(x, Tensor) and isinstance(axis, int) and x.shape[axis]:
            return torch.roll(x, shift, axis)
    except REFUSALS:
        pass
    return NotImplemented


@overrides(shapes.tile)
def tile(x: Any, counts: Any) -> Any:
    try:
        if isinstance(x, Tensor) and 0 < len(counts) <= MAX_AXES and min(counts) > 0:
            copies = math.prod(counts)
            if copies <= _FEW_COPIES and copies in counts and len(counts) == x.ndim:  # noqa: SIM102
                if type(copies) is int and x.is_contiguous():
                    return torch.cat([x] * copies, counts.index(copies))
            return torch.tile(x, counts)
    except REFUSALS:
        pass
    return NotImplemented


@overrides(shapes.tril)
def tril(x: Any, k: Any) -> Any:
    try:
        return torch.tril(x, k) if abs(k) < 2**31 else NotImplemented
    except REFUSALS:
        return NotImplemented


@overrides(shapes.triu)
def triu(x: Any, k: Any) -> Any:
    try:
        return torch.triu(x, k) if abs(k) < 2**31 else NotImplemented
    except REFUSALS:
        return NotImplemented


@overrides(slicing.diagonal)
def diagonal(x: Any, offset: Any, axis1: Any, axis2: Any) -> Any:
    try:
        return torch.diagonal(x, offset, axis1, axis2) if abs(offset) < 2**31 else NotImplemented
    except REFUSALS:
        return NotImplemented


@overrides(shapes.narrow)
def narrow(x: Any, axis: int, start: int, length: int) -> Any:
    return x.narrow(axis, start, length) if isinstance(x, Tensor) else NotImplemented


@overrides(shapes.select)
def select(x: Any, axis: int, position: int) -> Any:
    return x.select(axis, position) if isinstance(x, Tensor) else NotImplemented


@overrides(shapes.strided_slice)
def strided_slice(x: Any, axis: int, start: int, count: int, step: int) -> Any:
    if isinstance(x, Tensor):
        return x[(*[slice(None)] * axis, slice(start, start + count * step, step))]
    return NotImplemented


@overrides(shapes.unfold)
def unfold(x: Any, axis: int, size: int, step: int) -> Any:
    if isinstance(x, Tensor) and x.ndim < MAX_AXES:
        return x.unfold(axis, size, step)
    return NotImplemented


@overrides(shapes.concat)
def concat(arrays: Any, axis: Any) -> Any:
    try:
        return NotImplemented if axis is None else _cat(arrays, axis)
    except REFUSALS:
        return NotImplemented


@overrides(shapes.stack)
def stack(arrays: Any, axis: Any) -> Any:
    try:
        stacked = _stack(arrays, axis)
    except REFUSALS:
        return NotImplemented
    return stacked if stacked.ndim <= MAX_AXES else NotImplemented


@overrides(shapes.unstack)
def unstack(x: Any, axis: Any) -> Any:
    try:
        return torch.unbind(x, axis)
    except REFUSALS:
        return NotImplemented


@overrides(shapes.split)
def split(x: Any, size: Any, sections: Any, axis: Any) -> Any:
    try:
        if sections is None and size and isinstance(x, Tensor):
            if isinstance(size, int):
                return x.split(size, axis)  # type: ignore[no-untyped-call]
            return x.split_with_sizes(size, axis)
        if size is None and type(sections) is int and sections > 0 and isinstance(x, Tensor):
            length = x.shape[axis]
            if not length % sections:
                return x.split_with_sizes([length // sections] * sections, axis)
    except REFUSALS:
        pass
    return NotImplemented
