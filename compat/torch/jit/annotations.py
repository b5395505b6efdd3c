"""The types that TorchScript code imports from torch."""

import typing

from compat.torch._modules import complete

globals().update(
    {name: getattr(typing, name) for name in ("Any", "Dict", "List", "Optional", "Tuple", "Union")}
)

__getattr__ = complete(__name__)
