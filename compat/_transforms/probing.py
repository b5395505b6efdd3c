"""Fixed random directions, along which derivatives are compared."""

from __future__ import annotations

from typing import Any

from compat._devices.placement import device_of, to_device
from compat._dtypes import FLOAT
from compat._ops.datatypes import astype
from compat._ops.promotion import category_of
from compat._registry.dispatch import adapter_of
from compat._typing import Tensor


def noise_like(x: Tensor, seed: int) -> Tensor:
    """Return numbers of either sign and of a size near 1, the same on every framework."""
    from numpy.random import default_rng

    shape = (2, *x.shape)
    parts = default_rng(seed).uniform(0.5, 1.5, shape)
    parts *= default_rng(seed + 1).choice((-1, 1), shape)
    values = parts[0] if category_of(x) == FLOAT else parts[0] + 1j * parts[1]
    return tensor_like(x, values)


def tensor_like(x: Tensor, values: Any) -> Tensor:
    """Return a copy of an array in the framework and dtype of `x`, on its device."""
    from numpy import array

    on_host = astype(adapter_of(x).creation.from_numpy(array(values)), x.dtype, copy=False)
    return to_device(on_host, device_of(x))
