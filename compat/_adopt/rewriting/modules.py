"""Rewrites imports and function definitions, and compiles the result."""

from __future__ import annotations

import ast
import sys
import threading
from types import CodeType
from typing import Any

from compat._adopt.rewriting import swaps
from compat._adopt.rewriting.bindings import is_torch, stand_in_for
from compat._adopt.rewriting.guards import (
    RUNTIME,
    at,
)
from compat._adopt.rewriting.native_classes import native_classes
from compat._adopt.rewriting.truth import Truth

_MAX_DEPTH = 20_000
_deep_recursion = threading.RLock()


class _Rewriter(Truth):
    def __init__(self, tree: ast.AST, runtime: ast.expr) -> None:
        super().__init__(tree, runtime)
        calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call) and node.args]
        self._kernels = {getattr(c.args[0], "id", "") for c in calls if self._compiles(c.func)}
        self._native_classes = native_classes(tree, self.file)

    def _compiles(self, decorator: ast.AST) -> bool:
        """Whether this reads the source or bytecode of the function that it is given."""
        while isinstance(decorator, ast.Call):
            decorator = decorator.func
        for path in self.file.paths(decorator):
            parts = path.split(".")
            if parts[0] != "torch" and (
                parts[-1] in swaps.KERNEL_DECORATORS or swaps.KERNEL_COMPILERS & set(parts[:-1])
            ):
                return True
        return False

    def _visit_function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.stmt:
        if node.name in self._kernels or any(map(self._compiles, node.decorator_list)):
            return node
        body, node.body = node.body, []
        self.generic_visit(node)  # decorators and defaults belong to the scope outside
        node.body, outer, before = body, (self.builtin_values, self.in_function), self.count
        self.builtin_values, self.in_function = self.file.builtin_locals(node), True
        node.body = self.visit(ast.Module(body, [])).body
        self.builtin_values, self.in_function = outer
        if self.count > before:
            node.decorator_list.append(self.helper("rewritten", node))
            start = int(ast.get_docstring(node, clean=False) is not None)
            first = node.body[start]
            # Not a bare expression, after which a debugger would stop at this line again.
            check = ast.If(self._stop_tracing(first), [at(ast.Pass(), first)], [])
            node.body.insert(start, at(check, first))
        return node

    def _stop_tracing(self, where: ast.AST) -> ast.expr:
        """Return a false expression that leaves the bytecode tracer, cheap until that runs."""
        stop = self.call("stop_tracing", where, at(ast.Constant(True), where))
        return at(ast.BoolOp(ast.And(), [self.helper("traced_functions", where), stop]), where)

    visit_FunctionDef = visit_AsyncFunctionDef = _visit_function

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.stmt | list[ast.stmt]:
        if node in self._native_classes:
            return self._native_classes[node]
        self.generic_visit(node)
        if len(node.bases) > 1 and any(map(self.file.paths, node.bases)):
            bases = self.call("compatible_bases", node.bases[0], *node.bases)
            node.bases = [at(ast.Starred(bases, ast.Load()), bases)]
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        outer, before, self.in_function = self.in_function, self.count, True
        self.generic_visit(node)
        self.in_function = outer
        if self.count == before:
            return node
        node.body = at(ast.BoolOp(ast.Or(), [self._stop_tracing(node), node.body]), node.body)
        return self.call("rewritten", node, node)

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.ExceptHandler:
        self.generic_visit(node)
        node.type = node.type and self.call("caught", node.type, node.type)
        return node

    def visit_TypeAlias(self, node: ast.stmt) -> ast.stmt:
        return node

    def visit_Import(self, node: ast.Import) -> ast.stmt:
        names = []
        for alias in node.names:
            if not is_torch(alias.name):
                names.append(alias)
                continue
            self.count += 1
            top = alias.name.partition(".")[0]
            names.append(at(ast.alias(stand_in_for(alias.name), alias.asname or top), node))
            if not alias.asname and alias.name != top:  # it binds the top package
                names.append(at(ast.alias(stand_in_for(top), top), node))
        node.names = names
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt:
        if node.module and not node.level and is_torch(node.module):
            self.count += 1
            node.module = stand_in_for(node.module)
        return node


def compile_adopted(
    tree: Any, path: str, runtime: ast.expr | None = None, flags: int = 0, optimize: int = -1
) -> CodeType:
    """Compile a module or an expression. It imports the runtime, unless `runtime` gives it."""
    with _deep_recursion:
        # A long chain of `elif` or `+` is as deep as it is long, and each level takes frames here.
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(limit, _MAX_DEPTH))
        try:
            for node in ast.walk(tree):  # pytest leaves some of its nodes with no end
                if hasattr(node, "lineno") and getattr(node, "end_lineno", None) is None:
                    node.end_lineno, node.end_col_offset = node.lineno, node.col_offset  # type: ignore[attr-defined]
            rewriter = _Rewriter(tree, runtime or ast.Name(RUNTIME, ast.Load()))
            rewriter.visit(tree)
            if rewriter.count and runtime is None:
                _import_runtime(tree)
            mode = "eval" if isinstance(tree, ast.Expression) else "exec"
            code: CodeType = compile(tree, path, mode, flags, True, optimize)
            return code
        finally:
            sys.setrecursionlimit(limit)


def _import_runtime(tree: ast.Module) -> None:
    position = int(ast.get_docstring(tree, clean=False) is not None)
    while getattr(tree.body[position], "module", None) == "__future__":
        position += 1
    following = tree.body[position]
    alias = at(ast.alias("compat._adopt.runtime", RUNTIME), following)
    tree.body.insert(position, at(ast.Import([alias]), following))
