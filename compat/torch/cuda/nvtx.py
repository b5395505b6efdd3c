"""Marks for NVIDIA's profiler. They are accepted, and reach no profiler."""

from compat.torch import _markers
from compat.torch._modules import complete

mark = range_push = range_pop = range_start = range_end = _markers.ignored
range = _markers.Block

__getattr__ = complete(__name__)
