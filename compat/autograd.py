"""Gradients of functions."""

from compat._grad.backprop import grad
from compat._transforms.gradients import value_and_grad

__all__ = ["grad", "value_and_grad"]
