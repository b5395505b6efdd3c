"""torch's commonest spellings that clash with nothing in the standard, with torch's signatures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from compat._devices.spec import CPU, Device, named
from compat._errors import DeviceError
from compat._grad.flags import detach
from compat._ops.checks import as_axis, known
from compat._ops.conversion import asarray
from compat._ops.indexing import take, take_along_axis
from compat._ops.promotion import ORDERED, promoted
from compat._ops.selection import clip
from compat._ops.shapes import concat, expand_dims, narrow, permute_dims, reshape
from compat._registry.dispatch import adapter_of, is_tensor, require_same_framework, require_tensor
from compat._registry.overrides import overridable
from compat._typing import DeviceLike, DType, Tensor, TensorLike


def tensor(
    data: Any, *, dtype: DType = None, device: DeviceLike = None, requires_grad: bool = False
) -> Tensor:
    """Return a copy of `data` as a tensor with no graph."""
    copy = asarray(detach(data) if is_tensor(data) else data, dtype=dtype, device=device, copy=True)
    return asarray(detach(copy), requires_grad=requires_grad)


def from_numpy(ndarray: Any) -> Tensor:
    """Return a CPU tensor that shares a writable, C-ordered array, and a copy of any other."""
    if not hasattr(ndarray, "__array_interface__"):
        raise TypeError(f"from_numpy takes a NumPy array, not {type(ndarray).__name__}")
    return asarray(ndarray, device=CPU)


def cat(tensors: Sequence[TensorLike], dim: int = 0) -> Tensor:
    """Join tensors along the axis `dim`."""
    return concat(tensors, axis=dim)


@overridable
def gather(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """Return values along `dim` in the shape of `index`, which is not broadcast."""
    require_same_framework(adapter_of(input), [index])
    own, picked = tuple(input.shape), tuple(index.shape)
    position = as_axis(dim, len(own))
    for axis, (size, count) in enumerate(zip(own, picked)):
        if axis != position and count != size:
            if known(count) > known(size):
                raise ValueError(f"an index of shape {picked} is larger than its input, {own}")
            input = narrow(input, axis, 0, count)
    return take_along_axis(input, index, axis=position)


def index_select(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """Return the slices along `dim` at the 1-d `index`."""
    require_tensor(index)
    if index.ndim > 1:
        raise ValueError(f"index_select takes a 1-d index, not {tuple(index.shape)}. Use take.")
    return take(input, index if index.ndim else reshape(index, (1,)), axis=dim)


def permute(input: TensorLike, dims: Sequence[int]) -> Tensor:
    """Return `input` with its axes in the order `dims`."""
    return permute_dims(input, dims)


def unsqueeze(input: TensorLike, dim: int) -> Tensor:
    """Return `input` with a new axis of size 1 at `dim`."""
    return expand_dims(input, dim)


@overridable
def clamp(input: Tensor, min: Any = None, max: Any = None) -> Tensor:
    """Return `input` limited to [min, max]. Unlike in `clip`, the bounds can promote the dtype."""
    if min is None and max is None:
        raise ValueError("clamp needs min or max")
    adapter = adapter_of(input)
    if input.dtype not in adapter.FLOATS or is_tensor(min) or is_tensor(max):
        bounds = [bound for bound in (min, max) if bound is not None]
        input = promoted("clamp", ORDERED, input, *bounds)[1][0]
    return clip(input, min, max)


def device(type: DeviceLike, index: int | None = None) -> Device:
    """Return a `Device`, from a name or from a type and an index."""
    parsed = Device(type)
    if index is not None and parsed.index is not None:
        raise DeviceError(f"{parsed} has an index already. Give it only once.")
    return parsed if index is None else named(parsed.type, index)
