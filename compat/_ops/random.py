"""Random tensors, from the device's own generator or, the same everywhere, from a `Generator`."""

from __future__ import annotations

from collections.abc import Mapping
from operator import index
from typing import TYPE_CHECKING, Any

from compat import _dtypes
from compat._devices.accelerators import Card, find_card, present_kinds
from compat._devices.placement import place_for
from compat._grad.flags import set_requires_grad
from compat._ops.checks import as_shape
from compat._ops.conversion import asarray
from compat._ops.datatypes import finfo
from compat._ops.promotion import INTEGERS, ONLY_FLOATING, cast, dtype_in, fitted
from compat._ops.selection import clip
from compat._registry import loading
from compat._registry.selection import active_adapter, get_backend
from compat._typing import DeviceLike, DType, ShapeLike, Tensor

if TYPE_CHECKING:
    import numpy as np

    from compat._contract import Adapter

_seed: int | None = None
_for_weights: Generator | None = None


def _checked_seed(seed: int) -> int:
    if not 0 <= index(seed) < 2**63:
        raise ValueError(f"a seed is an integer from 0 to 2**63 - 1, not {seed}")
    return index(seed)


class Generator:
    """Draws on the host, so that a seed gives the same numbers on every framework and device."""

    __module__ = "compat"  # pickles must not depend on private file names

    def __init__(self, seed: int | None = None) -> None:
        from numpy.random import default_rng

        self._rng: np.random.Generator = default_rng(None if seed is None else _checked_seed(seed))

    def get_state(self) -> dict[str, Any]:
        """Return the generator's position, as plain values that `compat.save` stores."""
        return dict(self._rng.bit_generator.state)

    def set_state(self, state: Mapping[str, Any]) -> None:
        """Go back to what `get_state` returned, under any framework."""
        try:
            self._rng.bit_generator.state = dict(state)
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError("this is not a state that Generator.get_state returned") from error


def _rng(generator: Generator) -> np.random.Generator:
    if not isinstance(generator, Generator):
        raise TypeError("generator must be a compat.Generator, not a framework's own")
    return generator._rng


def weights_rng(adapter: Adapter, generator: Generator | None) -> np.random.Generator:
    """Return the source of initial weights. Until `manual_seed`, the framework's seed decides."""
    if generator is None:
        generator = _for_weights or Generator(
            int(adapter.random.randint(0, 2**31 - 1, (), adapter.devices.CPU))
        )
    return _rng(generator)


def manual_seed(seed: int) -> None:
    """Seed every device of every imported framework, and of one that compat loads later.

    Initial weights are then the same on both frameworks. Other draws repeat each framework's own
    numbers: for the same ones on both, use a `Generator`.
    """
    global _seed, _for_weights
    _seed = _checked_seed(seed)
    _for_weights = Generator(_seed ^ 0x5EED)  # unrelated to the data that Generator(seed) draws
    for backend in loading.imported_backends():
        _seed_backend(backend)


def _seed_backend(backend: loading.Backend) -> None:
    if _seed is not None and backend._has("random", "seed"):
        backend._adapter.random.seed(_seed)


loading.on_load.append(_seed_backend)


def saved_state(adapter: Adapter) -> dict[str, Any]:
    cards = [Card(kind, i) for kind in present_kinds(adapter) for i in kind.cards_in_use()]
    return {
        "cpu": adapter.random.host_state(),
        "cards": {str(card.device): card.kind.rng_state(card.number) for card in cards},
    }


def restore_state(adapter: Adapter, state: Mapping[str, Any]) -> None:
    cards = [(find_card(adapter, device), saved) for device, saved in state["cards"].items()]
    adapter.random.set_host_state(state["cpu"])
    for card, saved in cards:
        if card is not None:
            card.kind.set_rng_state(card.number, saved)


def get_rng_state() -> dict[str, Any]:
    """Return the state of the active framework's generators: the CPU's, and each used card's."""
    weights = _for_weights and _for_weights.get_state()
    return {"backend": get_backend().name, "weights": weights, **saved_state(active_adapter())}


