"""Random numbers. The last seeding, or the generator passed, decides where they come from."""

from compat._ops.random.creation import rand, randint, randn, randperm
from compat._ops.random.draws import bernoulli, integers, is_native, normal, uniform
from compat._ops.random.generators import AnyGenerator, Generator, TorchGenerator, numpy_generator
from compat._ops.random.seeding import manual_seed, portable_generator
from compat._ops.random.state import get_rng_state, restore_state, saved_state, set_rng_state

__all__ = [
    "AnyGenerator",
    "Generator",
    "TorchGenerator",
    "bernoulli",
    "get_rng_state",
    "integers",
    "is_native",
    "manual_seed",
    "normal",
    "numpy_generator",
    "portable_generator",
    "rand",
    "randint",
    "randn",
    "randperm",
    "restore_state",
    "saved_state",
    "set_rng_state",
    "uniform",
]
