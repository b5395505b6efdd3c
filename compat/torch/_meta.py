"""torch's spellings of the "meta" device, which `compat._devices.meta` imitates."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from compat._devices import meta, placement
from compat._ops.copying import positive
from compat._ops.random import state
from compat._registry.selection import active_adapter
from compat._typing import Tensor


@contextmanager
def _without_draws() -> Iterator[None]:
    adapter = active_adapter()
    saved = state.saved_state(adapter)
    try:
        yield
    finally:
        state.restore_state(adapter, saved)


@contextmanager
def block() -> Iterator[None]:
    """`with torch.device("meta")`: tensors say that they are there, and draws are undone."""
    with _without_draws(), placement.use_device("cpu"), meta.as_default():
        yield


def is_asked_for(args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    return meta.is_named_by(kwargs.get("device")) or any(map(meta.is_named_by, args))


def made_there(function: Callable[..., Tensor], args: Any, kwargs: dict[str, Any]) -> Tensor:
    """Repeat on the CPU a call that asked for the meta device, and mark its result."""
    args = ["cpu" if meta.is_named_by(arg) else arg for arg in args]
    kwargs = {**kwargs, "device": "cpu"} if "device" in kwargs else kwargs
    with _without_draws():
        result = function(*args, **kwargs)
    # Any other result may share memory with an argument, which must not get the mark.
    return meta.mark(result if "empty" in function.__name__ else positive(result))
