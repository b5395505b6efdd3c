"""torch's spellings for XPUs: Intel GPUs on torch, Kunlunxin devices on Paddle.

Without such a device the `is_` calls are false, counts and statistics are 0, `empty_cache` does
nothing, and the rest raise `DeviceError`.
"""

from compat._devices import streams as _streams
from compat._memory.namespace import DeviceNamespace as _DeviceNamespace


class Stream(_streams.Stream):
    """A `compat.Stream` on an XPU."""

    _type = "xpu"


class Event(_streams.Event):
    """A `compat.Event` on an XPU."""

    _type = "xpu"


_xpu = _DeviceNamespace("xpu", Stream)

is_available = _xpu.is_available
device_count = _xpu.device_count
current_device = _xpu.current_device
set_device = _xpu.set_device
device = _xpu.device
get_device_name = _xpu.get_device_name
get_device_properties = _xpu.get_device_properties
get_device_capability = _xpu.get_device_capability
synchronize = _xpu.synchronize
current_stream = _xpu.current_stream
stream = _xpu.stream
is_current_stream_capturing = _xpu.is_current_stream_capturing
empty_cache = _xpu.empty_cache
memory_allocated = _xpu.memory_allocated
memory_reserved = _xpu.memory_reserved
max_memory_allocated = _xpu.max_memory_allocated
max_memory_reserved = _xpu.max_memory_reserved
memory_stats = _xpu.memory_stats
memory_summary = _xpu.memory_summary
reset_peak_memory_stats = _xpu.reset_peak_memory_stats
mem_get_info = _xpu.mem_get_info
