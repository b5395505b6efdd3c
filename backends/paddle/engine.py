"""Runs Paddle's backward passes, and the Python code that they call back.

`paddle.grad` keeps its state in one object for the whole process, so it cannot run inside itself.
It works on a copy of the graph, though, and so can be started again. When a callback needs a
`grad` of its own, the outer one is abandoned, the callback runs outside it, and the outer one is
repeated with the answers that its callbacks have given so far.
"""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

import paddle
from paddle.base import core
from paddle.base.dygraph import base as dygraph

from compat._errors import GradError

Result = TypeVar("Result")

# A C function where there is one: Ctrl-C cannot come between a `finally` and its call.
set_recording: Callable[[bool], None] = getattr(core, "_set_has_grad", dygraph._set_grad_enabled)
is_recording: Callable[[], bool] = getattr(core, "_has_grad", paddle.is_grad_enabled)
_prim_is_on: Callable[[], bool] = getattr(core, "_is_eager_prim_enabled", bool)
_NATIVE_GRAD = ("grad", "paddle.base.dygraph.base")


class _Postpone(BaseException):
    """Leaves a callback that cannot run inside `paddle.grad`."""


class Pass:
    """One backward pass that compat runs."""

    def __init__(self, creates_graph: bool) -> None:
        self.creates_graph = creates_graph
        self.in_grad = False
        """Whether `paddle.grad` itself is the caller of callbacks."""
        self.error: BaseException | None = None
        """What a callback raised: Paddle turns it into an OSError."""
        self.postponed: tuple[Callable[[Any], Any], Any, bool] | None = None
        self.answers: dict[Callable[[Any], Any], Any] = {}
        self.releases: list[Callable[[], None]] = []
        """What frees the saved tensors at the end."""
        self.afterwards: list[Callable[[], None]] = []


class _Thread(threading.local):
    running: Pass | None = None


current = _Thread()
_one_at_a_time = threading.Lock()


def _after_fork() -> None:
    global _one_at_a_time
    _one_at_a_time = threading.Lock()  # its holder was not copied


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def in_hook(
    callback: Callable[[Any], Result], argument: object, records: bool, repeatable: bool = False
) -> Result:
    """Call `callback` on behalf of the engine: once in a pass, unless it is `repeatable`."""
    running = current.running
    if running and callback in running.answers:
        return running.answers[callback]  # type: ignore[no-any-return]
    recording = is_recording()
    try:
        set_recording(records)
        result = callback(argument)
    except BaseException as error:
        if running:
            running.error, running.postponed = error, (callback, argument, records)
        raise
    finally:
        set_recording(recording)
    if running and running.in_grad and not repeatable:
        running.answers[callback] = result
    return result


def leave_grad() -> None:
    """In a callback of `paddle.grad`: have it called again from its start, outside that."""
    if current.running and current.running.in_grad:
        raise _Postpone


def interrupt_in(error: BaseException) -> bool:
    """Whether `error` is what Paddle makes of a Ctrl-C in a hook."""
    return isinstance(error, OSError) and "KeyboardInterrupt" in str(error)


def _cannot_nest() -> GradError:
    return GradError(
        "on Paddle, grad runs inside the backward pass of another grad only if both are compat's, "
        "with no backward, PyLayer or native hook between. Use compat.backward for the outer one."
    )


def _call_engine(engine: Callable[[], Result], running: Pass) -> Result:
    running.error = None
    try:
        result = engine()
    except OSError as error:
        if interrupt_in(error):
            raise KeyboardInterrupt from None
        if running.error is None and _Postpone.__name__ in str(error):
            raise _cannot_nest() from None  # it came from a hook or PyLayer that is not compat's
        if running.error is None:
            raise
    if running.error is not None:
        raise running.error
    return result


def _call_grad(engine: Callable[[], Result], running: Pass) -> Result:
    while True:
        try:
            with _one_at_a_time:
                running.in_grad = True
                set_recording(running.creates_graph)  # no_grad would override create_graph
                return _call_engine(engine, running)
        except _Postpone:
            assert running.postponed
            callback, argument, records = running.postponed
        running.in_grad = False
        running.answers[callback] = in_hook(callback, argument, records)


def _inside_native_grad() -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and (frame.f_code.co_name, frame.f_globals.get("__name__")) != _NATIVE_GRAD:
        frame = frame.f_back
    return frame is not None


def run_backward(engine: Callable[[], None], retain_graph: bool) -> None:
    _run(lambda running: _call_engine(engine, running), retain_graph, False)


def run_grad(engine: Callable[[], Result], retain_graph: bool, create_graph: bool) -> Result:
    leave_grad()
    if _inside_native_grad():
        raise _cannot_nest()
    return _run(lambda running: _call_grad(engine, running), retain_graph, create_graph)


def _run(call: Callable[[Pass], Result], retain_graph: bool, create_graph: bool) -> Result:
    outer, running = current.running, Pass(create_graph)
    recording, prim = is_recording(), _prim_is_on()
    try:
        current.running = running
        if prim:  # several of its composite rules are wrong from second order on
            core.set_prim_eager_enabled(False)
        result = call(running)
        for step in running.afterwards + ([] if retain_graph else running.releases):
            step()
        return result
    finally:
        current.running, running.error, running.postponed = outer, None, None
        set_recording(recording)  # an error in a hook leaves it off
        if prim:
            core.set_prim_eager_enabled(True)
