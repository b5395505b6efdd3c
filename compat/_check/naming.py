"""Tells which of torch's names an expression stands for, also by way of a package's other files."""

from __future__ import annotations

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from compat._adopt.rewriting.bindings import is_torch, stand_in_for
from compat.torch import _names

MAX_BYTES = 16 * 2**20
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
SCOPES = (*_FUNCTIONS, *_COMPREHENSIONS, ast.ClassDef)
_MAX_STEPS = 30


def parsed(path: Path) -> tuple[bytes, ast.Module]:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is over {MAX_BYTES // 2**20} MiB. Check the other files by name.")
    source = path.read_bytes()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return source, ast.parse(source, str(path))


class Meaning(NamedTuple):
    """A dotted name of torch's, or the file or folder of a module."""

    target: str | Path
    is_sure: bool = True
    """Whether nothing else is bound to the variable."""


class _Import(NamedTuple):
    level: int
    parts: tuple[str, ...]


def _own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """Yield what can bind a variable of `scope`: its statements, and the targets in them."""
    pending = list(ast.iter_child_nodes(scope))
    while pending:
        node = pending.pop()
        yield node
        is_target = isinstance(getattr(node, "ctx", None), ast.Store)
        if not isinstance(node, SCOPES) and (is_target or not isinstance(node, ast.expr)):
            pending.extend(ast.iter_child_nodes(node))


class Scope:
    """The variables of a module, class or function, each with all that is bound to it."""

    def __init__(self, node: ast.AST, file: Path, package: Package, outer: Scope | None = None):
        self.file, self.package, self.is_class = file, package, isinstance(node, ast.ClassDef)
        # A method does not see the variables of its class.
        self.outer: Scope | None = outer.outer if outer and outer.is_class else outer
        self.bound: dict[str, list[_Import | ast.AST]] = defaultdict(list)
        self._known: dict[str, Meaning | None] = {}
        values: dict[ast.AST, ast.AST] = {}
        for part in _own_nodes(node):
            if isinstance(part, (ast.Assign, ast.AnnAssign)) and part.value:
                targets = part.targets if isinstance(part, ast.Assign) else [part.target]
                values.update(dict.fromkeys(targets, part.value))
            elif isinstance(part, ast.Import):
                for alias in part.names:
                    parts = tuple(alias.name.split("."))
                    source = _Import(0, parts if alias.asname else parts[:1])
                    self.bound[alias.asname or parts[0]].append(source)
            elif isinstance(part, ast.ImportFrom):
                module = part.module.split(".") if part.module else []
                for alias in part.names:
                    source = _Import(part.level, (*module, *[alias.name] * (alias.name != "*")))
                    self.bound[alias.asname or alias.name].append(source)
            elif isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                self.bound[part.id].append(values.get(part, ast.Pass()))
            elif isinstance(part, ast.arg):
                self.bound[part.arg].append(ast.Pass())
            elif not isinstance(part, ast.alias) and isinstance(getattr(part, "name", 0), str):
                self.bound[part.name].append(ast.Pass())  # type: ignore[attr-defined]

    def inner(self, node: ast.AST) -> Scope:
        return Scope(node, self.file, self.package, self)

    def meaning(self, node: ast.AST) -> Meaning | None:
        """Follow `a.b.c`, or the same written with `getattr`."""
        members = []
        while not isinstance(node, ast.Name):
            if isinstance(node, ast.Attribute):
                name, node = node.attr, node.value
            elif (name := _named_by_getattr(node) or "") and isinstance(node, ast.Call):
                node = node.args[0]
            else:
                return None
            members.append(name)
        return self.package.follow(self.variable(node.id), members[::-1])

    def variable(self, name: str) -> Meaning | None:
        if name not in self.bound and self.outer:
            return self.outer.variable(name)
        if name not in self._known and self.package.steps < _MAX_STEPS:
            self._known[name] = None  # which ends a circle of imports or of aliases
            self.package.steps += 1
            self._known[name] = self._resolved(name)
            self.package.steps -= 1
        return self._known.get(name)

    def _resolved(self, name: str) -> Meaning | None:
        if name not in self.bound:
            stars = [self._value(source) for source in self.bound.get("*", ())]
            starred = filter(None, (self.package.starred(star, name) for star in stars))
            return next(starred, Meaning("torch") if name == "torch" else None)
        # `x = None` is how code says that an import failed.
        sources = [s for s in self.bound[name] if getattr(s, "value", ...) is not None]
        found = [self._value(source) for source in sources]
        known = [meaning for meaning in found if meaning]
        if not known:  # a lazy importer hides it, as in `torch, _ = optional_import("torch")`
            is_imported = any(isinstance(source, _Import) and source.level for source in sources)
            return Meaning("torch") if name == "torch" and not (self.outer or is_imported) else None
        is_sure = name == "torch" or (len(set(found)) == 1 and known[0].is_sure)
        return min(known, key=lambda meaning: type(meaning.target) is not str)._replace(
            is_sure=is_sure
        )

    def _value(self, source: _Import | ast.AST) -> Meaning | None:
        if not isinstance(source, _Import):
            return self.meaning(source)
        if source.level:
            folders = self.file.parents[source.level - 1 : source.level]
            return self.package.follow(Meaning(folders[0]) if folders else None, source.parts)
        top, *members = source.parts
        if is_torch(top):
            start = stand_in_for(top).removeprefix("compat.")
            return self.package.follow(Meaning(start), members)
        return self.package.follow(self.package.top_module(top, self.file), members)


def _named_by_getattr(node: ast.AST) -> str | None:
    """Return the name in `getattr(x, "name")`. With a default, the code can do without it."""
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "getattr":
        name = getattr(node.args[1], "value", None) if len(node.args) == 2 else None
        return name if isinstance(name, str) else None
    return None


class Package:
    """The files being checked, whose top-level variables are read as other files import them."""

    def __init__(self, files: set[Path]) -> None:
        self._modules = {file.with_suffix(""): file for file in files}
        self._folders = {folder for file in files for folder in file.parents}
        self._scopes: dict[Path, Scope | None] = {}
        self.steps = 0

    def _holds(self, module: Path) -> bool:
        return module in self._modules or module in self._folders

    def top_module(self, name: str, importer: Path) -> Meaning | None:
        """Find the package that holds `importer`, or a module beside that or beside a script."""
        for folder in importer.parents:
            if folder / "__init__" not in self._modules and self._holds(folder / name):
                return Meaning(folder / name)
        return None

    def _scope(self, module: Path) -> Scope | None:
        file = self._modules.get(module / "__init__") or self._modules.get(module)
        if file and file not in self._scopes:
            try:
                self._scopes[file] = Scope(parsed(file)[1], file, self)
            except (SyntaxError, OSError, ValueError, RecursionError, MemoryError):
                self._scopes[file] = None  # it is reported when its own turn comes
        return self._scopes[file] if file else None

    def _member(self, module: Path, name: str) -> Meaning | None:
        if self._holds(module / name):
            return Meaning(module / name)
        scope = self._scope(module)
        return scope.variable(name) if scope else None

    def starred(self, module: Meaning | None, name: str) -> Meaning | None:
        """Return what `from module import *` binds to `name`."""
        if module is None or name.startswith("_"):
            return None
        if isinstance(module.target, Path):
            return self._member(module.target, name)
        path = f"{module.target}.{name}"
        is_there = name in _names.names_in(module.target) or _names.is_listed_module(path)
        return Meaning(path) if is_there else None

    def follow(self, start: Meaning | None, members: list[str] | tuple[str, ...]) -> Meaning | None:
        for name in members:
            if start is None:
                return None
            if isinstance(start.target, str):
                start = Meaning(f"{start.target}.{name}", start.is_sure)
            elif found := self._member(start.target, name):
                start = Meaning(found.target, found.is_sure and start.is_sure)
            else:
                return None
        return start
