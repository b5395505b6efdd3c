"""The older spellings of `torch.amp`, for CUDA."""

from functools import partial

from compat.torch import amp
from compat.torch._modules import complete

autocast, GradScaler = amp._for_device("cuda", "float16", __name__)
custom_fwd = partial(amp.custom_fwd, device_type="cuda")
custom_bwd = partial(amp.custom_bwd, device_type="cuda")


def amp_definitely_not_available() -> bool:
    """Return whether there is no GPU."""
    return not amp.device_count("cuda")


__getattr__ = complete(__name__)
