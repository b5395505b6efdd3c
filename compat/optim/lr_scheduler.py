"""Learning-rate schedules, with torch's signatures, values and state dicts."""

from compat._models import twins as _twins
from compat._optim.schedules import CosineAnnealingLR, LambdaLR, LRScheduler, StepLR

__all__ = ["CosineAnnealingLR", "LRScheduler", "LambdaLR", "StepLR"]

_twins.publish(globals())
