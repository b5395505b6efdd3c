"""`checkpoint`, by hooks on the tensors that Paddle saves for backward.

Not fleet's recompute, whose forms lose second derivatives or the weights that a function captures.
Paddle has one pair of hooks for the whole process, so ours look at which thread is calling.
"""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Callable, Sequence
from operator import methodcaller
from typing import Any

from paddle.base import core, framework

from compat._errors import GradError
from compat._grad import messages
from compat._typing import Tensor

from .engine import in_hook, interrupt_in, set_recording
from .versions import VERSION, too_old

_lock = threading.RLock()
_installed = False
_packers: dict[int, Callable[[Tensor], Any] | None] = {}
"""For each thread that has saved a tensor under our hooks, what it does with the next."""


def _after_fork() -> None:
    global _lock
    _lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


class _Kept:
    """A tensor that is saved as it would be without hooks."""

    def __init__(self, x: Tensor) -> None:
        self.value, self._version = x.detach(), x.inplace_version

    def unpack(self) -> Tensor:
        return in_hook(_Kept._unchanged, self, False, repeatable=True)

    def _unchanged(self) -> Tensor:
        if self.value.inplace_version != self._version:
            raise messages.changed_in_place()
        return self.value


def _pack(x: Tensor) -> Any:
    return (_packers.setdefault(threading.get_ident(), None) or _Kept)(x)


def uninstall_if_idle() -> None:
    """Remove the hooks, unless another thread records: it might have read just half of the pair."""
    global _installed
    if not _installed:
        return
    with _lock:
        own = threading.get_ident()
        others = {thread.ident for thread in threading.enumerate()} - {own}
        if _installed and not _packers.get(own) and others.isdisjoint(list(_packers)):
            _packers.clear()
            _installed = False
            core.eager.reset_saved_tensors_hooks()


def _packing_with(packer: Callable[[Tensor], Any], run: Callable[[], Any]) -> Any:
    global _installed
    own = threading.get_ident()
    outer, unpack = _packers.get(own), methodcaller("unpack")
    try:
        with _lock:
            _packers[own] = packer
            if not _installed:
                try:
                    _installed = True
                    core.eager.register_saved_tensors_hooks(_pack, unpack)
                except Exception as error:
                    _installed = False
                    raise GradError(
                        "Paddle allows one pair of saved_tensors_hooks, and checkpoint needs it. "
                        "Call checkpoint outside that block."
                    ) from error
        return run()
    except OSError as error:
        if interrupt_in(error):
            raise KeyboardInterrupt from None
        raise
    finally:
        _packers[own] = outer
        set_recording(True)  # an error in a hook leaves it off
        uninstall_if_idle()


class _Slot:
    """Stands in the graph for a saved tensor, and holds it only while a pass needs it."""

    def __init__(self, segment: _Segment, x: Tensor) -> None:
        self.segment, self.value = segment, x.detach()

    def unpack(self) -> Tensor:
        if self.value is None:
            self.segment.refill()
        value = self.value
        if self.segment.finished:
            self.value = None
        return value


class _Segment:
    """What one checkpointed call has saved."""

    def __init__(self, rerun: Callable[[], Any]) -> None:
        self._rerun, self._autocast = rerun, _autocast_state()
        self._slots: list[weakref.ref[_Slot]] = []
        self.finished = False
        """Until then the slots stay full, for any `grad` inside the call."""

    def pack(self, x: Tensor) -> _Slot:
        slot = _Slot(self, x)
        self._slots.append(weakref.ref(slot))
        return slot

    def finish(self) -> None:
        self.finished = True
        self._fill([None] * len(self._slots))

    def refill(self) -> None:
        self._fill(in_hook(self._recompute, None, True, repeatable=True))

    def _fill(self, values: list[Tensor]) -> None:
        for reference, x in zip(self._slots, values, strict=True):
            if (slot := reference()) is not None:
                slot.value = x

    def _recompute(self, _: None) -> list[Tensor]:
        saved: list[Tensor] = []

        def keep(x: Tensor) -> _Kept:
            kept = _Kept(x)
            saved.append(kept.value)
            return kept

        present = _autocast_state()
        try:
            _set_autocast_state(self._autocast)
            _packing_with(keep, self._rerun)
        finally:
            _set_autocast_state(present)
        if len(saved) != len(self._slots):
            raise GradError("a checkpointed function took another path when it was run again")
        return saved


def _autocast_state() -> tuple[Any, Any]:
    tracer = framework._dygraph_tracer()
    return tracer._amp_level, tracer._amp_dtype


def _set_autocast_state(state: tuple[Any, Any]) -> None:
    tracer = framework._dygraph_tracer()
    tracer._amp_level, tracer._amp_dtype = state


def checkpoint(
    run: Callable[[], Any], rerun: Callable[[], Any], inputs: Sequence[Tensor], /
) -> Any:
    if VERSION < (3, 0):
        raise too_old("checkpoint", "3.0")
    segment = _Segment(rerun)
    result = _packing_with(segment.pack, run)
    segment.finish()
    return result
