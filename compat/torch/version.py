"""The version of torch whose API this is, and what the framework underneath was built with."""

from typing import Any

from compat._registry.selection import get_backend
from compat.torch import _names
from compat.torch._modules import complete

__version__ = _names.VERSION
debug = False
git_version = "unknown"
hip = rocm = xpu = None

_rest = complete(__name__)


def __getattr__(name: str) -> Any:
    if name != "cuda":
        return _rest(name)
    built_with = get_backend().native.version.cuda  # torch has a string, and Paddle a function
    version = built_with() if callable(built_with) else built_with
    return None if version in ("False", None) else version
