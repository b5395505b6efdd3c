"""Tells when `paddle.jit.to_static` is running, since reading a tensor's place splits its graph."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from types import FunctionType, ModuleType

import paddle
from paddle.base.dygraph.base import in_to_static_mode
from paddle.base.framework import in_dygraph_mode
from paddle.jit.sot.psdb import in_sot

from compat._typing import Tensor


def is_tracing() -> bool:
    return in_sot() or not in_dygraph_mode()


def is_left_in_static_mode() -> bool:
    """Whether Paddle builds a static graph although no tracer has asked it to."""
    if in_sot() or in_dygraph_mode() or in_to_static_mode():
        return False
    from paddle.jit.sot.infer_meta import VariableCreator

    # The bytecode tracer finds the shapes of results in a program of its own.
    return paddle.static.default_main_program() is not VariableCreator().main_program


def records(x: Tensor) -> bool:
    """Whether a gradient may be asked of `x`, so that its repair is worth the cost."""
    return not x.stop_gradient  # asking for the grad mode too would split a traced graph


def exempt_from_rewriting() -> None:
    """Have `to_static(full_graph=True)` run compat's functions as they are.

    It rewrites the source of what it calls, and fails on much ordinary Python. compat never
    branches on a traced value, so it needs no rewriting.
    """
    for name in ("_api", "autograd", "fft", "linalg", "nn.functional"):
        for value in vars(import_module(f"compat.{name}")).values():
            if isinstance(value, FunctionType):
                paddle.jit.not_to_static(value)
    # Paddle leaves all files below a package alone. This stands for one that is imported on demand.
    spellings = ModuleType("compat.torch")
    spellings.__file__ = str(Path(import_module("compat").__path__[0], "torch", "__init__.py"))
    paddle.jit.ignore_module([spellings])
