"""The private hints to `torch.compile` that libraries use."""

from compat.torch import _markers
from compat.torch._modules import complete

disable = _markers.optionally_with_options
allow_in_graph = disallow_in_graph = assume_constant_result = _markers.unchanged
optimize = _markers.with_options
is_compiling = _markers.never
reset = graph_break = mark_dynamic = maybe_mark_dynamic = _markers.ignored
mark_static = mark_static_address = _markers.ignored
config = _markers.Settings()

__getattr__ = complete(__name__)
