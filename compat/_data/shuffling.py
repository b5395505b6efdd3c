"""The random choices of samplers and loaders, as Python integers.

They are drawn on the host whatever the default device, and use up a stream just as torch's do, so
that everything drawn afterwards is torch's too.
"""

from __future__ import annotations

from compat._devices.spec import CPU
from compat._ops.creation import empty
from compat._ops.random import AnyGenerator, integers, portable_generator, randint, randperm
from compat._registry.selection import active_adapter


def chosen_generator(generator: AnyGenerator | None) -> AnyGenerator | None:
    return generator or portable_generator(active_adapter())


def permutation(count: int, generator: AnyGenerator | None) -> list[int]:
    order: list[int] = randperm(count, device=CPU, generator=chosen_generator(generator)).tolist()
    return order


def choices(limit: int, count: int, generator: AnyGenerator | None) -> list[int]:
    drawn = randint(0, limit, (count,), device=CPU, generator=chosen_generator(generator))
    return list(drawn.tolist())


def draw_seed(generator: AnyGenerator | None) -> int:
    """Return the 63 random bits that torch's `random_` would give an int64."""
    like = empty((), dtype="int64", device=CPU)
    return int(integers(like, 0, 2**63, chosen_generator(generator)))
