"""torch's API, with torch's signatures and meanings, on any backend. torch need not be installed.

`compat.adopt` gives this package to code that says `import torch`. It can be imported directly too.
"""

from math import e as e, inf as inf, nan as nan, pi as pi
from typing import Any

from compat import _dtypes
from compat.torch import _functions as _functions, _modules, _table, _tensor_class, _types
from compat.torch._tensor_class import Tensor as Tensor
from compat.torch._types import (
    Size as Size,
    device as device,
    dtype as dtype,
    layout as layout,
    memory_format as memory_format,
)
from compat.torch.torch_version import __version__ as __version__

newaxis = None
_rest = _modules.complete(__name__)


def __getattr__(name: str) -> Any:
    dtype_name = _types.DTYPE_ALIASES.get(name, name)
    return _dtypes.native_dtype(dtype_name) if dtype_name in _dtypes.CATEGORY else _rest(name)


globals().update(
    **_table.FUNCTIONS,
    **layout.__members__,
    **memory_format.__members__,
    **_tensor_class.typed_tensors(__name__, "cpu"),
)
_modules.make_picklable(__name__)
