"""torch's modules, whose behaviour is the one that compat promises."""

from __future__ import annotations

from functools import cache
from types import ModuleType
from typing import Any

import torch

Native = Base = torch.nn.Module
Parameter = torch.nn.Parameter
BEHIND = ()
TABLES = ("_parameters", "_buffers", "_modules", "_non_persistent_buffers_set")


@cache
def counterpart(name: str, /) -> Any:
    for file in vars(torch.nn.modules).values():
        found = getattr(file, name, None) if isinstance(file, ModuleType) else None
        home = getattr(found, "__module__", "")
        if home.startswith("torch.nn.modules.") and not home.endswith("._functions"):
            return found
    return None


def parameter(data: torch.Tensor, /) -> torch.Tensor:
    return Parameter(data.detach(), requires_grad=False)


def parameter_of_class(cls: type[Any], data: torch.Tensor, /) -> torch.Tensor:
    return torch.Tensor._make_subclass(cls, data.detach(), False)  # type: ignore[no-any-return]


def is_parameter(x: object, /) -> bool:
    return isinstance(x, Parameter)


def replace_data(x: torch.Tensor, data: torch.Tensor, gradient: torch.Tensor | None, /) -> None:
    x.data = data
    x.grad = gradient


def share_memory(x: torch.Tensor, /) -> torch.Tensor:
    return x.share_memory_()  # type: ignore[no-untyped-call,no-any-return,unused-ignore]


def children_of(module: torch.nn.Module, /) -> dict[str, Any]:
    return module._modules


def train(module: torch.nn.Module, mode: bool, /) -> None:
    module.train(mode)
