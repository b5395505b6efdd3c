"""The loader's parts that torch calls private, and documents or libraries use all the same."""

from compat.torch._modules import complete
from compat.torch.utils.data._utils import collate as collate, worker as worker

__getattr__ = complete(__name__)
