"""torch's first `vmap`, which libraries still import."""

from compat.torch._modules import complete
from compat.torch._table import FUNCTIONS

vmap = _vmap = FUNCTIONS["vmap"]

__getattr__ = complete(__name__)
