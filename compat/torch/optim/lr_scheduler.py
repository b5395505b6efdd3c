"""`torch.optim.lr_scheduler`: the classes of `compat.optim.lr_scheduler`."""

import warnings

from compat._optim.scheduler import LRScheduler, for_each_group
from compat.optim.lr_scheduler import *  # noqa: F403
from compat.torch._modules import complete

_LRScheduler = LRScheduler
_format_param = for_each_group


def _warn_get_lr_called_within_step(lr_scheduler: LRScheduler) -> None:
    if not lr_scheduler._get_lr_called_within_step:
        warnings.warn("get_lr computes a step. The present rates are get_last_lr().", stacklevel=3)


__getattr__ = complete(__name__)
