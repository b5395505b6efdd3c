"""`torch.utils.data`: the classes and functions of `compat.data`."""

from compat.data import *  # noqa: F403
from compat.torch._modules import complete

__getattr__ = complete(__name__)
