"""`torch.xpu`: Intel's GPUs on torch, and Kunlunxin's accelerators on Paddle."""

from compat.torch import _streams
from compat.torch._device_module import DeviceModule
from compat.torch._modules import complete


class Stream(_streams.Stream):
    """A queue of work on an XPU. `sycl_queue` is its raw handle: on Paddle, an `XPUStream`."""

    _type = "xpu"
    sycl_queue = _streams.Stream.handle


class Event(_streams.Event):
    """A mark in an XPU's stream."""

    _type = "xpu"


globals().update(DeviceModule("xpu", Stream).members(__name__))

__getattr__ = complete(__name__)
