"""Has an `except` clause catch the framework's errors where it would catch torch's."""

from __future__ import annotations

import sys
from typing import Any

from compat.torch._functions import devices


def caught(classes: Any) -> Any:
    """Return what `except classes` is to match the error in flight against."""
    error = sys.exc_info()[1]
    # Code asks for `len(x)` to tell a number from a sequence.
    if type(error) is AssertionError and str(error).startswith("len() of a 0-D tensor"):
        return AssertionError if issubclass(TypeError, classes) else classes
    return devices.caught(classes)
