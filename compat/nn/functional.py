"""Layers and losses as functions, with torch's signatures, weight layouts and meanings."""

from compat._ops import nn as _nn
from compat._ops.nn import *  # noqa: F403
from compat._ops.nn.strict import l1_loss as l1_loss, mse_loss as mse_loss

__all__ = _nn.__all__
