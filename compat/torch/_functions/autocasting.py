"""Mixed precision: `torch.autocast`, `torch.GradScaler`, and the queries of their state."""

from __future__ import annotations

import threading
from contextlib import ContextDecorator, ExitStack
from typing import Any

from compat._devices import amp
from compat._devices.accelerators import device_count
from compat._dtypes import dtype_name, native_dtype
from compat._errors import warn_once
from compat._registry.selection import active_adapter
from compat._typing import DType
from compat.torch._table import FUNCTIONS, export

_NARROWING = ("cpu", "cuda", "xpu", "mps", "hpu", "ipu", "xla", "mtia", "maia")


class _Settings(threading.local):
    """Whether autocast is on is the framework's to say. The rest is kept here."""

    def __init__(self) -> None:
        self.dtypes = {"cpu": "bfloat16", "xla": "bfloat16", "hpu": "bfloat16"}
        self.cache_enabled = True
        self.blocks: list[tuple[ExitStack, dict[str, str], bool]] = []


_settings = _Settings()


def is_autocast_available(device_type: str) -> bool:
    """Return whether `autocast` takes this kind of device, present or not."""
    return device_type in _NARROWING or device_count(device_type) > 0


class autocast(ContextDecorator):
    """Run matrix products and convolutions in a 16-bit dtype, inside a block or a function.

    Where the device is absent or cannot narrow, as on Paddle's CPU, this warns once, and the
    code runs in full precision with `is_autocast_enabled` false.

    >>> import compat.torch as torch
    >>> with torch.autocast("cuda", enabled=False):
    ...     torch.is_autocast_enabled("cuda")
    False
    """

    __module__ = "compat.torch"

    def __init__(
        self,
        device_type: str,
        dtype: DType = None,
        enabled: bool = True,
        cache_enabled: bool | None = None,
    ) -> None:
        if not isinstance(device_type, str):
            raise ValueError(f"device_type is a string such as x.device.type, not {device_type!r}")
        self.device = device_type.partition(":")[0]
        if not is_autocast_available(self.device):
            raise RuntimeError(
                f"autocast takes one of {', '.join(_NARROWING)}, not {device_type!r}"
            )
        self._dtype = dtype_name(get_autocast_dtype(self.device) if dtype is None else dtype)
        self._enabled, self._cache_enabled = bool(enabled), cache_enabled
        if enabled and not device_count(self.device):
            warn_once(f"{self.device} is not available, so autocast is disabled")
        elif enabled and self._dtype not in amp.HALVES:
            warn_once(f"{self._dtype} is no 16-bit dtype, so autocast is disabled")

    @property
    def fast_dtype(self) -> DType:
        return native_dtype(self._dtype)

    def __enter__(self) -> autocast:
        exits, narrows = ExitStack(), self._enabled and self._dtype in amp.HALVES
        if device_count(self.device) if narrows else is_autocast_enabled(self.device):
            exits.enter_context(
                amp.autocast(self.device, self._dtype if narrows else None, narrows)
            )
        _settings.blocks.append((exits, _settings.dtypes, _settings.cache_enabled))
        _settings.dtypes = {**_settings.dtypes, self.device: self._dtype}
        if self._cache_enabled is not None:
            _settings.cache_enabled = self._cache_enabled
        return self

    def __exit__(self, *error: object) -> None:
        exits, _settings.dtypes, _settings.cache_enabled = _settings.blocks.pop()
        exits.close()


class GradScaler(amp.GradScaler):
    """Scales the loss so that float16 gradients do not underflow. Off if the device is absent."""

    __module__ = "compat.torch"

    def __init__(
        self,
        device: str = "cuda",
        init_scale: float = 2.0**16,
        growth_factor: float = 2.0,
        backoff_factor: float = 0.5,
        growth_interval: int = 2000,
        enabled: bool = True,
    ) -> None:
        if enabled and not device_count(device):
            warn_once(f"{device} is not available, so GradScaler is disabled")
            enabled = False
        factors = (growth_factor, backoff_factor, growth_interval)
        super().__init__(device, init_scale, *factors, enabled)
        self._initial = dict(zip(_FACTORS, factors, strict=True))

    def step(self, optimizer: Any, *args: Any, **kwargs: Any) -> Any:
        if self._scaler is None:
            return optimizer.step(*args, **kwargs)
        if args or kwargs:
            raise RuntimeError("an enabled GradScaler takes no closure. Call it before step().")
        return super().step(optimizer)


def _add_factor(name: str) -> None:
    def get(self: GradScaler) -> Any:
        return (self.state_dict() or self._initial)[name]

    def put(self: GradScaler, value: Any) -> None:
        self._initial[name] = value
        self.load_state_dict({**self.state_dict(), name: value})

    setattr(GradScaler, f"get_{name}", get)
    setattr(GradScaler, f"set_{name}", put)


_FACTORS = ("growth_factor", "backoff_factor", "growth_interval")
for _factor in _FACTORS:
    _add_factor(_factor)
FUNCTIONS.update(autocast=autocast, GradScaler=GradScaler)


@export()
def is_autocast_enabled(device_type: str = "cuda") -> bool:
    """Return whether this thread narrows products on that kind of device."""
    return active_adapter().amp.autocast_dtype(device_type) is not None


@export()
def get_autocast_dtype(device_type: str) -> DType:
    """Return the dtype that autocast narrows to on that kind of device, or would."""
    in_force = active_adapter().amp.autocast_dtype(device_type)
    return native_dtype(in_force or _settings.dtypes.get(device_type, "float16"))


@export()
def set_autocast_dtype(device_type: str, dtype: DType) -> None:
    """Set the dtype of later `autocast` blocks that name none."""
    _settings.dtypes[device_type] = dtype_name(dtype)


@export()
def is_autocast_cache_enabled() -> bool:
    """Return the `cache_enabled` in force. It is a hint, which changes no result."""
    return _settings.cache_enabled


@export()
def set_autocast_cache_enabled(enabled: bool) -> None:
    _settings.cache_enabled = enabled


export(name="is_autocast_cpu_enabled")(lambda: is_autocast_enabled("cpu"))
export(name="get_autocast_cpu_dtype")(lambda: get_autocast_dtype("cpu"))
export(name="get_autocast_gpu_dtype")(lambda: get_autocast_dtype("cuda"))
export(name="set_autocast_cpu_dtype")(lambda dtype: set_autocast_dtype("cpu", dtype))
export(name="set_autocast_gpu_dtype")(lambda dtype: set_autocast_dtype("cuda", dtype))
