"""Seeds, generators and their states."""

from __future__ import annotations

from typing import Any

from compat._devices.spec import CPU
from compat._ops.random import seeding, state
from compat._ops.random.generators import TorchGenerator, state_bytes, torch_seed
from compat._registry.selection import active_adapter
from compat._typing import Tensor
from compat.torch._table import FUNCTIONS, export


class _DefaultGenerator(TorchGenerator):
    """Stands for what a draw uses when it is given no generator."""

    def __init__(self) -> None:
        self.device, self._stream = CPU, None

    def manual_seed(self, seed: int) -> _DefaultGenerator:
        seeding.seed_as_torch(torch_seed(seed))
        return self

    def initial_seed(self) -> int:
        adapter = active_adapter()
        stream = seeding.torch_stream(adapter)
        return stream.seed if stream else seeding.native_seed(adapter) or 0

    def get_state(self) -> Tensor:
        return state.torch_state()

    def set_state(self, new_state: Tensor) -> _DefaultGenerator:
        state.set_torch_state(state_bytes(new_state))
        return self


default_generator = _DefaultGenerator()
_OBJECTS: dict[str, Any] = {"Generator": TorchGenerator, "default_generator": default_generator}
FUNCTIONS.update(_OBJECTS)


@export()
def manual_seed(seed: int) -> TorchGenerator:
    """Seed every device. Draws on the CPU are then those of real torch for this seed.

    >>> import compat.torch as torch
    >>> _ = torch.manual_seed(0)
    >>> torch.randint(10, (4,)).tolist()
    [4, 9, 3, 0]
    """
    return default_generator.manual_seed(seed)


@export()
def seed() -> int:
    """Seed every device unpredictably, and return the seed."""
    return default_generator.seed()


@export()
def initial_seed() -> int:
    return default_generator.initial_seed()


@export()
def get_rng_state() -> Tensor:
    """Return the position of the CPU's draws, as a uint8 tensor that real torch accepts too."""
    return default_generator.get_state()


@export()
def set_rng_state(new_state: Tensor) -> None:
    default_generator.set_state(new_state)


@export()
def thread_safe_generator() -> None:
    """A loader's workers are processes, so none needs a generator of its own."""
