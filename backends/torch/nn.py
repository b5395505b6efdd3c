"""torch's layer primitives."""

from __future__ import annotations

import torch
from torch.nn import functional

dropout = functional.dropout
conv2d = torch.conv2d
