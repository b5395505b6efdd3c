"""The two kinds of generator that users pass. Both draw on the host, for any device."""

from __future__ import annotations

from collections.abc import Mapping
from operator import index
from os import urandom
from typing import TYPE_CHECKING, Any, TypeAlias

from compat._devices.spec import CPU, Device
from compat._dtypes import name_of
from compat._ops.conversion import from_array_in, to_numpy
from compat._ops.random.streams import NumpyStream, TorchStream
from compat._registry.dispatch import adapter_of
from compat._registry.selection import active_adapter
from compat._typing import DeviceLike, Tensor

if TYPE_CHECKING:
    import numpy as np
    from typing_extensions import Self

    from compat._ops.random.streams import Stream

_TORCH_DEFAULT_SEED = 67280421310721


def checked_seed(seed: int) -> int:
    if not 0 <= index(seed) < 2**63:
        raise ValueError(f"a seed is an integer from 0 to 2**63 - 1, not {seed}")
    return index(seed)


def torch_seed(seed: int) -> int:
    """Return `seed` as torch keeps it: unsigned, in 64 bits."""
    if not -(2**63) <= int(seed) < 2**64:
        raise ValueError(f"a seed is an integer from -2**63 to 2**64 - 1, not {seed}")
    return int(seed) % 2**64


def fresh_seed() -> int:
    return int.from_bytes(urandom(8), "little")


class Generator:
    """Draws on the host, so that a seed gives the same numbers on every framework and device.

    >>> import compat
    >>> compat.randperm(4, generator=compat.Generator(0)).tolist()
    [2, 0, 1, 3]
    """

    __module__ = "compat"  # pickles must not depend on private file names

    def __init__(self, seed: int | None = None) -> None:
        from numpy.random import default_rng

        self._rng: np.random.Generator = default_rng(None if seed is None else checked_seed(seed))

    def get_state(self) -> dict[str, Any]:
        """Return the generator's position, as plain values that `compat.save` stores."""
        return dict(self._rng.bit_generator.state)

    def set_state(self, state: Mapping[str, Any]) -> None:
        """Go back to what `get_state` returned, under any framework."""
        try:
            self._rng.bit_generator.state = dict(state)
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError("this is not a state that Generator.get_state returned") from error


class TorchGenerator:
    """Gives the numbers of torch's CPU generator for the same seed, on every framework.

    >>> import compat.torch as torch
    >>> torch.randperm(4, generator=torch.Generator().manual_seed(0)).tolist()
    [0, 1, 3, 2]
    """

    __module__, __qualname__ = "compat.torch", "Generator"

    def __init__(self, device: DeviceLike = "cpu") -> None:
        self.device = CPU if device is None else Device(device)
        self._stream: TorchStream | None = TorchStream(_TORCH_DEFAULT_SEED)

    def manual_seed(self, seed: int) -> Self:
        """Start again from `seed`, and return the generator."""
        self._stream = TorchStream(torch_seed(seed))
        return self

    def seed(self) -> int:
        """Start again from an unpredictable seed, and return that seed."""
        return self.manual_seed(fresh_seed()).initial_seed()

    def initial_seed(self) -> int:
        """Return the last seed."""
        return TorchStream.from_bytes(state_bytes(self.get_state())).seed

    def get_state(self) -> Tensor:
        """Return the position as a uint8 tensor, which real torch's generators accept too."""
        assert self._stream
        return state_tensor(self._stream)

    def set_state(self, new_state: Tensor) -> Self:
        """Go back to what `get_state` returned, here or in real torch."""
        self._stream = TorchStream.from_bytes(state_bytes(new_state))
        return self

    def clone_state(self) -> TorchGenerator:
        """Return another generator at the same position."""
        return TorchGenerator(self.device).set_state(self.get_state())

    def __reduce__(self) -> tuple[Any, ...]:
        return TorchGenerator, (str(self.device),), state_bytes(self.get_state())

    def __setstate__(self, state: bytes) -> None:
        self._stream = TorchStream.from_bytes(state)


AnyGenerator: TypeAlias = Generator | TorchGenerator


def state_tensor(stream: TorchStream) -> Tensor:
    import numpy as np

    return from_array_in(active_adapter(), np.frombuffer(stream.to_bytes(), "uint8"))


def state_bytes(state: Tensor) -> bytes:
    name = name_of(adapter_of(state), state)
    if name != "uint8":
        raise TypeError(f"a generator's state is a uint8 tensor, not {name}")
    return to_numpy(state).tobytes()


def stream_of(generator: AnyGenerator) -> Stream | None:
    """Return the stream of `generator`, or `None` if it stands for the default one."""
    if isinstance(generator, Generator):
        return NumpyStream(generator._rng)
    if isinstance(generator, TorchGenerator):
        return generator._stream
    raise TypeError(
        "generator must be a compat.Generator or a compat.torch.Generator, not a framework's own"
    )


def numpy_generator(generator: AnyGenerator | None) -> np.random.Generator | None:
    """Return the NumPy generator inside a `compat.Generator`, or `None` for any other source."""
    return generator._rng if isinstance(generator, Generator) else None
