"""Optimizers, with torch's signatures, `param_groups` and state dicts."""

from compat._optim.algorithms import LBFGS, SGD, Adam, AdamW, RMSprop
from compat._optim.optimizer import Optimizer
from compat._registry import native_subclass as _native_subclass
from compat.optim import differentiable, lr_scheduler

__all__ = [
    "LBFGS",
    "SGD",
    "Adam",
    "AdamW",
    "Optimizer",
    "RMSprop",
    "differentiable",
    "lr_scheduler",
]

_native_subclass.set_public_module(globals())
