"""The named tuples that functions with several results return."""

from typing import Any

from compat.torch._modules import complete
from compat.torch._table import RETURN_TYPES

_rest = complete(__name__)


def __getattr__(name: str) -> Any:
    return RETURN_TYPES.get(name) or _rest(name)
