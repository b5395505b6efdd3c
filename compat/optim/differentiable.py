"""Optimizers as pure functions on trees, so that gradients flow through their steps."""

from compat._optim.differentiable import adam, sgd

__all__ = ["adam", "sgd"]
