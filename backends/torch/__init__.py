"""The PyTorch adapter."""

from types import ModuleType
from typing import Any

import torch

from . import (
    aliasing,
    amp,
    creation,
    devices,
    distributed,
    dtypes,
    elementwise,
    fft,
    function,
    grad,
    graph,
    indexing,
    layouts,
    linalg,
    modules,
    nn,
    optim,
    random,
    reductions,
    shapes,
)

__all__ = [
    "DEVICE_CHECKS",
    "FLOATS",
    "TYPES",
    "aliasing",
    "amp",
    "creation",
    "devices",
    "distributed",
    "dtypes",
    "elementwise",
    "fft",
    "function",
    "grad",
    "graph",
    "indexing",
    "layouts",
    "linalg",
    "modules",
    "native",
    "nn",
    "optim",
    "random",
    "reductions",
    "shapes",
]

native: ModuleType = torch
TYPES: tuple[type[Any], ...] = (torch.Tensor,)
FLOATS = (torch.float32, torch.float64)
DEVICE_CHECKS = ()
