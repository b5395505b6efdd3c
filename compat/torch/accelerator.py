"""`torch.accelerator`: the accelerator of this machine, whatever its kind."""

from compat._devices.accelerators import AcceleratorDevice, best_device
from compat._errors import DeviceError
from compat._typing import DeviceLike
from compat.torch import _streams, _types
from compat.torch._device_module import DeviceModule
from compat.torch._modules import complete


class _Present(DeviceModule):
    def __init__(self) -> None:
        self._stream_class = _streams.Stream

    @property
    def _kind(self) -> str:  # type: ignore[override]
        return best_device().type

    def _accelerator(self, device: DeviceLike = None) -> AcceleratorDevice:
        if self._kind == "cpu":
            raise DeviceError(
                "there is no accelerator. Ask torch.accelerator.is_available() first."
            )
        return super()._accelerator(device)

    def device_count(self) -> int:
        return 0 if self._kind == "cpu" else super().device_count()


_present = _Present()
globals().update(_present.members(__name__))
current_device_index = current_device_idx = _present.current_device
set_device_index = set_device_idx = _present.set_device
device_index = _present.device
get_memory_info = _present.mem_get_info
del globals()["get_device_capability"]  # here torch's lists dtypes, and is no version


def current_accelerator(check_available: bool = False) -> _types.device | None:
    """Return the kind of accelerator that is present, or `None`."""
    return _types.device(_present._kind) if _present.is_available() else None


__getattr__ = complete(__name__)
