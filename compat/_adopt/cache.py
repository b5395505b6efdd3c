"""Keeps rewritten bytecode in files of its own, so that a run on torch never meets it.

A file is one checksum of all that the code depends on, one of the code, and the marshalled code.
"""

from __future__ import annotations

import marshal
import os
import sys
from collections.abc import Callable
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.util import MAGIC_NUMBER, cache_from_source, source_hash
from types import CodeType

import compat

_CHECKSUM = len(source_hash(b""))


@cache
def _rewriter_stamp() -> str:
    """The version alone would not do: an install from git changes under one version."""
    here = os.path.dirname(__file__)
    folder = os.path.join(here, "rewriting")
    files = sorted(
        os.path.join(folder, name) for name in os.listdir(folder) if name.endswith(".py")
    )
    files.append(os.path.join(here, os.pardir, "torch", "_names.txt"))
    return f"{compat.__version__} {MAGIC_NUMBER!r} {[_file_stamp(file) for file in files]}"


def _file_stamp(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_mtime_ns, status.st_size


def load_or_compile(
    loader: SourceFileLoader, options: str, compile_source: Callable[[], CodeType]
) -> CodeType:
    tag = f"compat{sys.flags.optimize}{'pytest' if options else ''}"
    file = cache_from_source(loader.path, optimization=tag)
    key = source_hash(
        f"{_rewriter_stamp()} {options} {loader.path!a} {_file_stamp(loader.path)}".encode()
    )
    try:
        stored = loader.get_data(file)
    except OSError:
        stored = b""
    body = stored[2 * _CHECKSUM :]
    # marshal may crash on damaged bytes, so they are checked first.
    if stored[: 2 * _CHECKSUM] == key + source_hash(body):
        code: CodeType = marshal.loads(body)
        return code
    code = compile_source()
    if not sys.dont_write_bytecode:
        body = marshal.dumps(code)
        loader.set_data(file, key + source_hash(body) + body)  # atomic, and quiet if it cannot
    return code
