"""The markers of `torch.onnx`. Exporting is out of scope."""

from compat.torch import _markers
from compat.torch._modules import complete

is_in_onnx_export = _markers.never
register_custom_op_symbolic = unregister_custom_op_symbolic = _markers.ignored

__getattr__ = complete(__name__)
