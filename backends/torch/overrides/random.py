"""torch's own draws, where no generator is passed."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from compat._ops.random import draws, samplers, seeding, state
from compat._ops.random.streams import TorchStream

from ..dtypes import BY_NAME
from . import overrides


def _is_ours(x: object, generator: object) -> bool:
    return generator is None and isinstance(x, Tensor)


@overrides(seeding.torch_stream)
def torch_stream(adapter: Any) -> Any:
    return None if adapter.native is torch else NotImplemented  # its own generator is that stream


@overrides(state.torch_state)
def torch_state() -> Any:
    return torch.get_rng_state()


@overrides(state.set_torch_state)
def set_torch_state(saved: bytes) -> None:
    TorchStream.from_bytes(saved)  # for its checks
    torch.set_rng_state(torch.frombuffer(bytearray(saved), dtype=torch.uint8))


@overrides(draws.uniform)
def uniform(like: Any, low: float, high: float, generator: Any, dtype: str | None) -> Any:
    if not _is_ours(like, generator):
        return NotImplemented
    return torch.empty_like(like, dtype=BY_NAME[dtype] if dtype else None).uniform_(low, high)


@overrides(draws.normal)
def normal(like: Any, mean: float, std: float, generator: Any) -> Any:
    if not _is_ours(like, generator):
        return NotImplemented
    x = torch.empty_like(like)
    if x.is_contiguous() and not like.is_contiguous():
        # torch fills a tensor with gaps by another method, so keep gaps.
        return like.new_empty((*like.shape, 2))[..., 0].normal_(mean, std).contiguous()
    return x.normal_(mean, std)


@overrides(draws.bernoulli)
def bernoulli(like: Any, p: Any, generator: Any) -> Any:
    return torch.empty_like(like).bernoulli_(p) if _is_ours(like, generator) else NotImplemented


overrides(samplers.bernoulli_each)(bernoulli)


@overrides(draws.integers)
def integers(like: Any, low: int, high: int, generator: Any) -> Any:
    if not _is_ours(like, generator):
        return NotImplemented
    x = torch.empty_like(like, dtype=torch.int64)
    return x.random_(low, high if high < 2**63 else None).to(like.dtype)


@overrides(samplers.exponential)
def exponential(like: Any, rate: float, generator: Any) -> Any:
    return (
        torch.empty_like(like).exponential_(rate) if _is_ours(like, generator) else NotImplemented
    )


@overrides(samplers.cauchy)
def cauchy(like: Any, median: float, scale: float, generator: Any) -> Any:
    if not _is_ours(like, generator):
        return NotImplemented
    return torch.empty_like(like).cauchy_(median, scale)


@overrides(samplers.geometric)
def geometric(like: Any, p: float, generator: Any) -> Any:
    return torch.empty_like(like).geometric_(p) if _is_ours(like, generator) else NotImplemented


@overrides(samplers.log_normal)
def log_normal(like: Any, mean: float, std: float, generator: Any) -> Any:
    if not _is_ours(like, generator):
        return NotImplemented
    return torch.empty_like(like).log_normal_(mean, std)


@overrides(samplers.poisson)
def poisson(rate: Any, generator: Any) -> Any:
    return torch.poisson(rate.detach()) if _is_ours(rate, generator) else NotImplemented


@overrides(samplers.binomial)
def binomial(count: Any, p: Any, generator: Any) -> Any:
    if _is_ours(count, generator) and count.dtype.itemsize > 2:
        return torch.binomial(count.detach(), p.detach())
    return NotImplemented


@overrides(samplers.gamma)
def gamma(shape: Any, generator: Any) -> Any:
    if _is_ours(shape, generator) and shape.dtype.itemsize > 2:
        return torch._standard_gamma(shape.detach())
    return NotImplemented


@overrides(samplers.draw_categories)
def draw_categories(weights: Any, count: int, replacement: bool, generator: Any) -> Any:
    if not _is_ours(weights, generator):
        return NotImplemented
    return torch.multinomial(weights, count, replacement)


@overrides(samplers.natural_int32)
def natural_int32(like: Any, generator: Any) -> Any:
    return torch.empty_like(like).random_() if _is_ours(like, generator) else NotImplemented
