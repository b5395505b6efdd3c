"""Labels for torch's profiler. To profile, use the framework's own."""

from compat.torch import _markers
from compat.torch._modules import complete

record_function = _markers.Block

__getattr__ = complete(__name__)
