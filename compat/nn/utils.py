"""Helpers for training."""

from compat._models.clipping import clip_grad_norm_

__all__ = ["clip_grad_norm_"]