def set_rng_state(state: Mapping[str, Any]) -> None:
    """Restore what `get_rng_state` returned under the same framework."""
    global _for_weights
    name = get_backend().name
    if not isinstance(state, Mapping) or state.get("backend") != name:
        raise ValueError(
            f"this is not a state that get_rng_state returned under {name}. To carry random "
            "numbers across frameworks, use a compat.Generator."
        )
    restore_state(active_adapter(), state)
    _for_weights = Generator() if state.get("weights") else None
    if _for_weights:
        _for_weights.set_state(state["weights"])


def _floats(
    kernel: str, shape: ShapeLike, dtype: DType, device: DeviceLike, generator: Generator | None
) -> Tensor:
    adapter = active_adapter()
    name = _dtypes.default if dtype is None else _dtypes.name_in(adapter, dtype)
    drawn = "float64" if dtype_in(ONLY_FLOATING, kernel, name) == "float64" else "float32"
    if generator is None:
        draw: Any = getattr(adapter.random, kernel)
        x = draw(as_shape(shape), adapter.dtypes.BY_NAME[drawn], place_for(adapter, device))
    else:
        draw = _rng(generator).random if kernel == "rand" else _rng(generator).standard_normal
        x = asarray(draw(as_shape(shape), drawn), device=device)
    if name == drawn:
        return x
    if kernel == "rand":
        x = clip(x, max=1 - finfo(name).eps / 2)  # narrowing must not round up to 1
    return cast(adapter, x, name)


def rand(
    shape: ShapeLike,
    *,
    dtype: DType = None,
    device: DeviceLike = None,
    requires_grad: bool = False,
    generator: Generator | None = None,
) -> Tensor:
    """Return values drawn evenly from [0, 1)."""
    x = _floats("rand", shape, dtype, device, generator)
    return set_requires_grad(x) if requires_grad else x


def randn(
    shape: ShapeLike,
    *,
    dtype: DType = None,
    device: DeviceLike = None,
    requires_grad: bool = False,
    generator: Generator | None = None,
) -> Tensor:
    """Return values drawn from the standard normal distribution."""
    x = _floats("randn", shape, dtype, device, generator)
    return set_requires_grad(x) if requires_grad else x


def _integer_dtype(function: str, dtype: DType, low: int, high: int) -> str:
    name = "int64" if dtype is None else dtype_in(INTEGERS, function, _dtypes.dtype_name(dtype))
    fitted(low, name)
    fitted(high - 1, name)
    return name


def randint(
    low: int,
    high: int,
    shape: ShapeLike,
    *,
    dtype: DType = None,
    device: DeviceLike = None,
    generator: Generator | None = None,
) -> Tensor:
    """Return integers drawn evenly from `low` up to, but not including, `high`."""
    low, high, sizes = index(low), index(high), as_shape(shape)
    if not 0 < high - low < 2**63 or high >= 2**63:
        raise ValueError(
            f"randint needs low < high < 2**63, less than 2**63 apart: not {low}, {high}"
        )
    name = _integer_dtype("randint", dtype, low, high)
    if generator is not None:
        return asarray(_rng(generator).integers(low, high, sizes), dtype=name, device=device)
    adapter = active_adapter()
    return cast(adapter, adapter.random.randint(low, high, sizes, place_for(adapter, device)), name)


def randperm(
    n: int, *, dtype: DType = None, device: DeviceLike = None, generator: Generator | None = None
) -> Tensor:
    """Return the integers from 0 to `n` - 1 in random order."""
    (count,) = as_shape(index(n))
    name = _integer_dtype("randperm", dtype, 0, max(count, 1))
    if generator is not None:
        return asarray(_rng(generator).permutation(count), dtype=name, device=device)
    adapter = active_adapter()
    return cast(adapter, adapter.random.randperm(count, place_for(adapter, device)), name)
