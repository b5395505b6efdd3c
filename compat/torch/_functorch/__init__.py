"""The private home of `torch.func`. Only `deprecated` is filled in."""

from compat.torch._functorch import deprecated as deprecated
from compat.torch._modules import complete

__getattr__ = complete(__name__)
