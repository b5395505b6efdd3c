"""Tells which frameworks are present, without importing any."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec
from typing import NamedTuple

FRAMEWORKS = ("torch", "paddle")
DISTRIBUTIONS = {"torch": "torch", "paddle": "paddlepaddle"}


class Finding(NamedTuple):
    """What an import of a framework's name would meet."""

    found: bool
    problem: str = ""
    """Why it cannot be used, with the remedy. A framework can be found and have a problem."""


def is_framework(name: str, module: object) -> bool:
    """Whether `module` is the real framework: not a stub, a mock, a namesake or a proxy."""
    tensor = getattr(module, "__dict__", {}).get("Tensor")
    return isinstance(tensor, type) and tensor.__module__ == name


def is_imported(name: str) -> bool:
    return is_framework(name, sys.modules.get(name))


def probe(name: str) -> Finding:
    if name not in sys.modules:
        from importlib.util import find_spec

        return _inspect_files(name, find_spec(name))
    module = sys.modules[name]
    if module is None:
        return Finding(False, f"sys.modules[{name!r}] is None, which blocks it. Remove that entry.")
    spec = getattr(module, "__spec__", None)
    if is_framework(name, module):
        return Finding(True)
    if type(module).__module__.startswith("paddle."):
        return _PROXY
    if isinstance(spec, ModuleSpec) and spec.loader is not None:
        return _inspect_files(name, spec)  # half imported, or a namesake
    return Finding(
        False, f"sys.modules[{name!r}] holds a stub, not the framework. Remove that entry."
    )


_PROXY = Finding(
    False,
    "the name 'torch' is taken by Paddle's torch proxy. "
    "Call paddle.disable_compat() first, or use the paddle backend.",
)


def _inspect_files(name: str, spec: ModuleSpec | None) -> Finding:
    install = f"Install it with: pip install {DISTRIBUTIONS[name]}"
    if spec is None:
        return Finding(False, f"it is not installed. {install}")
    if name == "torch" and type(spec.loader).__module__.startswith("paddle."):
        return _PROXY
    folders = list(spec.submodule_search_locations or ())
    if spec.origin is None:
        return Finding(False, f"only a bare folder was found ({', '.join(folders)}). {install}")
    if name == "paddle" and not any(map(_holds_paddlepaddle, folders)):
        return Finding(
            False,
            f"{spec.origin} is not PaddlePaddle. Rename it if it is yours. If it is the "
            f"unrelated PyPI package 'paddle', uninstall that. {install}",
        )
    if not folders:
        # Counted as found: a file that hides torch must not cause a quiet switch to Paddle.
        return Finding(True, f"{spec.origin} hides the framework. Rename that file.")
    return Finding(True)


def _holds_paddlepaddle(folder: str) -> bool:
    try:
        files = os.listdir(os.path.join(folder, "base"))
    except OSError:
        return False
    # Either will do: an install that lost its library is broken, not absent.
    return any(file.startswith(("libpaddle", "core.py")) for file in files)
