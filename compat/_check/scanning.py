"""Finds the problems of one file."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.util import decode_source
from pathlib import Path
from typing import Any, Literal, NamedTuple

from compat._adopt.rewriting.bindings import Bindings, is_torch
from compat._adopt.rewriting.members import unguarded_in
from compat._check.lookup import keywords_of, lacking_methods, look_up
from compat.torch._missing import unsupported
from compat.torch._names import VERSION
from compat.torch._table import METHODS

Severity = Literal["error", "warning", "note"]
MAX_BYTES = 16 * 2**20


class Problem(NamedTuple):
    path: str
    line: int
    column: int
    severity: Severity
    kind: str
    name: str
    message: str


@dataclass
class Scan:
    """What one file holds."""

    path: Path
    problems: list[Problem] = field(default_factory=list)
    imports: dict[str, Any] = field(default_factory=dict)
    """Each absolute import, with its first node."""
    references: int = 0
    covered: int = 0
    lines: list[str] = field(default_factory=list)

    def add(self, node: Any, severity: Severity, kind: str, name: str, message: str) -> None:
        line, offset = getattr(node, "lineno", None) or 1, getattr(node, "col_offset", 0)
        # The parser counts bytes, and an editor characters.
        before = self.lines[line - 1].encode()[:offset] if line <= len(self.lines) else b""
        column = len(before.decode(errors="ignore")) + 1
        self.problems.append(Problem(str(self.path), line, column, severity, kind, name, message))


def scan(path: Path) -> Scan:
    found = Scan(path)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES // 2**20} MiB. Check the other files by name.")
        source = path.read_bytes()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(source, str(path))
        found.lines = decode_source(source).split("\n")
    except SyntaxError as error:
        place = str(path), max(error.lineno or 1, 1), max(error.offset or 1, 1)
        found.problems.append(Problem(*place, "error", "syntax", "", error.msg))
    except (OSError, ValueError, RecursionError, MemoryError) as error:
        found.add(None, "error", "unreadable", "", f"the file cannot be read: {error}")
    else:
        _Scanner(found, tree).run()
    return found


class _Scanner:
    def __init__(self, found: Scan, tree: ast.Module) -> None:
        self.found, self.tree, self.file = found, tree, Bindings(tree)
        self.uses_torch = any(is_torch(p) for paths in self.file.imports.values() for p in paths)

    def run(self) -> None:
        # Not by recursion, since a long chain of `elif` or `+` is deep.
        pending: list[tuple[ast.AST, ast.AST, bool]] = [(self.tree, self.tree, False)]
        while pending:
            node, parent, is_optional = pending.pop()
            if isinstance(node, (ast.Name, ast.Attribute)) and (path := self._torch_path(node)):
                self._reference(node, parent, path, is_optional)
                continue
            self._inspect(node, is_optional)
            for child, may_fail in _running_children(node):
                pending.append((child, node, is_optional or may_fail))
        self.found.problems.sort()

    def _torch_path(self, node: ast.Name | ast.Attribute) -> str | None:
        root: ast.AST = node
        while isinstance(root, ast.Attribute):
            root = root.value
        if not isinstance(root, ast.Name) or root.id not in self.file.imports:
            return None
        paths = self.file.paths(node)
        is_sure = len(paths) == 1 and (root.id == "torch" or root.id not in self.file.rebound)
        return min(paths) if is_sure and is_torch(min(paths)) else None

    def _reference(self, node: ast.expr, parent: Any, path: str, is_optional: bool) -> None:
        found, looked_up = self.found, look_up(path)
        name, before = looked_up.path, len(found.problems)
        is_called = getattr(parent, "func", None) is node
        severity: Severity = "warning" if is_optional else "error"
        if isinstance(getattr(node, "ctx", None), ast.Store):
            member = name.removeprefix("torch.Tensor.")
            if member != name and (member not in METHODS or member.startswith("__")):
                found.add(node, "warning", "hole", name, f"assigning to {name} changes no tensor")
        elif looked_up.state == "unknown":
            found.add(
                node, "warning", "unknown-name", name, f"torch {VERSION} has no {name} either"
            )
        elif looked_up.state == "no member":
            found.add(node, severity, "missing-member", name, f"compat lacks {name}")
        elif looked_up.state == "missing":
            # Naming it, comparing with it and `isinstance` all work.
            is_used = is_called or isinstance(
                parent, (ast.ClassDef, ast.FunctionDef, ast.keyword, ast.withitem)
            )
            if getattr(getattr(parent, "func", None), "id", "") not in ("isinstance", "issubclass"):
                reason = str(unsupported(name)).partition(". ")[0]
                found.add(node, severity if is_used else "warning", "missing-name", name, reason)
        elif is_called and (known := keywords_of(path)) is not None:
            for keyword in parent.keywords:
                if keyword.arg and keyword.arg not in known:
                    found.add(
                        keyword,
                        severity,
                        "keyword",
                        name,
                        f"{name} takes no {keyword.arg}= in compat",
                    )
        found.references += 1
        found.covered += len(found.problems) == before

    def _inspect(self, node: ast.AST, is_optional: bool) -> None:
        add = self.found.add
        if isinstance(node, ast.Import):
            for alias in node.names:
                self.found.imports.setdefault(alias.name, node)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            for alias in node.names:
                self.found.imports.setdefault(f"{node.module}.{alias.name}", node)
        elif isinstance(node, ast.Call):
            self._call(node)
        elif isinstance(node, ast.MatchClass) and "torch.Tensor" in self.file.paths(node.cls):
            if names := unguarded_in(node):
                add(node, "error", "hole", names, f"a class pattern cannot read a tensor's {names}")
        elif isinstance(node, ast.FunctionDef) and node.name == "__torch_dispatch__":
            add(node, "error", "hole", node.name, f"a class with {node.name} can have no instances")

    def _call(self, node: ast.Call) -> None:
        add, method = self.found.add, getattr(node.func, "attr", "")
        for keyword in node.keywords:
            if keyword.arg == "create_graph" and getattr(keyword.value, "value", True) is not False:
                add(
                    keyword,
                    "note",
                    "higher-order",
                    "create_graph",
                    "create_graph needs higher_order=True",
                )
        if method in lacking_methods() and not self.file.paths(node.func):
            name = f"torch.Tensor.{method}"
            add(
                node.func,
                "warning",
                "missing-member",
                name,
                f"if this is a tensor: compat lacks {name}",
            )


def _running_children(node: ast.AST) -> Iterator[tuple[ast.AST, bool]]:
    """Yield the children that may run, and whether the code is prepared for each to be absent."""
    test = getattr(node, "test", None)
    if "TYPE_CHECKING" in (getattr(test, "id", None), getattr(test, "attr", None)):
        yield from ((child, False) for child in getattr(node, "orelse", []))
        return
    asks = test is not None and any(getattr(part, "id", "") == "hasattr" for part in ast.walk(test))
    for name, value in ast.iter_fields(node):
        if name not in ("annotation", "returns", "ctx"):
            may_fail = name == "body" and (asks or bool(getattr(node, "handlers", None)))
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield child, may_fail
