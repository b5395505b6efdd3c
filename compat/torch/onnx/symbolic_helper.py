"""The decorators of functions that only an ONNX export would call."""

from compat.torch import _markers
from compat.torch._modules import complete

parse_args = quantized_args = _markers.with_options

__getattr__ = complete(__name__)
