"""`torch.nn`, whose classes are those of `compat.nn`."""

from typing import TYPE_CHECKING

from compat import nn as _nn
from compat.torch._modules import complete
from compat.torch.nn import functional as functional
from compat.torch.nn._inner import classes_of

if TYPE_CHECKING:
    from compat.nn import *  # type: ignore[no-redef]  # noqa: F403

globals().update(classes_of(_nn))
__getattr__ = complete(__name__)
