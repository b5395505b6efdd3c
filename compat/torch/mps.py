"""`torch.mps`: Apple's GPU, which Paddle does not have."""

from compat.torch import _streams
from compat.torch._device_module import DeviceModule
from compat.torch._modules import complete


class Event(_streams.Event):
    """A mark in the GPU's one queue."""

    _type = "mps"


_mps = DeviceModule("mps", _streams.Stream)
globals().update(_mps.members(__name__))
current_allocated_memory = _mps.memory_allocated
driver_allocated_memory = _mps.memory_reserved


def recommended_max_memory() -> int:
    """Return the bytes that the GPU should use at most."""
    return _mps.mem_get_info()[1]


__getattr__ = complete(__name__)
