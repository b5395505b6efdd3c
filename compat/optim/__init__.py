"""Optimizers, with torch's signatures, `param_groups` and state dicts."""

from compat._models import twins as _twins
from compat._optim.algorithms import LBFGS, SGD, Adam, AdamW, RMSprop
from compat._optim.optimizer import Optimizer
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

_twins.publish(globals())
