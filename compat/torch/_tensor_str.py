"""The private parts of printing that libraries use to show numbers as torch does."""

from compat._grad.flags import detach
from compat._ops.conversion import to_numpy
from compat._typing import Tensor
from compat.torch._functions import printing
from compat.torch._modules import complete

PRINT_OPTS, set_printoptions = printing._options, printing.set_printoptions


class _Formatter:
    def __init__(self, tensor: Tensor) -> None:
        self.format = printing._Column(to_numpy(detach(tensor)))

    def width(self) -> int:
        return self.format.width


__getattr__ = complete(__name__)
