"""Seeding, and which stream a draw comes from.

Without a generator, draws come from the device's own, with two exceptions. After `manual_seed`,
initial weights and shuffles come from one `Generator`. After `seed_as_torch`, all draws on the CPU
come from one `TorchStream`. Either lasts until the framework gets another seed, by any route.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from compat._ops.random.generators import AnyGenerator, Generator, checked_seed, stream_of
from compat._ops.random.streams import TorchStream
from compat._registry import loading
from compat._registry.overrides import overridable

if TYPE_CHECKING:
    from compat._contract import Adapter
    from compat._ops.random.streams import Stream

# The frameworks start from a seed of 53 random bits or more, and users choose small ones.
_CHOSEN_SEEDS = range(2**32)


@dataclass
class _Seeding:
    seed: int | None = None
    """What a framework that loads later is given."""
    portable: Generator | None = None
    torch_stream: TorchStream | None = None


last = _Seeding()
_native_seeds: dict[Adapter, int | None] = {}
"""Each framework's own seed when `last` was set."""


def native_seed(adapter: Adapter) -> int | None:
    """Return the last seed of the framework's CPU generator, or `None` while it is tracing."""
    try:
        return adapter.random.initial_seed()
    except NotImplementedError:  # a third party's adapter may lack it
        return 0


def is_current(adapter: Adapter) -> bool:
    """Whether `last` holds. It does not while tracing, which would freeze a draw on the host."""
    seed = native_seed(adapter)
    return seed is not None and seed == _native_seeds.get(adapter)


def install(adapter: Adapter, portable: Generator | None, stream: TorchStream | None) -> None:
    """Put these sources in force, and leave the framework's generators as they are."""
    last.portable, last.torch_stream = portable, stream
    _native_seeds[adapter] = native_seed(adapter)


def manual_seed(seed: int) -> None:
    """Seed every device of every imported framework, and of one that compat loads later.

    Initial weights and shuffles are then the same on both frameworks. Other draws repeat each
    framework's own numbers: for the same ones on both, use a `Generator`.
    """
    seed = checked_seed(seed)
    _seed_all(seed, Generator(seed ^ 0x5EED), None)  # unrelated to what Generator(seed) draws


def seed_as_torch(seed: int) -> None:
    """Seed every device, and make draws on the CPU those of torch for this unsigned seed."""
    _seed_all(seed, None, TorchStream(seed))


def _seed_all(seed: int, portable: Generator | None, stream: TorchStream | None) -> None:
    backends = loading.imported_backends()
    last.seed, last.portable, last.torch_stream = seed, portable, stream
    for backend in backends:
        _seed_backend(backend, seed)


def _seed_backend(backend: loading.Backend, seed: int) -> None:
    if backend._has("random", "seed"):
        backend._adapter.random.seed(seed)
    _native_seeds[backend._adapter] = native_seed(backend._adapter)


def _seed_new_backend(backend: loading.Backend) -> None:
    """Pass the last seed on, unless the user has given the framework a later one."""
    if last.seed is None:
        return
    own = backend._adapter.random.initial_seed() if backend._has("random", "initial_seed") else None
    if own is None or own not in _CHOSEN_SEEDS:
        _seed_backend(backend, last.seed)


loading.on_load.append(_seed_new_backend)


def portable_generator(adapter: Adapter) -> Generator | None:
    """Return the source of initial weights and shuffles, if `manual_seed` was the last seeding."""
    return last.portable if last.portable is not None and is_current(adapter) else None


@overridable
def torch_stream(adapter: Adapter) -> TorchStream | None:
    """Return the stream that stands in for the framework's CPU generator, if one does."""
    return last.torch_stream if last.torch_stream is not None and is_current(adapter) else None


def host_stream(adapter: Adapter, generator: AnyGenerator | None, on_cpu: bool) -> Stream | None:
    """Return the stream to draw from, or `None` for the device's own generator."""
    stream = None if generator is None else stream_of(generator)
    return stream or (torch_stream(adapter) if on_cpu else None)
