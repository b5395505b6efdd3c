"""Which Paddle this is."""

from __future__ import annotations

import paddle

from compat._errors import UnsupportedError
from compat._registry.loading import release

# A build from source calls itself 0.0.0, and is taken to be the newest.
VERSION = (99, 0) if release(paddle.__version__) == (0, 0) else release(paddle.__version__)


def too_old(feature: str, version: str) -> UnsupportedError:
    return UnsupportedError(
        f"{feature} needs Paddle {version} or later, and this is {paddle.__version__}. "
        "Upgrade Paddle."
    )
