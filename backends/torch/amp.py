"""torch's mixed precision."""

from __future__ import annotations

import warnings
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

import torch

from compat._errors import UnsupportedError

if TYPE_CHECKING:
    from compat._contract.devices import Scaler


def autocast_on(device_type: str, dtype: str, enabled: bool) -> AbstractContextManager[object]:
    # Where it cannot narrow, torch warns, asserts or raises, depending on the device.
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", UserWarning)
            return torch.autocast(device_type, getattr(torch, dtype), enabled)
    except (AssertionError, RuntimeError, UserWarning) as error:
        raise UnsupportedError(str(error)) from error


def host_autocast(dtype: str, enabled: bool, /) -> AbstractContextManager[object]:
    return autocast_on("cpu", dtype, enabled)


def autocast_dtype(device_type: str, /) -> str | None:
    if not (
        torch.amp.is_autocast_available(device_type) and torch.is_autocast_enabled(device_type)
    ):
        return None
    return str(torch.get_autocast_dtype(device_type)).removeprefix("torch.")


class _ScalerWithoutFloat64(torch.amp.GradScaler):
    """torch inverts the scale in float64, which here happens on the host. `step` waits anyway."""

    def unscale_(self, optimizer: torch.optim.Optimizer) -> None:
        scale = self._scale
        try:
            self._scale = None if scale is None else scale.cpu()
            super().unscale_(optimizer)
        finally:
            self._scale = scale


def scaler(device_type: str, has_float64: bool, /) -> Scaler:
    return (torch.amp.GradScaler if has_float64 else _ScalerWithoutFloat64)(device_type)
