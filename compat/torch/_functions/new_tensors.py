"""The `new_*` methods: tensors with the dtype and device of another."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from compat import _dtypes
from compat._devices.placement import device_of
from compat._grad.flags import set_requires_grad
from compat._ops import creation
from compat._ops.checks import as_shape
from compat._ops.promotion import constant
from compat._registry.dispatch import adapter_of
from compat._typing import DeviceLike, DType, Tensor
from compat.torch._functions.creation import empty_strided, number_from, require_strided, tensor
from compat.torch._sizes import sizes_from
from compat.torch._table import method
from compat.torch._tensor_class import from_sizes_or_data


@method()
def new_full(
    self: Tensor,
    size: Sequence[int],
    fill_value: Any,
    *,
    dtype: DType = None,
    device: DeviceLike = None,
    requires_grad: bool = False,
    layout: Any = None,
    pin_memory: bool = False,
) -> Tensor:
    """As `full`, by default with the dtype and device of this tensor."""
    require_strided(layout)
    value = number_from(fill_value)
    if device is not None:
        dtype = self.dtype if dtype is None else dtype
        return creation.full(size, value, dtype=dtype, device=device, requires_grad=requires_grad)
    name = "" if dtype is None else _dtypes.name_in(adapter_of(self), dtype)
    x = constant(self, value, as_shape(size), name)
    return set_requires_grad(x) if requires_grad else x


@method("new_empty")
def new_zeros(self: Tensor, *sizes: Any, size: Any = None, **options: Any) -> Tensor:
    """As `zeros`, by default with the dtype and device of this tensor."""
    return new_full(self, sizes_from(sizes, size), 0, **options)


@method()
def new_ones(self: Tensor, *sizes: Any, size: Any = None, **options: Any) -> Tensor:
    """As `ones`, by default with the dtype and device of this tensor."""
    return new_full(self, sizes_from(sizes, size), 1, **options)


def _beside(x: Tensor, options: dict[str, Any]) -> dict[str, Any]:
    given = {key: value for key, value in options.items() if value is not None}
    return {"dtype": x.dtype, "device": device_of(x), **given}


@method()
def new_empty_strided(self: Tensor, size: Any, stride: Any, **options: Any) -> Tensor:
    """As `empty_strided`, by default with the dtype and device of this tensor."""
    return empty_strided(size, stride, **_beside(self, options))


@method()
def new_tensor(self: Tensor, data: Any, *, layout: Any = None, **options: Any) -> Tensor:
    """As `tensor`, by default with the dtype and device of this tensor."""
    require_strided(layout)
    return tensor(data, **_beside(self, options))


@method()
def new(self: Tensor, *args: Any, device: DeviceLike = None) -> Tensor:
    """Return a tensor of the same dtype and device: from data, or unset from separate sizes."""
    return from_sizes_or_data(args, self.dtype, device_of(self) if device is None else device)
