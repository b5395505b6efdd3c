"""`torch.optim.swa_utils`: the names of `compat.optim.swa_utils`."""

from compat.optim.swa_utils import *  # noqa: F403
from compat.torch._modules import complete

__getattr__ = complete(__name__)
