"""Builds the calls into the runtime."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import Any, TypeVar

from compat._adopt.rewriting.bindings import Bindings

Node = TypeVar("Node", bound=ast.AST)


RUNTIME = "__compat__"  # a dunder is neither mangled in a class nor exported by `import *`


OPERATORS: dict[type, str] = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.Mod: "mod"},
    **{ast.FloorDiv: "floordiv", ast.Pow: "pow", ast.MatMult: "matmul", ast.BitAnd: "and"},
    **{ast.BitOr: "or", ast.BitXor: "xor", ast.LShift: "lshift", ast.RShift: "rshift"},
    **{ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"},
    **{ast.In: "in", ast.NotIn: "not_in", ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert"},
}


_LOOPS = (ast.For, ast.While, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_AS_WRITTEN = ("annotation", "returns", "pattern", "type_params")  # turned into text, or no calls


def at(node: Node, where: Any) -> Node:
    return ast.copy_location(node, where)


def is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.JoinedStr) or (
        isinstance(node, ast.Constant) and isinstance(node.value, (str, bytes))
    )


def is_simple(node: ast.AST) -> bool:
    """Whether evaluating `node` twice is the same as once, and as quick."""
    if isinstance(node, ast.UnaryOp):
        return isinstance(node.operand, ast.Constant)
    return isinstance(node, (ast.Name, ast.Constant))


def name_at(name: str, where: ast.AST, context: type[ast.expr_context] = ast.Load) -> ast.Name:
    return at(ast.Name(name, context()), where)


def all_of(tests: list[ast.expr], where: ast.AST) -> ast.expr:
    return tests[0] if len(tests) == 1 else at(ast.BoolOp(ast.And(), tests), where)


class Guards(ast.NodeTransformer):
    def __init__(self, tree: ast.AST, runtime: ast.expr) -> None:
        self.file, self.runtime = Bindings(tree), runtime
        self.builtin_values: set[str] = set()
        self.in_function = self.in_loop = False
        self.count = 0

    def helper(self, name: str, where: ast.AST) -> ast.expr:
        self.count += 1
        runtime = at(type(self.runtime)(**dict(ast.iter_fields(self.runtime))), where)
        # On one line, or Python would move an attribute's position to its last.
        node = at(ast.Attribute(runtime, name, ast.Load()), where)
        node.end_lineno, node.end_col_offset = node.lineno, node.col_offset
        runtime.end_lineno, runtime.end_col_offset = node.lineno, node.col_offset
        return node

    def call(self, name: str, where: ast.AST, *args: ast.expr) -> ast.expr:
        return at(ast.Call(self.helper(name, where), list(args), []), where)

    def is_no_tensor(self, node: ast.AST) -> bool:
        return self.file.is_builtin_value(node, self.builtin_values)

    def unless_plain(self, plain: ast.expr, guard: ast.expr, *operands: ast.expr) -> ast.expr:
        """Spare the call, by a test in line, where the operands can be named twice."""
        if not self.in_function or not all(map(is_simple, operands)):
            return guard
        tests = [self.has_type_in("PLAIN", x) for x in operands if not self.is_no_tensor(x)]
        return at(ast.IfExp(all_of(tests, guard), plain, guard), guard)

    def unless_numbers(self, plain: ast.expr, guard: ast.expr, *operands: ast.expr) -> ast.expr:
        """As `unless_plain`, for operands that are likely to be of one type."""
        choice = self.unless_plain(plain, guard, *operands)
        if isinstance(choice, ast.IfExp):
            choice.test = self.have_types_in("PLAIN", operands)
        return choice

    def have_types_in(self, types: str, operands: Sequence[ast.expr]) -> ast.expr:
        """In a loop a likely case is tried first, since `is` takes half as long as `in`."""
        first, *rest = unknown = [x for x in operands if not self.is_no_tensor(x)]
        tests = all_of([self.has_type_in(types, x) for x in unknown], first)
        others = [self.type_of(x) for x in rest]
        if self.in_loop and rest:
            links: list[ast.cmpop] = [*[ast.Is() for _ in rest], ast.In()]
            likely = ast.Compare(self.type_of(first), links, [*others, self.helper(types, first)])
        elif self.in_loop and any(type(getattr(x, "value", None)) is int for x in operands):
            likely = ast.Compare(self.type_of(first), [ast.Is()], [self.builtin("int", first)])
        else:
            return tests
        return at(ast.BoolOp(ast.Or(), [at(likely, first), tests]), first)

    def has_type_in(self, types: str, x: ast.expr) -> ast.expr:
        return at(ast.Compare(self.type_of(x), [ast.In()], [self.helper(types, x)]), x)

    def type_of(self, x: ast.expr) -> ast.expr:
        return at(ast.Call(self.builtin("type", x), [x], []), x)

    def builtin(self, name: str, where: ast.AST) -> ast.expr:
        # The builtin is a lookup quicker, but text given to `eval` may run with no builtins.
        node = name_at(name, where)
        is_there = isinstance(self.runtime, ast.Name) and self.file.builtin(node)
        return node if is_there else self.helper(name, where)

    def wrapped(self, helper: str, node: ast.expr) -> ast.expr:
        """Visit `node`, and pass it through a helper that returns all but tensors as they are."""
        is_super = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "super"
        if is_super and helper == "view":
            return self.call("view_of_super", node, self.visit(node))
        if is_super or self.is_no_tensor(node) or self.file.is_namespace(node):
            return self.visit(node)  # type: ignore[no-any-return]
        node = self.visit(node)
        return self.unless_plain(node, self.call(helper, node, node), node)

    def shown(self, node: ast.expr) -> ast.expr:
        """Visit a value of which text is made."""
        if isinstance(node, ast.Starred):
            node.value = self.call("all_shown", node, self.visit(node.value))
            return node
        if isinstance(node, ast.Tuple):
            node.elts = [self.shown(item) for item in node.elts]
            return node
        if is_text(node) or isinstance(node, ast.Constant):
            return self.visit(node)  # type: ignore[no-any-return]
        guard = self.call("shown", node, node := self.visit(node))
        if not self.in_function or not is_simple(node):
            return guard
        return at(ast.IfExp(self.has_type_in("SCALARS", node), node, guard), node)

    def visit(self, node: ast.AST) -> Any:
        if self.in_loop or not isinstance(node, _LOOPS):
            return super().visit(node)
        self.in_loop = True
        visited, self.in_loop = super().visit(node), False
        return visited

    def generic_visit(self, node: Any) -> Any:
        kept = {field: getattr(node, field) for field in _AS_WRITTEN if getattr(node, field, None)}
        for field in kept:
            setattr(node, field, None)
        super().generic_visit(node)
        for field, value in kept.items():
            setattr(node, field, value)
        return node
