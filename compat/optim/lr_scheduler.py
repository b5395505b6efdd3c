"""Learning-rate schedules, with torch's signatures, values and state dicts."""

from compat._optim.schedules import CosineAnnealingLR, LambdaLR, LRScheduler, StepLR
from compat._registry import native_subclass as _native_subclass

__all__ = ["CosineAnnealingLR", "LRScheduler", "LambdaLR", "StepLR"]

_native_subclass.set_public_module(globals())
