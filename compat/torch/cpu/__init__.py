"""`torch.cpu`: an accelerator's functions for the CPU, so that code can treat both alike."""

from compat._typing import DeviceLike
from compat.torch import _markers, _streams
from compat.torch._modules import complete

stream = StreamContext = _streams.StreamContext
set_device = synchronize = _markers.ignored


class Stream(_streams.Stream):
    """The CPU's one queue."""

    _type = "cpu"

    def __init__(self, priority: int = -1) -> None:
        super().__init__(None, priority)


class Event(_streams.Event):
    """A mark in the CPU's queue."""

    _type = "cpu"


def is_available() -> bool:
    """There is always a CPU."""
    return True


is_initialized = is_available


def device_count() -> int:
    """All cores count as one device."""
    return 1


def current_device() -> str:
    """Return the name of that device."""
    return "cpu"


def current_stream(device: DeviceLike = None) -> Stream:
    """Return its queue."""
    return Stream()


__getattr__ = complete(__name__)
