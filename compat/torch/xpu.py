"""torch's functions for one kind of accelerator."""

from compat.torch._modules import complete
from compat.xpu import *  # noqa: F403

__getattr__ = complete(__name__)
