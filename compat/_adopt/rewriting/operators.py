"""Rewrites operators and augmented assignments."""

from __future__ import annotations

import ast
import copy
from typing import Any

from compat._adopt.rewriting.guards import (
    OPERATORS,
    RUNTIME,
    Guards,
    at,
    is_simple,
    is_text,
    name_at,
)
from compat._dtypes import CATEGORY
from compat.torch._types import DTYPE_ALIASES

_DTYPES = frozenset(f"torch.{name}" for name in (*CATEGORY, *DTYPE_ALIASES))
_UNREPEATABLE = (ast.NamedExpr, ast.comprehension, ast.Lambda)  # they bind names


class Operators(Guards):
    def _variables_of(self, node: ast.expr) -> list[ast.Name] | None:
        """Return the names in arithmetic that has no other part which might be a tensor."""
        names, pending = {}, [node]
        while pending:
            part = pending.pop()
            if isinstance(part, ast.BinOp):
                pending += [part.right, part.left]
            elif isinstance(part, ast.Name):
                names.update({} if self.is_no_tensor(part) else {part.id: part})
            elif not self.is_no_tensor(part) or any(
                isinstance(n, _UNREPEATABLE) for n in ast.walk(part)
            ):
                return None
        return list(names.values())

    def _tested_once(self, node: Any, formula: ast.expr) -> tuple[ast.expr, Any, Any] | None:
        """Return one test for a whole formula, its form for builtin values, and its guarded one."""
        names = self._variables_of(formula) if self.in_function else None
        if not names or all(map(is_simple, (formula.left, formula.right))):  # type: ignore[attr-defined]
            return None
        test = self.have_types_in("BUILTIN", names)
        known, self.builtin_values = (
            self.builtin_values,
            self.builtin_values | {n.id for n in names},
        )
        plain = self.visit(copy.deepcopy(node))
        self.builtin_values, self.in_function = known, False
        guarded = self.visit(node)
        self.in_function = True
        return test, plain, guarded

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        if is_text(node.left) and isinstance(node.op, ast.Mod):
            node.left, node.right = self.visit(node.left), self.shown(node.right)
            return node
        if isinstance(node.op, ast.Mod) and isinstance(node.right, (ast.Tuple, ast.Dict)):
            return self.call("filled_in", node, self.visit(node.left), self.visit(node.right))
        if forms := self._tested_once(node, node):
            return at(ast.IfExp(*forms), node)
        needs_no_guard = self.is_no_tensor(node) or is_text(node.left)
        self.generic_visit(node)
        if needs_no_guard:
            return node
        guard = self.call(f"op_{OPERATORS[type(node.op)]}", node, node.left, node.right)
        return self.unless_numbers(node, guard, node.left, node.right)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        needs_no_guard = self.is_no_tensor(node)
        self.generic_visit(node)
        if needs_no_guard:
            return node
        guard = self.call(f"op_{OPERATORS[type(node.op)]}", node, node.operand)
        return self.unless_plain(node, guard, node.operand)

    def _is_native(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> bool:
        if isinstance(op, (ast.In, ast.NotIn)):
            if isinstance(right, (ast.Set, ast.Dict)) or is_text(right):
                return True
            return self.is_no_tensor(left) and self._is_of_constants(right)
        if isinstance(op, (ast.Is, ast.IsNot)):
            is_constant = isinstance(left, ast.Constant) or isinstance(right, ast.Constant)
            return is_constant or not (self._names_a_dtype(left) or self._names_a_dtype(right))
        return self.is_no_tensor(left) and self.is_no_tensor(right)

    def _is_of_constants(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Call):
            return self.file.builtin(node.func) == "range"
        return all(isinstance(item, ast.Constant) for item in getattr(node, "elts", [node]))

    def _names_a_dtype(self, node: ast.expr) -> bool:
        name = getattr(node, "id", None) or getattr(node, "attr", "")
        return "dtype" in name.lower() or not _DTYPES.isdisjoint(self.file.paths(node))

    def _link(self, link: ast.Compare, is_tested: bool) -> ast.expr:
        (op,), left, (right,) = link.ops, link.left, link.comparators
        if isinstance(op, (ast.Is, ast.IsNot)):
            same = self.call("is_same", link, left, right)
            return same if isinstance(op, ast.Is) else at(ast.UnaryOp(ast.Not(), same), link)
        searches = isinstance(op, (ast.In, ast.NotIn))
        kind = "test" if is_tested and not searches else "op"
        guard = self.call(f"{kind}_{OPERATORS[type(op)]}", link, left, right)
        if not searches:
            return self.unless_numbers(link, guard, left, right)
        if not (self.in_function and is_simple(left)):
            return guard
        if self._is_of_constants(right) and not isinstance(right, ast.Call):
            return self.unless_plain(link, guard, left)
        if not is_simple(right):
            return guard
        return at(ast.IfExp(self.has_type_in("HASHED", right), link, guard), link)

    def visit_Compare(self, node: ast.Compare, is_tested: bool = False) -> ast.expr:
        if isinstance(node.ops[0], (ast.In, ast.NotIn)) and self.is_sys_modules(
            node.comparators[0]
        ):
            node.left = self.call("module_key", node.left, self.visit(node.left))
            return node
        parts = [node.left, *node.comparators]
        native = list(map(self._is_native, parts, node.ops, parts[1:]))
        self.generic_visit(node)
        parts = [node.left, *node.comparators]
        if all(native):
            return node
        if not all(map(is_simple, parts[1:-1])):
            if all(type(op) in OPERATORS for op in node.ops):  # Python keeps the short circuit
                node.left, *node.comparators = [self.call("Operand", x, x) for x in parts]
            return node
        links = []
        for left, op, right, is_native in zip(parts, node.ops, parts[1:], native, strict=False):
            link = at(ast.Compare(left, [op], [right]), node)
            links.append(link if is_native else self._link(link, is_tested))
        return links[0] if len(links) == 1 else at(ast.BoolOp(ast.And(), links), node)

    def is_sys_modules(self, node: ast.AST) -> bool:
        return "sys.modules" in self.file.paths(node)

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        target, helper = node.target, f"op_i{OPERATORS[type(node.op)]}"
        if is_text(node.value) or (self.is_no_tensor(target) and self.is_no_tensor(node.value)):
            return self.generic_visit(node)
        if isinstance(target, ast.Name):
            if forms := self._tested_once(
                node, ast.BinOp(name_at(target.id, target), node.op, node.value)
            ):
                return at(ast.If(forms[0], [forms[1]], [forms[2]]), node)
            value, old = self.visit(node.value), name_at(target.id, target)
            guarded = at(ast.Assign([target], self.call(helper, node, old, value)), node)
            choice = self.unless_numbers(old, old, old, value)
            if not isinstance(choice, ast.IfExp):
                return guarded
            return at(ast.If(choice.test, [node], [guarded]), node)
        # `f().a += v` becomes `t = f(); t.a = iadd(t.a, v)`, and `t` is dropped at once.
        rebinds = any(isinstance(inner, ast.NamedExpr) for inner in ast.walk(node))
        fields, setup, temporaries = dict(ast.iter_fields(target)), [], []
        for field in ("value", "slice"):
            part = fields.get(field)
            if part is not None and (rebinds or not is_simple(part)):
                temporaries.append(f"{RUNTIME}{field}__")
                store = name_at(temporaries[-1], part, ast.Store)
                setup.append(at(ast.Assign([store], self.visit(part)), node))
                fields[field] = name_at(temporaries[-1], part)
        old, new = (
            self.visit(at(type(target)(**{**fields, "ctx": context()}), target))
            for context in (ast.Load, ast.Store)
        )
        update: ast.stmt = at(
            ast.Assign([new], self.call(helper, node, old, self.visit(node.value))), node
        )
        for name, assignment in reversed(list(zip(temporaries, setup, strict=True))):
            drop = at(ast.Delete([name_at(name, node, ast.Del)]), node)
            block = [assignment, at(ast.Try([update], [], [], [drop]), node)]
            update = at(ast.If(at(ast.Constant(True), node), block, []), node)
        return update
