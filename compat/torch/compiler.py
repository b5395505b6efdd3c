"""Hints to `torch.compile`, and questions about it. Code always runs eagerly here."""

from compat.torch import _markers
from compat.torch._modules import complete

compile = disable = _markers.optionally_with_options
allow_in_graph = assume_constant_result = nested_compile_region = _markers.unchanged
substitute_in_graph = _markers.with_options
is_compiling = is_dynamo_compiling = is_exporting = _markers.never
reset = cudagraph_mark_step_begin = _markers.ignored
set_stance = _markers.Block
config = _markers.Settings()

__getattr__ = complete(__name__)
