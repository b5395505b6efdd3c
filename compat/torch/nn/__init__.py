"""`torch.nn`."""

from compat.torch._modules import complete
from compat.torch.nn import functional as functional

__getattr__ = complete(__name__)
