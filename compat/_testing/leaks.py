"""Finding steps that keep more alive each time that they run."""

from __future__ import annotations

import gc
from collections.abc import Callable
from itertools import pairwise

from compat._devices.cards import best_device, synchronize
from compat._devices.spec import CPU, Device
from compat._grad.graph import graph_size
from compat._memory.figures import memory_allocated

_WINDOWS = 4


def assert_no_leak(
    step: Callable[[], object], *, steps: int = 40, warmup: int = 10, tolerance: int = 1024
) -> None:
    """Assert that calling `step()` again and again holds on to no more and more.

    After `warmup` calls, memory on the CPU and the best device is read five times over `steps`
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
    devices = list(dict.fromkeys([CPU, best_device()]))
    counts = [max(warmup, 1), *[window] * (_WINDOWS - 1), window + steps % _WINDOWS]
    readings = [_reading(step, count, devices) for count in counts]
    *bytes_grown, nodes_grown = [
        min((b - a) / count for (a, b), count in zip(pairwise(series), counts[1:], strict=True))
        for series in zip(*readings, strict=True)
    ]
    faults = [
        f"{grown / 1024:,.1f} KiB on {device}"
        for device, grown in zip(devices, bytes_grown, strict=True)
        if grown > tolerance
    ] + [f"{nodes_grown:.3g} graph nodes behind its result"] * (nodes_grown > 0)
    if faults:
        raise AssertionError(
            f"the step leaks: each call keeps {' and '.join(faults)}. Look for state that is "
            "carried from step to step without compat.detach, and for tensors added to a list."
        )


def _reading(step: Callable[[], object], count: int, devices: list[Device]) -> list[int]:
    for _ in range(count - 1):
        step()
    nodes = graph_size(step())
    gc.collect()
    synchronize()
    return [*map(memory_allocated, devices), nodes]
