"""Finds the classes written for Paddle, in a library that has a backend for each framework."""

from __future__ import annotations

import ast
import copy

from compat._adopt.rewriting.bindings import Bindings, is_torch
from compat._adopt.rewriting.guards import RUNTIME, at, name_at


def _names_torch(node: ast.AST, file: Bindings) -> bool:
    parts = list(ast.walk(node))
    imports = [alias.name for p in parts if isinstance(p, ast.Import) for alias in p.names]
    names = [p for part in parts for p in file.paths(part) or [getattr(part, "id", "")]]
    return any(map(is_torch, [*imports, *names]))


def _imports_paddle(node: ast.AST) -> bool:
    imports = [part for part in ast.walk(node) if isinstance(part, ast.Import)]
    return any(alias.name == "paddle" for statement in imports for alias in statement.names)


def _can_move(method: ast.stmt, file: Bindings) -> bool:
    """Whether this is a plain method that means the same in another class."""
    if not isinstance(method, ast.FunctionDef) or method.decorator_list:
        return False
    names = [getattr(part, "id", getattr(part, "attr", "")) for part in ast.walk(method)]
    is_tied = any(name == "super" or name.startswith("__") for name in [*names, method.name])
    return not is_tied and not _names_torch(method, file)


def _with_native_base(node: ast.ClassDef, base: ast.ClassDef, file: Bindings) -> list[ast.stmt]:
    """The base is rewritten for its other subclasses, so put a copy of its methods before it."""
    mixin = copy.deepcopy(base)
    mixin.name, mixin.bases, mixin.keywords = f"{RUNTIME}{base.name}__", [], []
    mixin.body = [m for m in mixin.body if _can_move(m, file)] or [at(ast.Pass(), base)]
    mixin.decorator_list = []
    node.bases.insert(0, name_at(mixin.name, node.bases[0]))
    return [mixin, node]


def native_classes(tree: ast.AST, file: Bindings) -> dict[ast.ClassDef, list[ast.stmt]]:
    """Return those that import `paddle` and never name torch, with the statements for each."""
    classes = [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    native = [node for node in classes if _imports_paddle(node) and not _names_torch(node, file)]
    found: dict[ast.ClassDef, list[ast.stmt]] = {}
    for node in native:
        name = getattr(node.bases[0], "id", None) if len(node.bases) == 1 else None
        bases = [other for other in classes if other.name == name and other not in native]
        found[node] = _with_native_base(node, bases[0], file) if len(bases) == 1 else [node]
    return found
