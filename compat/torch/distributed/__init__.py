"""`torch.distributed` over `compat.distributed`: one group, of all the ranks."""

from compat.torch._modules import complete
from compat.torch.distributed._collectives import *  # noqa: F403
from compat.torch.distributed._groups import *  # noqa: F403

__getattr__ = complete(__name__)
