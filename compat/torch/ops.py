"""`torch.ops`: the operators of `torch.library`. Compiled ones can be named, but not called."""

from __future__ import annotations

import ast
import linecache
import os
import sys
from functools import cache
from types import FrameType
from typing import Any

from compat._errors import warn_once
from compat.torch._custom_ops import OPERATORS
from compat.torch._missing import missing

_BUILT_IN = ("aten", "prim", "prims", "quantized", "c10d", "_c10d_functional", "higher_order")

loaded_libraries: set[str] = set()
_skipped: set[str] = set()


def _has_fallback(frame: FrameType) -> bool:
    """Whether the running line is in a `try` with a handler that does not raise again."""
    source = "".join(linecache.getlines(frame.f_code.co_filename, frame.f_globals))
    return any(
        not any(isinstance(node, ast.Raise) for node in ast.walk(handler))
        for block in ast.walk(ast.parse(source))
        if isinstance(block, ast.Try) and block.handlers
        if block.lineno <= frame.f_lineno < block.handlers[0].lineno
        for handler in block.handlers
    )


def load_library(path: str | os.PathLike[str]) -> None:
    """Fail to load a C++ extension, in the way that lets the rest of its package work.

    A caller that is ready to do without gets `OSError`. Any other gets a warning and goes on, and
    the extension's operators raise when they are called.
    """
    if not os.path.exists(path):
        raise OSError(f"could not load this library, since there is no such file: {path}")
    message = f"{os.path.basename(path)} is built against libtorch, which compat cannot load"
    if _has_fallback(sys._getframe(1)):
        raise OSError(message)
    _skipped.add(os.fspath(path))
    warn_once(f"{message}. Its operators raise if they are called.")


class _Namespace:
    def __init__(self, name: str) -> None:
        self.__name = name

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_Namespace")):
            raise AttributeError(name)
        if (qualified := f"{self.__name}::{name}") in OPERATORS:
            return OPERATORS[qualified]
        if _skipped or self.__name in _BUILT_IN:
            return missing(f"torch.ops.{self.__name}.{name}")
        raise AttributeError(f"no operator {qualified} is defined. Import its package first.")


@cache
def __getattr__(name: str) -> _Namespace:
    if name.startswith("__"):
        raise AttributeError(name)
    return _Namespace(name)
