"""Rewrites the calls that would reach a tensor from C, or look for torch by name."""

from __future__ import annotations

import ast
import sys
from typing import Any

import numpy as np

from compat._adopt.rewriting import swaps
from compat._adopt.rewriting.guards import (
    at,
    is_text,
)
from compat._adopt.rewriting.members import Members


class Calls(Members):
    def visit_Call(self, node: ast.Call) -> ast.expr:
        callee, paths = node.func, self.file.paths(node.func)
        names = {path.rpartition(".")[2] for path in paths}
        name = callee.id if isinstance(callee, ast.Name) else ""
        builtin, first = self.file.builtin(callee), node.args[0] if node.args else None
        is_plain_first = first is not None and not isinstance(first, ast.Starred)
        arguments = [*node.args, *[keyword.value for keyword in node.keywords]]
        may_lend = not all(map(self.is_no_tensor, arguments))
        reads_module = getattr(callee, "attr", "") == "get" and self.is_sys_modules(callee.value)  # type: ignore[attr-defined]
        node.func = self._visit_callee(node)
        node.keywords = [self.visit(keyword) for keyword in node.keywords]
        node.args = [self._visit_argument(arg, arg is first, builtin, paths) for arg in node.args]
        if builtin in swaps.SHOWING:
            return node
        if builtin in ("max", "min", "sorted"):
            self._swap_key(node)
        if name == "map" and getattr(first, "id", "") in swaps.BUILTINS:
            node.args[0] = self.call("swapped", node, node.args[0])
        elif builtin in ("eval", "exec") and is_plain_first:
            mode = at(ast.Constant(builtin), node)
            node.args[0] = self.call("compiled", node, node.args[0], mode)
        elif builtin == "compile" and len(node.args) < 6:
            node.func = self.helper("remembering_compile", callee)
        elif reads_module and is_plain_first:
            node.args[0] = self.call("module_key", node, node.args[0])
        elif name in swaps.BUILTINS and (name != "type" or len(node.args) == 1):
            return self._builtin_call(node, builtin)
        elif name == "__import__" or names & swaps.PROBES:
            node.func = self.call("probe", callee, node.func)
        elif builtin == "isinstance" and self._names_a_protocol(node):
            node.func = self.helper("is_instance", callee)
        elif paths & swaps.STANDARD:
            node.func = self.call("swapped", callee, node.func)
        elif any(path.startswith("math.") or _is_ufunc(path) for path in paths):
            return self._builtin_call(node, None)
        elif may_lend and getattr(callee, "attr", "") in swaps.LOGGING and _has_template(node):
            return self._prepared("logged", node)
        elif may_lend and paths and (all(map(_is_third_party, paths)) or paths & swaps.PICKERS):
            return self._prepared("lending", node)
        return node

    def _swap_key(self, node: ast.Call) -> None:
        for keyword in node.keywords:
            if keyword.arg == "key" and self.file.builtin(keyword.value) in swaps.BUILTINS:
                keyword.value = self.call("swapped", keyword.value, keyword.value)

    def _prepared(self, helper: str, node: ast.Call) -> ast.expr:
        """Have a helper prepare the call, which is then made from the caller's own frame."""
        ready = ast.Call(self.helper(helper, node), [node.func, *node.args], node.keywords)
        return at(ast.Call(at(ready, node), [], []), node)

    def _visit_callee(self, node: ast.Call) -> ast.expr:
        callee: ast.expr = self.visit(node.func)
        if not isinstance(callee, ast.Attribute) or self.file.is_namespace(callee.value):
            return callee
        if callee.attr in ("format", "format_map"):
            name = at(ast.Constant(callee.attr), callee)
            return self.call("format_method", callee, callee.value, name)
        if callee.attr in ("__repr__", "__str__") and not node.args:
            callee.value = self.call("shown", callee, callee.value)
        if callee.attr in swaps.SEARCHES and node.args and not is_text(callee.value):
            name = at(ast.Constant(callee.attr), callee)
            return self.call("search_method", callee, callee.value, name)
        return callee

    def _visit_argument(
        self, arg: ast.expr, is_first: bool, builtin: str | None, paths: set[str]
    ) -> Any:
        if builtin == "print" or (builtin in swaps.SHOWING and is_first):
            return self.shown(arg)
        if isinstance(arg, ast.Starred):
            return self.visit(arg)
        if builtin in swaps.ITERATING and (builtin == "zip" or is_first != (builtin == "map")):
            return self.wrapped("rows", arg)
        if (is_first and paths & swaps.ARRAY_READERS) or any(map(_is_ufunc_method, paths)):
            return self.wrapped("for_numpy", arg)
        return self.visit(arg)

    def _names_a_protocol(self, node: ast.Call) -> bool:
        paths = [path for part in ast.walk(node) for path in self.file.paths(part)]
        return any(path.rpartition(".")[2] in swaps.PROTOCOLS for path in paths)

    def _builtin_call(self, node: ast.Call, builtin: str | None) -> ast.expr:
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
        reads_inside = name in swaps.READING_INSIDE
        reads_inside |= name in ("max", "min") and len(node.args) == 1
        if not reads_inside and all(map(self.is_no_tensor, node.args)):
            return node
        # By identity, unless it is surely the builtin, so that a name which shadows it is safe.
        ours = self.helper(f"builtin_{builtin}", node.func) if builtin else None
        guard = at(
            ast.Call(ours or self.call("swapped", node.func, node.func), node.args, node.keywords),
            node,
        )
        is_direct = reads_inside or node.keywords or builtin == "type"
        return guard if is_direct else self.unless_plain(node, guard, *node.args)


def _has_template(node: ast.Call) -> bool:
    texts = [arg.value for arg in node.args[:-1][:2] if isinstance(arg, ast.Constant)]
    return any(isinstance(text, str) and "%" in text for text in texts)


def _is_ufunc(path: str) -> bool:
    module, _, name = path.rpartition(".")
    return module == "scipy.special" or (module == "numpy" and type(vars(np).get(name)) is np.ufunc)


def _is_ufunc_method(path: str) -> bool:
    owner, _, name = path.rpartition(".")
    return name in swaps.UFUNC_METHODS and _is_ufunc(owner)


def _is_third_party(path: str) -> bool:
    top = path.partition(".")[0]
    return bool(top) and top not in ("torch", "numpy", *sys.stdlib_module_names)
