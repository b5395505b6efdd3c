"""The markers of `torch.fx`. Tracing itself is out of scope."""

from compat.torch import _markers
from compat.torch._modules import complete

wrap = has_side_effect = _markers.unchanged

__getattr__ = complete(__name__)
