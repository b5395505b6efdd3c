"""`torch.random`. Its other names are those of the top level."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from compat._ops.random import state
from compat._registry.selection import active_adapter
from compat.torch._functions.seeding import manual_seed as manual_seed
from compat.torch._modules import complete


@contextmanager
def fork_rng(
    devices: object = None,
    enabled: bool = True,
    _caller: str = "fork_rng",
    _devices_kw: str = "devices",
    device_type: str | None = None,
) -> Iterator[None]:
    """Undo the block's draws and seeds as it ends, on the CPU and on every device in use."""
    adapter = active_adapter()
    saved = state.saved_state(adapter) if enabled else None
    try:
        yield
    finally:
        if saved is not None:
            state.restore_state(adapter, saved)


__getattr__ = complete(__name__)
