"""`torch.utils`."""

from compat.torch._modules import complete

__getattr__ = complete(__name__)
