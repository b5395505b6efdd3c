"""Which Paddle this is."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import paddle

from compat._errors import UnsupportedError
from compat._registry.loading import release

# A build from source calls itself 0.0.0, and is taken to be the newest.
VERSION = (99, 0) if release(paddle.__version__) == (0, 0) else release(paddle.__version__)

IS_CURRENT = VERSION >= (3, 3)  # a constant, since the tracer cannot compare tuples


def too_old(feature: str, version: str) -> UnsupportedError:
    return UnsupportedError(
        f"{feature} needs Paddle {version} or later, and this is {paddle.__version__}. "
        "Upgrade Paddle."
    )


def newer(name: str) -> Callable[..., Any]:
    """Return a function that Paddle gained in 3.0, or one that says so."""

    def missing(*args: object) -> None:
        raise too_old(name, "3.0")

    return getattr(paddle, name, missing)
