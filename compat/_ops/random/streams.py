"""Sequences of random numbers on the host, as flat NumPy arrays of float32, float64 or int64."""

from __future__ import annotations

import math
import struct
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Array: TypeAlias = NDArray[Any]
    Stream: TypeAlias = "NumpyStream | TorchStream"

# torch's state: the seed, the words left, whether it is seeded, the position, the words, the spare
# normal value and whether there is one. The padding holds fields that it does not read.
_STATE = struct.Struct("=QiiQ624Q8xd8xi12x")
_WORDS = 624
_BLOCK = 16  # torch turns this many uniform values into normal ones at a time
_CHUNK = 2**16  # elements that stay in the cache between NumPy's passes


def drawn_as(dtype: str) -> Any:
    """Return the dtype in which values of a real floating dtype are drawn."""
    return "float64" if dtype == "float64" else "float32"


class NumpyStream:
    """The numbers of a NumPy generator."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def uniform(self, count: int, dtype: str, low: float = 0.0, high: float = 1.0) -> Array:
        return _scaled(self.rng.random(count, drawn_as(dtype)), high - low, low)

    def normal(self, count: int, dtype: str, mean: float = 0.0, std: float = 1.0) -> Array:
        return _scaled(self.rng.standard_normal(count, drawn_as(dtype)), std, mean)

    def bernoulli(self, count: int, p: float) -> Array:
        return self.rng.random(count) < p

    def integers(self, count: int, low: int, high: int) -> Array:
        return self.rng.integers(low, high, count)

    def permutation(self, count: int) -> Array:
        return self.rng.permutation(count)


class TorchStream:
    """The numbers of torch's CPU generator, which is a Mersenne Twister, as NumPy's old one is."""

    def __init__(self, seed: int) -> None:
        from numpy.random import MT19937, Generator, RandomState

        self.seed = seed
        self._spare_normal: float | None = None
        self._twister = MT19937(0)
        RandomState(self._twister).seed(seed % 2**32)
        self._rng = Generator(self._twister)

    def to_bytes(self) -> bytes:
        """Return the state in the layout of `torch.get_rng_state`."""
        state: Any = self._twister.state["state"]
        position, spare = state["pos"], self._spare_normal
        header = (self.seed, _WORDS + 1 - position, True, position)
        return _STATE.pack(*header, *state["key"].tolist(), spare or 0.0, spare is not None)

    @classmethod
    def from_bytes(cls, state: bytes) -> TorchStream:
        import numpy as np

        if len(state) != _STATE.size:
            raise ValueError(f"a generator's state has {_STATE.size} bytes, not {len(state)}")
        seed, left, is_seeded, _, *words, spare, has_spare = _STATE.unpack(state)
        if not (is_seeded and 0 < left <= _WORDS and 0 < max(words) < 2**32):
            raise ValueError("these bytes are not a state that get_rng_state or get_state returned")
        stream = cls(seed)
        stream._twister.state = {
            "bit_generator": "MT19937",
            "state": {"key": np.array(words, "uint32"), "pos": _WORDS + 1 - left},
        }
        stream._spare_normal = spare if has_spare else None
        return stream

    def words(self, count: int, bits: int) -> Array:
        """Return unsigned integers of 32 or 64 bits."""
        return self._rng.integers(0, 2**bits, count, f"uint{bits}")  # type: ignore[call-overload,no-any-return,unused-ignore]

    def next_uniform(self) -> float:
        """Return one float64 from [0, 1), for samplers that reject draws one by one."""
        word = self._twister.random_raw
        return (word() % 2**21 << 32 | word()) * 2.0**-53

    def next_normal(self) -> float:
        """Return one normal value. They are made in pairs, and the second waits for a next call."""
        spare, self._spare_normal = self._spare_normal, None
        if spare is not None:
            return spare
        angle = math.tau * self.next_uniform()
        radius = math.sqrt(-2 * math.log1p(-self.next_uniform()))
        self._spare_normal = radius * math.sin(angle)
        return radius * math.cos(angle)

    def uniform(self, count: int, dtype: str, low: float = 0.0, high: float = 1.0) -> Array:
        import numpy as np

        bits, digits = (64, 53) if dtype == "float64" else (32, 24)
        values = np.empty(count, drawn_as(dtype))
        start, stop = np.array([low, high], values.dtype)
        step, offset = float(stop - start) * 2.0**-digits, float(start)
        for part in _chunks(values):
            # In float64, so that float32 is rounded once, as by torch's fused multiply-add.
            part[:] = (self.words(part.size, bits) & 2**digits - 1) * step + offset
            part[part == stop] = start
        return values

    def normal(self, count: int, dtype: str, mean: float = 0.0, std: float = 1.0) -> Array:
        import numpy as np

        if count < _BLOCK:
            few = [self.next_normal() * std + mean for _ in range(count)]
            return np.array(few, drawn_as(dtype))
        values, rest = np.empty(count, drawn_as(dtype)), count % _BLOCK
        for part in _chunks(values[: count - rest]):
            part[:] = _box_muller(self.uniform(part.size, dtype))
        if rest:
            # torch draws a last block afresh. Except in 16 bits, it has drawn its rest once before.
            self.uniform(rest if dtype == drawn_as(dtype) else 0, dtype)
            values[-_BLOCK:] = _box_muller(self.uniform(_BLOCK, dtype))
        return _scaled(values, std, mean)

    def normal_in_pairs(self, count: int, mean: float, std: float) -> Array:
        """Return what `count` calls of `next_normal` would, scaled."""
        import numpy as np

        waiting = [] if self._spare_normal is None else [self._spare_normal]
        pairs = self.uniform((count - len(waiting) + 1) // 2 * 2, "float64")
        angle, radius = math.tau * pairs[0::2], np.sqrt(-2 * np.log1p(-pairs[1::2]))
        pairs[0::2], pairs[1::2] = radius * np.cos(angle), radius * np.sin(angle)
        values = np.concatenate([waiting, pairs])
        self._spare_normal = float(values[-1]) if values.size > count else None
        return _scaled(values[:count], std, mean)

    def bernoulli(self, count: int, p: float) -> Array:
        import numpy as np

        mask = np.empty(count, bool)
        for part in _chunks(mask):
            np.less(self.words(part.size, 64) & 2**53 - 1, math.ceil(p * 2**53), out=part)
        return mask

    def integers(self, count: int, low: int, high: int) -> Array:
        import numpy as np

        span = high - low
        words = self.words(count, 64 if span >= 2**28 else 32)
        if span == 2**64:
            return words.view("int64")
        values: Array = (words % words.dtype.type(span)).astype("int64") + np.int64(low)
        return values

    def permutation(self, count: int) -> Array:
        import numpy as np

        order = list(range(count))
        steps = self.words(max(count - 1, 0), 32) % np.arange(count, 1, -1)
        for i, step in enumerate(steps.tolist()):
            order[i], order[i + step] = order[i + step], order[i]
        return np.array(order, "int64")


def _chunks(values: Array) -> list[Array]:
    return [values[start : start + _CHUNK] for start in range(0, values.size, _CHUNK)]


def _scaled(values: Array, scale: float, shift: float) -> Array:
    if scale != 1:
        values *= scale
    if shift:
        values += shift
    return values


def _box_muller(values: Array) -> Array:
    """Turn uniform values into normal ones in place. Half of a block gives radii, half angles."""
    import numpy as np

    first, second = values.reshape(-1, 2, _BLOCK // 2).swapaxes(0, 1)
    radius, angle = np.sqrt(-2 * np.log(1 - first)), math.tau * second
    first[:], second[:] = radius * np.cos(angle), radius * np.sin(angle)
    return values
