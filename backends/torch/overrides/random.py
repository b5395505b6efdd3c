"""torch's own draws, where no generator is passed."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from compat._ops.random import draws, seeding

from . import overrides


@overrides(seeding.torch_stream)
def torch_stream(adapter: Any) -> Any:
    return None if adapter.native is torch else NotImplemented  # its own generator is that stream


@overrides(draws.uniform)
def uniform(like: Any, low: float, high: float, generator: Any) -> Any:
    if generator is None and isinstance(like, Tensor):
        return torch.empty_like(like).uniform_(low, high)
    return NotImplemented


@overrides(draws.normal)
def normal(like: Any, mean: float, std: float, generator: Any) -> Any:
    if generator is None and isinstance(like, Tensor):
        return torch.empty_like(like).normal_(mean, std)
    return NotImplemented


@overrides(draws.bernoulli)
def bernoulli(like: Any, p: float, generator: Any) -> Any:
    if generator is None and isinstance(like, Tensor):
        return torch.empty_like(like).bernoulli_(p)
    return NotImplemented
