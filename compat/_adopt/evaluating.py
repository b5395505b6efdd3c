"""Rewrites the code that adopted code gives to `eval` or `exec`."""

from __future__ import annotations
import __future__

import ast
import copy
import sys
from functools import lru_cache
from types import CodeType
from typing import Any
from weakref import finalize

_RUNTIME_MARK = "\0the runtime\0"
_ANNOTATIONS = __future__.annotations.compiler_flag

_sources: dict[int, Any] = {}
"""For each live result of `compile`: its arguments, or once it has run, its rewritten code."""


def remembering_compile(
    source: Any, filename: Any, mode: str, flags: int = 0, dont_inherit: bool = False, **rest: Any
) -> Any:
    """`compile`, whose code stays as written for those that read it, and is rewritten to run."""
    flags |= 0 if dont_inherit else _callers_flags()
    code = compile(source, filename, mode, flags, True, **rest)
    if isinstance(code, CodeType) and mode != "single":
        kept = copy.deepcopy(bytes(source) if isinstance(source, memoryview) else source)
        _sources[id(code)] = kept, code.co_filename, mode, flags, rest.get("optimize", -1)
        finalize(code, _sources.pop, id(code)).atexit = False
    return code


def _callers_flags() -> int:
    return sys._getframe(2).f_code.co_flags & _ANNOTATIONS


def compiled(source: Any, mode: str) -> Any:
    """Return what was given to `eval` or `exec` as rewritten code."""
    if type(source) in (str, bytes):
        text = source.lstrip(" \t" if type(source) is str else b" \t") if mode == "eval" else source
        return _rewritten_text(text, "<string>", mode, _callers_flags())
    known = _sources.get(id(source), source)
    if id(source) in _sources and type(known) is tuple:
        known = _sources[id(source)] = _rewritten(*known)
    return known


def _rewritten(source: Any, filename: str, mode: str, flags: int, optimize: int = -1) -> CodeType:
    from compat._adopt.rewriting.modules import compile_adopted

    tree = compile(source, filename, mode, flags | ast.PyCF_ONLY_AST, True)
    # The text may run with any globals, so the runtime goes into the code as a constant.
    code = compile_adopted(tree, filename, ast.Constant(_RUNTIME_MARK), flags, optimize)
    return _with_runtime(code)


_rewritten_text = lru_cache(maxsize=256)(_rewritten)


def _with_runtime(code: CodeType) -> CodeType:
    def replaced(constant: Any) -> Any:
        if isinstance(constant, CodeType):
            return _with_runtime(constant)
        is_mark = isinstance(constant, str) and constant == _RUNTIME_MARK
        return sys.modules["compat._adopt.runtime"] if is_mark else constant

    return code.replace(co_consts=tuple(map(replaced, code.co_consts)))
