"""The older spellings of `torch.amp`, for the CPU."""

from compat.torch import amp
from compat.torch._modules import complete

autocast, GradScaler = amp._for_device("cpu", "bfloat16", __name__)

__getattr__ = complete(__name__)
