"""The switches of `torch.compile`'s code generator."""

from compat.torch import _markers
from compat.torch._modules import complete

config = _markers.Settings()

__getattr__ = complete(__name__)
