"""`torch.nn.parameter`."""

from compat._models.parameter import is_lazy as is_lazy
from compat.torch._modules import complete

__getattr__ = complete(__name__)
