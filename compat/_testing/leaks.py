"""Finding steps that keep more alive each time that they run."""

from __future__ import annotations

import gc
from collections.abc import Callable
from itertools import pairwise

from compat._devices.accelerators import present_kinds
from compat._devices.spec import CPU, Device, named
from compat._grad.graph import graph_size
from compat._memory.stats import memory_allocated
from compat._registry.selection import active_adapter

_WINDOWS = 4


def assert_no_leak(
    step: Callable[[], object], *, steps: int = 40, warmup: int = 10, tolerance: int = 1024
) -> None:
    """Assert that calling `step()` again and again holds on to no more and more.

    After `warmup` calls, memory on the CPU and each device in use is read five times over `steps`
    calls. It is a leak if it grows by more than `tolerance` bytes a step every time, so a cache
    that fills once is none. If `step` returns its state, a graph that keeps growing behind
    those tensors is a leak too, however small.

    Raises:
        AssertionError: with the growth for each step.
    """
    __tracebackhide__ = True
    if steps < _WINDOWS or warmup < 0 or tolerance < 0:
        raise ValueError(f"steps must be {_WINDOWS} or more, and warmup and tolerance 0 or more")
    window = steps // _WINDOWS
    counts = [max(warmup, 1), *[window] * (_WINDOWS - 1), window + steps % _WINDOWS]
    readings = [_reading(step, count) for count in counts]
    faults = []
    for key in readings[-1]:
        grown = min(
            (after.get(key, 0) - before.get(key, 0)) / count
            for (before, after), count in zip(pairwise(readings), counts[1:], strict=True)
        )
        if key is None and grown > 0:
            faults.append(f"{grown:.3g} graph nodes behind its result")
        elif key is not None and grown > tolerance:
            faults.append(f"{grown / 1024:,.1f} KiB on {key}")
    if faults:
        raise AssertionError(
            f"the step leaks: each call keeps {' and '.join(faults)}. Look for state that is "
            "carried from step to step without compat.detach, and for tensors added to a list."
        )


def _reading(step: Callable[[], object], count: int) -> dict[Device | None, int]:
    """Return the bytes on each device, and under `None` the size of the last result's graph."""
    for _ in range(count - 1):
        step()
    nodes = graph_size(step())
    gc.collect()
    kinds = present_kinds(active_adapter())
    devices = [CPU, *[named(kind.type, index) for kind in kinds for index in kind.cards_in_use()]]
    return {**{device: memory_allocated(device) for device in devices}, None: nodes}
