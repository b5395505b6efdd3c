"""Optimizers, with torch's signatures, `param_groups` and state dicts."""

from compat._optim.algorithms import (
    ASGD,
    LBFGS,
    SGD,
    Adadelta,
    Adafactor,
    Adagrad,
    Adam,
    Adamax,
    AdamW,
    Muon,
    NAdam,
    RAdam,
    RMSprop,
    Rprop,
)
from compat._optim.optimizer import Optimizer
from compat._registry import native_subclass as _native_subclass
from compat.optim import differentiable, lr_scheduler, swa_utils

__all__ = [
    "ASGD",
    "LBFGS",
    "SGD",
    "Adadelta",
    "Adafactor",
    "Adagrad",
    "Adam",
    "AdamW",
    "Adamax",
    "Muon",
    "NAdam",
    "Optimizer",
    "RAdam",
    "RMSprop",
    "Rprop",
    "differentiable",
    "lr_scheduler",
    "swa_utils",
]

_native_subclass.set_public_module(globals())
