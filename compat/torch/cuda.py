"""torch's functions for one kind of accelerator."""

from compat.cuda import *  # noqa: F403
from compat.torch._modules import complete

__getattr__ = complete(__name__)
