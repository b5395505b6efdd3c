"""Modules and layers, with torch's signatures, weight layouts and state-dict keys."""

from compat._models.activations import (
    ELU,
    GELU,
    AvgPool2d,
    Dropout,
    Flatten,
    Identity,
    LeakyReLU,
    LogSoftmax,
    MaxPool2d,
    ReLU,
    Sigmoid,
    SiLU,
    Softmax,
    Softplus,
    Tanh,
)
from compat._models.containers import ModuleDict, ModuleList, ParameterList, Sequential
from compat._models.functional_call import functional_call
from compat._models.layers import Conv1d, Conv2d, Embedding, Linear
from compat._models.module import Module
from compat._models.norms import BatchNorm1d, BatchNorm2d, GroupNorm, LayerNorm
from compat._models.parameter import Buffer, Parameter, is_module
from compat._registry import native_subclass as _native_subclass
from compat.nn import functional, init, utils

__all__ = [
    "ELU",
    "GELU",
    "AvgPool2d",
    "BatchNorm1d",
    "BatchNorm2d",
    "Buffer",
    "Conv1d",
    "Conv2d",
    "Dropout",
    "Embedding",
    "Flatten",
    "GroupNorm",
    "Identity",
    "LayerNorm",
    "LeakyReLU",
    "Linear",
    "LogSoftmax",
    "MaxPool2d",
    "Module",
    "ModuleDict",
    "ModuleList",
    "Parameter",
    "ParameterList",
    "ReLU",
    "Sequential",
    "SiLU",
    "Sigmoid",
    "Softmax",
    "Softplus",
    "Tanh",
    "functional",
    "functional_call",
    "init",
    "is_module",
    "utils",
]

_native_subclass.set_public_module(globals())
