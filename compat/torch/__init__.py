"""torch's API, with torch's signatures and meanings, on any backend. torch need not be installed.

`compat.adopt` gives this package to code that says `import torch`. It can be imported directly too.
"""

from math import e as e, inf as inf, nan as nan, pi as pi
from typing import Any

from compat import _dtypes
from compat.torch import _modules, _types

# The rest comes after this call, since submodules may import any of torch's paths.
_rest = _modules.complete(__name__)


def __getattr__(name: str) -> Any:
    dtype_name = _types.DTYPE_ALIASES.get(name, name)
    if dtype_name in _dtypes.CATEGORY:
        return _dtypes.native_dtype(dtype_name)
    return _table.FUNCTIONS.get(name) or _rest(name)


from compat.torch import _table  # noqa: E402
from compat.torch._tensor_class import Tensor as Tensor, typed_tensors as _typed_tensors  # noqa: E402
from compat.torch._types import (  # noqa: E402
    Size as Size,
    device as device,
    dtype as dtype,
    layout as layout,
    memory_format as memory_format,
)

newaxis = None
globals().update(**layout.__members__, **memory_format.__members__)
globals().update(_typed_tensors(__name__, "cpu"))

from compat.torch import _functions as _functions  # noqa: E402

globals().update(_table.FUNCTIONS)
