"""Rewrites attributes, subscripts, loops and patterns."""

from __future__ import annotations

import ast
from typing import Any

from compat._adopt.rewriting.guards import (
    OPERATORS,
    at,
    is_simple,
    is_text,
)
from compat._adopt.rewriting.operators import Operators
from compat.torch._names import TENSOR_MEMBERS

_DUNDERS = [*OPERATORS.values(), *"abs bool contains float getitem index int iter setitem".split()]


GUARDED_MEMBERS = frozenset(
    [name for name in TENSOR_MEMBERS if not name.startswith("__")]
    + [f"__{side}{name}__" for name in _DUNDERS for side in ("", "r", "i")]
) & TENSOR_MEMBERS | {"to_real", "to_complex"}

_INDEX_PARTS = (ast.Constant, ast.Name, ast.Slice, ast.Tuple, ast.UnaryOp, ast.USub, ast.Load)


class Members(Operators):
    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        if self._is_swapped(node):
            return self.call("swapped", node, node)
        if node.attr == "__class__" and isinstance(node.ctx, ast.Load):
            return self.call("class_of", node, self.visit(node.value))
        if node.attr == "__getattribute__" and isinstance(node.ctx, ast.Load):
            return self.call("attribute_getter", node, self.visit(node.value))
        if node.attr in ("__name__", "__module__") and isinstance(node.ctx, ast.Load):
            return self.call("as_torch_names", node, self.generic_visit(node))
        if node.attr in ("exec_module", "load_module") and isinstance(node.ctx, ast.Load):
            node.value = self.call("adopting_loader", node.value, self.visit(node.value))
            return node
        if node.attr not in GUARDED_MEMBERS:
            return self.generic_visit(node)  # type: ignore[no-any-return]
        node.value = self.wrapped("view", node.value)
        return node

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self.call("swapped", node, node) if self._is_swapped(node) else node

    def _is_swapped(self, node: ast.Name | ast.Attribute) -> bool:
        paths = self.file.paths(node) if isinstance(node.ctx, ast.Load) else ()
        return any(path.rpartition(".")[0] == "operator" for path in paths)

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        may_be_tensor = not (isinstance(node.slice, ast.Slice) or self.is_no_tensor(node.slice))
        # The index is then written twice, so it must be small and bind no name.
        is_one_lookup = not self.is_no_tensor(node.value) and not self.file.is_namespace(node.value)
        is_one_lookup &= all(isinstance(part, _INDEX_PARTS) for part in ast.walk(node.slice))
        node.slice = self.visit(node.slice)
        if self.is_sys_modules(node.value) and isinstance(node.ctx, ast.Load):
            node.slice = self.call("module_key", node.slice, node.slice)
        elif is_text(node.slice):
            node.value = self.visit(node.value)
        elif isinstance(node.ctx, ast.Load) and (may_be_tensor or is_one_lookup):
            node.value = self.visit(node.value)
            guard = self.call("item_of", node, node.value, node.slice)
            tested = [node.value, node.slice] if may_be_tensor else [node.value]
            return self.unless_plain(node, guard, *tested)
        elif isinstance(node.ctx, ast.Store) and may_be_tensor and is_simple(node.slice):
            owner = self.visit(node.value)
            guard = self.call("target", node, owner, node.slice)
            node.value = self.unless_plain(owner, guard, owner, node.slice)
        else:
            node.value = self.wrapped("view", node.value)
        return node

    def visit_Slice(self, node: ast.Slice) -> ast.expr:
        node.lower = node.lower and self.wrapped("position", node.lower)
        node.upper = node.upper and self.wrapped("position", node.upper)
        node.step = node.step and self.visit(node.step)
        return node

    def _visit_loop(self, node: ast.For | ast.comprehension) -> Any:
        rows, node.iter = self.wrapped("rows", node.iter), ast.Constant(None)
        self.generic_visit(node)
        node.iter = rows
        return node

    visit_For = visit_comprehension = _visit_loop

    def visit_Starred(self, node: ast.Starred) -> ast.expr:
        if not isinstance(node.ctx, ast.Load):
            return self.generic_visit(node)  # type: ignore[no-any-return]
        node.value = self.wrapped("rows", node.value)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.stmt:
        unpacks = all(isinstance(target, (ast.Tuple, ast.List)) for target in node.targets)
        node.value = self.wrapped("rows", node.value) if unpacks else self.visit(node.value)
        node.targets = [self.visit(target) for target in node.targets]
        return node

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.expr:
        node.value = self.shown(node.value)
        node.format_spec = node.format_spec and self.visit(node.format_spec)
        return node

    def visit_match_case(self, node: ast.match_case) -> ast.match_case:
        self.generic_visit(node)
        for pattern in ast.walk(node.pattern):
            if isinstance(pattern, ast.MatchClass) and (read := unguarded_in(pattern)):
                names = at(ast.Constant(read), pattern)
                check = self.call("is_no_tensor_pattern", pattern, pattern.cls, names)
                tests = [check, node.guard or at(ast.Constant(True), pattern)]
                node.guard = at(ast.BoolOp(ast.And(), tests), pattern)
        return node


def unguarded_in(pattern: ast.MatchClass) -> str:
    """List the members that a pattern would read as Paddle's, since it allows no call."""
    return ", ".join(sorted(set(pattern.kwd_attrs) & GUARDED_MEMBERS - {"dtype", "ndim"}))
