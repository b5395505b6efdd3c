"""`torch.utils._foreach_utils`, by which optimizers sort tensors for the `_foreach_` functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

from compat._typing import Tensor
from compat.torch._modules import complete
from compat.torch._table import ATTRIBUTES

TensorListList: TypeAlias = list[list[Tensor | None]]
Indices: TypeAlias = list[int]


def _get_foreach_kernels_supported_devices() -> list[str]:
    return ["cuda", "xpu"]


def _device_has_foreach_support(device: Any) -> bool:
    return device.type in (*_get_foreach_kernels_supported_devices(), "cpu")


def _has_foreach_support(tensors: Sequence[Tensor], device: Any) -> bool:
    return _device_has_foreach_support(device)


def _group_tensors_by_device_and_dtype(
    tensorlistlist: TensorListList, with_indices: bool = False
) -> dict[tuple[Any, Any], tuple[TensorListList, Indices]]:
    """Split parallel lists by the device and dtype of the first. An empty list stays empty."""
    if not tensorlistlist or not tensorlistlist[0]:
        raise RuntimeError("the first list of tensors must not be empty")
    first = tensorlistlist[0]
    if any(len(tensors) not in (0, len(first)) for tensors in tensorlistlist):
        raise RuntimeError("each list of tensors must be empty, or as long as the first")
    positions: dict[tuple[Any, Any], Indices] = {}
    for index, x in enumerate(first):
        if x is None:
            raise RuntimeError("the first list must hold only tensors, and no None")
        positions.setdefault((ATTRIBUTES["device"].get(x), x.dtype), []).append(index)
    return {
        key: (
            [[tensors[i] for i in indices] if tensors else [] for tensors in tensorlistlist],
            indices if with_indices else [],
        )
        for key, indices in positions.items()
    }


__getattr__ = complete(__name__)
