"""Learning-rate schedules, with torch's signatures, values and state dicts."""

from compat._optim.composite_schedules import ChainedScheduler, SequentialLR
from compat._optim.cyclic_schedules import CosineAnnealingWarmRestarts, CyclicLR, OneCycleLR
from compat._optim.plateau import ReduceLROnPlateau
from compat._optim.scheduler import LRScheduler
from compat._optim.schedules import (
    ConstantLR,
    CosineAnnealingLR,
    ExponentialLR,
    LambdaLR,
    LinearLR,
    MultiplicativeLR,
    MultiStepLR,
    PolynomialLR,
    StepLR,
)
from compat._registry import native_subclass as _native_subclass

__all__ = [
    "ChainedScheduler",
    "ConstantLR",
    "CosineAnnealingLR",
    "CosineAnnealingWarmRestarts",
    "CyclicLR",
    "ExponentialLR",
    "LRScheduler",
    "LambdaLR",
    "LinearLR",
    "MultiStepLR",
    "MultiplicativeLR",
    "OneCycleLR",
    "PolynomialLR",
    "ReduceLROnPlateau",
    "SequentialLR",
    "StepLR",
]

_native_subclass.set_public_module(globals())
