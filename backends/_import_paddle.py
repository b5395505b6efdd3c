"""Imports Paddle, and puts back what that import disturbs in the host process."""

from __future__ import annotations

import ctypes
import logging
import os
import signal
import sys
import warnings
import zlib  # noqa: F401  # loaded after Paddle 2.6, it binds to that one's copy and crashes
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def _signal_handlers_kept() -> Iterator[None]:
    """Paddle's native handlers replace the host's, its SIGTERM handler included."""
    if os.name != "posix":
        yield
        return
    # sigaction, unlike signal.signal, works from any thread and sees native handlers.
    sigaction = ctypes.CDLL(None).sigaction
    names = ("SIGTERM", "SIGABRT", "SIGSEGV", "SIGBUS", "SIGFPE", "SIGILL")
    saved = {int(signal.Signals[name]): ctypes.create_string_buffer(512) for name in names}
    for number, action in saved.items():
        sigaction(number, None, action)
    try:
        yield
    finally:
        for number, action in saved.items():
            sigaction(number, action, None)


@contextmanager
def _root_logger_kept() -> Iterator[None]:
    """Paddle adds a root handler, which makes a later `basicConfig` do nothing."""
    root = logging.getLogger()
    handlers, level = root.handlers[:], root.level
    try:
        yield
    finally:
        root.handlers[:] = handlers
        root.setLevel(level)


@contextmanager
def _environment_kept() -> Iterator[None]:
    """Paddle sets these for itself, and child processes would inherit them."""
    saved = {name: os.environ.get(name) for name in ("OMP_NUM_THREADS", "CUSTOM_DEVICE_ROOT")}
    try:
        yield
    finally:
        for name, value in saved.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


if "paddle" in sys.modules:
    import paddle  # waits, if another thread is still importing it
else:
    with _signal_handlers_kept(), _root_logger_kept(), _environment_kept():  # noqa: SIM117
        # Paddle warns when ccache is absent, which fails the import under -W error.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            import paddle

# Eager mode is a context manager held by the importing thread. Were it collected when that
# thread ends, the whole process would drop into static mode.
EAGER_MODE = paddle.base.framework.global_var._functional_dygraph_context_manager
