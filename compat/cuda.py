"""torch's spellings for NVIDIA devices, and AMD devices in a ROCm build.

Without such a device the `is_` calls are false, counts and statistics are 0, `empty_cache` does
nothing, and the rest raise `DeviceError`.
"""

from compat._devices import streams as _streams
from compat._memory.namespace import DeviceNamespace as _DeviceNamespace


class Stream(_streams.Stream):
    """A `compat.Stream` on a CUDA device."""

    _type = "cuda"


class Event(_streams.Event):
    """A `compat.Event` on a CUDA device."""

    _type = "cuda"


_cuda = _DeviceNamespace("cuda", Stream)

is_available = _cuda.is_available
device_count = _cuda.device_count
current_device = _cuda.current_device
set_device = _cuda.set_device
device = _cuda.device
get_device_name = _cuda.get_device_name
get_device_properties = _cuda.get_device_properties
get_device_capability = _cuda.get_device_capability
synchronize = _cuda.synchronize
current_stream = _cuda.current_stream
stream = _cuda.stream
is_current_stream_capturing = _cuda.is_current_stream_capturing
empty_cache = _cuda.empty_cache
memory_allocated = _cuda.memory_allocated
memory_reserved = _cuda.memory_reserved
max_memory_allocated = _cuda.max_memory_allocated
max_memory_reserved = _cuda.max_memory_reserved
memory_stats = _cuda.memory_stats
memory_summary = _cuda.memory_summary
reset_peak_memory_stats = _cuda.reset_peak_memory_stats
mem_get_info = _cuda.mem_get_info
