"""`torch.utils.hooks`."""

from compat._models.hooks import RemovableHandle as RemovableHandle
from compat.torch import _modules

__getattr__ = _modules.complete(__name__)
