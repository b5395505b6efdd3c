"""Signal processing, as in `torch.signal`."""

from compat.torch._modules import complete
from compat.torch.signal import windows as windows

__getattr__ = complete(__name__)
