"""The PyTorch adapter."""

from types import ModuleType
from typing import Any

import torch

from . import (
    amp,
    creation,
    devices,
    dtypes,
    elementwise,
    fft,
    function,
    grad,
    graph,
    indexing,
    linalg,
    nn,
    random,
    reductions,
    shapes,
)

__all__ = [
    "amp",
    "creation",
    "devices",
    "dtypes",
    "elementwise",
    "fft",
    "function",
    "grad",
    "graph",
    "indexing",
    "linalg",
    "nn",
    "random",
    "reductions",
    "shapes",
]

native: ModuleType = torch
TYPES: tuple[type[Any], ...] = (torch.Tensor,)
FLOATS = (torch.float32, torch.float64)
STRICT = True
BOOL = (torch.bool,)
INDEX = (torch.int64,)
