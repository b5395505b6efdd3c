"""Tensors from one framework to another."""

from __future__ import annotations

from typing import TYPE_CHECKING

from compat._devices.placement import device_of, place_for
from compat._dtypes import name_of
from compat._ops.checks import as_shape
from compat._registry.dispatch import adapter_of
from compat._registry.loading import Backend, known_name, load
from compat._tree import Tree, map_tensors
from compat._typing import Tensor

if TYPE_CHECKING:
    from compat._contract import Adapter


def as_backend(backend: str | Backend) -> Backend:
    return backend if isinstance(backend, Backend) else load(known_name(backend))


def convert(tree: Tree, backend: str | Backend) -> Tree:
    """Return `tree` with its tensors in the framework `backend`, on the same devices.

    Contiguous tensors share their memory with the result, and others are copied. A converted
    tensor has no graph and takes no gradient: `bridge` carries gradients across. A tensor that
    is in `backend` already is returned as it is.
    """
    target = as_backend(backend)._adapter
    return map_tensors(lambda x: converted(target, x), tree)


def converted(target: Adapter, x: Tensor) -> Tensor:
    if isinstance(x, target.TYPES):
        return x
    source = adapter_of(x)
    shape, dtype = as_shape(tuple(x.shape)), target.dtypes.BY_NAME[name_of(source, x)]
    place = place_for(target, device_of(x))  # refuses a device that the target lacks
    if 0 in shape:
        return target.creation.empty(shape, dtype, place)
    return target.creation.from_dlpack(source.creation.to_dlpack(source.creation.dense(x)))
