"""torch's own generators."""

from __future__ import annotations

import torch

from compat._typing import Shape


def rand(shape: Shape, dtype: torch.dtype, place: torch.device, /) -> torch.Tensor:
    return torch.rand(shape, dtype=dtype, device=place)


def randn(shape: Shape, dtype: torch.dtype, place: torch.device, /) -> torch.Tensor:
    return torch.randn(shape, dtype=dtype, device=place)


def randint(low: int, high: int, shape: Shape, place: torch.device, /) -> torch.Tensor:
    return torch.randint(low, high, shape, device=place)


def randperm(count: int, place: torch.device, /) -> torch.Tensor:
    return torch.randperm(count, device=place)


def seed(seed: int, /) -> None:
    torch.manual_seed(seed)


def initial_seed() -> int | None:
    return None if torch.compiler.is_compiling() else torch.initial_seed()


def host_state() -> object:
    return torch.get_rng_state().numpy().tobytes()


def set_host_state(state: bytes, /) -> None:
    torch.set_rng_state(torch.frombuffer(bytearray(state), dtype=torch.uint8))
