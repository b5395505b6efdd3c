"""Rewrites tests of truth. Paddle takes a tensor for true only above zero, so not -1 or NaN."""

from __future__ import annotations

import ast
from typing import Any

from compat._adopt.rewriting.calls import Calls


class Truth(Calls):
    def _is_boolean(self, node: ast.expr) -> bool:
        """Whether the frameworks agree on the truth of `node`, as they do for a mask."""
        if isinstance(node, ast.BoolOp):
            return all(map(self._is_boolean, node.values))
        return isinstance(node, ast.Compare) or self.is_no_tensor(node)

    def _tested(self, node: ast.expr) -> Any:
        """Visit an expression of which only the truth is used."""
        if isinstance(node, ast.BoolOp):
            node.values = [self._tested(value) for value in node.values]
            return node
        if isinstance(node, ast.Compare):
            return self.visit_Compare(node, is_tested=True)
        return self.visit(node) if self._is_boolean(node) else self.wrapped("truth", node)

    def _visit_branch(self, node: ast.If | ast.While | ast.IfExp | ast.Assert) -> ast.AST:
        test, node.test = node.test, ast.Constant(None)
        self.generic_visit(node)
        node.test = self._tested(test)
        return node

    visit_If = visit_While = visit_IfExp = visit_Assert = _visit_branch

    def visit_comprehension(self, node: Any) -> Any:
        tests, node.ifs = node.ifs, []
        super().visit_comprehension(node)
        node.ifs = [self._tested(test) for test in tests]
        return node

    def visit_match_case(self, node: ast.match_case) -> ast.match_case:
        if node.guard is not None:  # `not not` is visited as any other test
            negated = ast.copy_location(ast.UnaryOp(ast.Not(), node.guard), node.guard)
            node.guard = ast.copy_location(ast.UnaryOp(ast.Not(), negated), negated)
        return super().visit_match_case(node)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        if not isinstance(node.op, ast.Not):
            return super().visit_UnaryOp(node)
        node.operand = self._tested(node.operand)
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        """`a or b` tests `a` and may also give it, so a tensor travels in a box."""
        *tested, last = node.values
        if all(map(self._is_boolean, tested)):
            return self.generic_visit(node)  # type: ignore[no-any-return]
        node.values = [*[self.wrapped("boxed", value) for value in tested], self.visit(last)]
        return self.call("unboxed", node, node)
