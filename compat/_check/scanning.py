"""Finds the problems of one file."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.util import decode_source
from pathlib import Path
from typing import Any, Literal, NamedTuple

from compat._adopt.rewriting.bindings import Bindings, is_torch
from compat._adopt.rewriting.members import unguarded_in
from compat._check.lookup import keywords_of, lacking_members, look_up
from compat._check.naming import SCOPES, Package, Scope, parsed
from compat.torch._missing import unsupported
from compat.torch._names import VERSION
from compat.torch._nodes import REFUSED
from compat.torch._table import METHODS

Severity = Literal["error", "warning", "note"]
_OUTSIDE_A_DEFINITION = ("decorator_list", "args", "bases", "keywords")
_ASKING = frozenset(
    "hasattr is_scripting is_tracing _get_tracing_state is_compiling is_exporting "
    "is_in_onnx_export is_sparse is_sparse_csr is_quantized is_nested is_mkldnn".split()
)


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


def scan(path: Path, package: Package) -> Scan:
    found = Scan(path)
    try:
        source, tree = parsed(path)
        found.lines = decode_source(source).split("\n")
    except SyntaxError as error:
        place = str(path), max(error.lineno or 1, 1), max(error.offset or 1, 1)
        found.problems.append(Problem(*place, "error", "syntax", "", error.msg))
    except (OSError, ValueError, RecursionError, MemoryError) as error:
        found.add(None, "error", "unreadable", "", f"the file cannot be read: {error}")
    else:
        _Scanner(found, tree, Scope(tree, path.resolve(), package)).run()
    return found


class _Scanner:
    def __init__(self, found: Scan, tree: ast.Module, scope: Scope) -> None:
        self.found, self.tree, self.scope, self.file = found, tree, scope, Bindings(tree)
        self.uses_torch = any(is_torch(p) for paths in self.file.imports.values() for p in paths)

    def run(self) -> None:
        # Not by recursion, since a long chain of `elif` or `+` is deep.
        pending: list[tuple[ast.AST, ast.AST, Scope, bool]]
        pending = [(self.tree, self.tree, self.scope, False)]
        while pending:
            node, parent, scope, is_optional = pending.pop()
            meaning = scope.meaning(node) if _may_name_something(node) else None
            if meaning and isinstance(meaning.target, str):
                self._reference(node, parent, meaning.target, is_optional or not meaning.is_sure)
                continue
            self._inspect(node, parent)
            inner = scope.inner(node) if isinstance(node, SCOPES) else scope
            for field_name, child, may_fail in _running_children(node):
                own = scope if field_name in _OUTSIDE_A_DEFINITION else inner
                pending.append((child, node, own, is_optional or may_fail))
        self.found.problems.sort()

    def _reference(self, node: ast.AST, parent: Any, path: str, is_optional: bool) -> None:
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

    def _inspect(self, node: ast.AST, parent: ast.AST) -> None:
        add = self.found.add
        if isinstance(node, ast.Import):
            for alias in node.names:
                self.found.imports.setdefault(alias.name, node)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            for alias in node.names:
                self.found.imports.setdefault(f"{node.module}.{alias.name}", node)
        elif isinstance(node, ast.Call):
            self._call(node)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            self._member(node, getattr(parent, "func", None) is node)
        elif isinstance(node, ast.MatchClass) and "torch.Tensor" in self.file.paths(node.cls):
            if names := unguarded_in(node):
                add(node, "error", "hole", names, f"a class pattern cannot read a tensor's {names}")
        elif isinstance(node, ast.FunctionDef) and node.name == "__torch_dispatch__":
            add(node, "error", "hole", node.name, f"a class with {node.name} can have no instances")

    def _member(self, node: ast.Attribute, is_called: bool) -> None:
        """The source does not tell whether the object is a tensor, so these are only warnings."""
        is_of_node = getattr(node.value, "attr", None) == "grad_fn"
        if node.attr == "next_functions" or (is_of_node and node.attr in REFUSED):
            message = "Paddle's graph has other nodes and edges than torch's, so this raises"
            self.found.add(node, "warning", "hole", f"grad_fn.{node.attr}", message)
        is_likely = is_called or (self.uses_torch and getattr(node.value, "id", "") != "self")
        if is_likely and node.attr in lacking_members() and not self.file.paths(node):
            name = f"torch.Tensor.{node.attr}"
            message = f"if this is a tensor: compat lacks {name}"
            self.found.add(node, "warning", "missing-member", name, message)

    def _call(self, node: ast.Call) -> None:
        for keyword in node.keywords:
            if keyword.arg == "create_graph" and getattr(keyword.value, "value", True) is not False:
                message = "create_graph needs higher_order=True"
                self.found.add(keyword, "note", "higher-order", "create_graph", message)


def _may_name_something(node: ast.AST) -> bool:
    if isinstance(node, ast.Name):
        return isinstance(node.ctx, ast.Load)
    return isinstance(node, (ast.Attribute, ast.Call))


def _doubtful_branches(test: ast.AST) -> tuple[str, ...]:
    """Name the branches of an `if` that are there for another torch, or for a mode that is off."""
    words = {getattr(part, "id", None) or getattr(part, "attr", "") for part in ast.walk(test)}
    if any("version" in word.lower() for word in words):
        return "body", "orelse"
    if words.isdisjoint(_ASKING):
        return ()
    is_negated = isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not)
    return ("orelse",) if is_negated else ("body",)


def _running_children(node: ast.AST) -> Iterator[tuple[str, ast.AST, bool]]:
    """Yield the children that may run, with their field, and whether the code can do without."""
    test = getattr(node, "test", None)
    if "TYPE_CHECKING" in (getattr(test, "id", None), getattr(test, "attr", None)):
        yield from (("orelse", child, False) for child in _listed(getattr(node, "orelse", [])))
        return
    doubtful = _doubtful_branches(test) if test else ("body",) * bool(getattr(node, "handlers", 0))
    for name, value in ast.iter_fields(node):
        if name not in ("annotation", "returns", "ctx"):
            for child in _listed(value):
                if isinstance(child, ast.AST):
                    yield name, child, name in doubtful


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
