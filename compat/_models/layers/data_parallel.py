"""torch's wrapper for several devices in one process."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from compat._devices.placement import device_of, to_device
from compat._errors import warn_once
from compat._models.module import Module


class DataParallel(Module):
    """Calls `module`, on one device. For several, use `compat.distributed.data_parallel`.

    It is there for torch's scripts and checkpoints, whose keys begin with `module.`.
    """

    def __init__(
        self,
        module: Any,
        device_ids: Sequence[Any] | None = None,
        output_device: Any = None,
        dim: int = 0,
    ) -> None:
        super().__init__()
        if device_ids is not None and len(device_ids) > 1:
            warn_once("DataParallel runs on one device. Use compat.distributed.data_parallel.")
        self.module, self.dim = module, dim
        self.device_ids, self.output_device = list(device_ids or ()), output_device

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        first = next(self.module.parameters(), None)
        if first is not None:
            inputs, kwargs = to_device((inputs, kwargs), device_of(first))
        return self.module(*inputs, **kwargs)
