"""torch's modules, whose behaviour is the one that compat promises."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import torch

Native = Base = torch.nn.Module
TABLES = ("_parameters", "_buffers", "_modules", "_non_persistent_buffers_set")


def parameter(data: torch.Tensor, /) -> torch.Tensor:
    return torch.nn.Parameter(data.detach(), requires_grad=False)


def is_parameter(x: object, /) -> bool:
    return isinstance(x, torch.nn.Parameter)


def children_of(module: torch.nn.Module, /) -> dict[str, Any]:
    return module._modules


def transform(module: Any, function: Callable[[torch.Tensor], torch.Tensor], /) -> None:
    module._apply(function)


def load(module: torch.nn.Module, values: Mapping[str, Any], assign: bool, /) -> None:
    # With the layers' present versions, or each would take the values for those of an old torch.
    versioned = Native.state_dict(module, keep_vars=True)
    versioned.clear()
    versioned.update(values)
    Native.load_state_dict(module, versioned, strict=False, assign=assign)
