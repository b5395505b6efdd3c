"""`torch.nn.modules.utils`: sizes as tuples, and the keys of a wrapped model."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from compat._models.layers.weights import as_tuple
from compat.torch._modules import complete


def _ntuple(n: int, name: str = "parse") -> Callable[[Any], tuple[Any, ...]]:
    def parse(x: Any) -> tuple[Any, ...]:
        return as_tuple(x, n)

    parse.__name__ = name
    return parse


_single, _pair = _ntuple(1, "_single"), _ntuple(2, "_pair")
_triple, _quadruple = _ntuple(3, "_triple"), _ntuple(4, "_quadruple")


def _reverse_repeat_tuple(t: Sequence[Any], n: int) -> tuple[Any, ...]:
    return tuple(item for item in t[::-1] for _ in range(n))


def _list_with_default(out_size: Any, defaults: Sequence[int]) -> Any:
    if isinstance(out_size, int):
        return out_size
    if len(defaults) <= len(out_size):
        raise ValueError(f"the input needs at least {len(out_size) + 1} axes")
    return [defaults[i] if out_size[i] is None else out_size[i] for i in range(-len(out_size), 0)]


def consume_prefix_in_state_dict_if_present(state_dict: dict[str, Any], prefix: str) -> None:
    """Take `prefix` off the keys that have it, in place."""
    for key in [key for key in state_dict if key.startswith(prefix)]:
        state_dict[key.removeprefix(prefix)] = state_dict.pop(key)
    versions = getattr(state_dict, "_metadata", {})
    for key in [key for key in versions if key and f"{key}.".startswith(prefix)]:
        versions[key[len(prefix) :]] = versions.pop(key)


__getattr__ = complete(__name__)
