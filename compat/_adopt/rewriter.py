"""Rewrites a syntax tree so that whatever touches a tensor has torch's meaning.

With `r` for the runtime, and `plain(a)` for a test that `a` is of a type known to be no tensor:

    import torch.nn as nn    import compat.torch.nn as nn
    a + b                    a + b if plain(a) and plain(b) else r.add(a, b)
    x.split(2), x[i]         (x if plain(x) else r.view(x)).split(2), and likewise [i]
    x += y                   x = r.iadd(x, y)

Each part is evaluated once and in Python's order, but for bare names, and every node keeps its
place in the source, so tracebacks, coverage and debuggers show the original lines.
"""

from __future__ import annotations

import ast
import sys
import threading
from types import CodeType
from typing import Any, TypeVar

from compat._adopt import swaps
from compat._adopt.bindings import Bindings, is_torch
from compat.torch._names import TENSOR_MEMBERS

Node = TypeVar("Node", bound=ast.AST)

RUNTIME = "__compat__"  # a dunder is neither mangled in a class nor exported by `import *`
OPERATORS: dict[type, str] = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.Mod: "mod"},
    **{ast.FloorDiv: "floordiv", ast.Pow: "pow", ast.MatMult: "matmul", ast.BitAnd: "and"},
    **{ast.BitOr: "or", ast.BitXor: "xor", ast.LShift: "lshift", ast.RShift: "rshift"},
    **{ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"},
    **{ast.In: "in", ast.NotIn: "not_in", ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert"},
}
_DUNDERS = [*OPERATORS.values(), "abs", "getitem", "setitem", "contains", "iter"]
GUARDED_MEMBERS = frozenset(
    [name for name in TENSOR_MEMBERS if not name.startswith("__")]
    + [f"__{side}{name}__" for name in _DUNDERS for side in ("", "r", "i")]
) & TENSOR_MEMBERS | {"to_real", "to_complex"}
_AS_WRITTEN = ("annotation", "returns", "pattern", "type_params")  # turned into text, or no calls
_MAX_DEPTH = 20_000
_deep_recursion = threading.RLock()


def _at(node: Node, where: Any) -> Node:
    return ast.copy_location(node, where)


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.JoinedStr) or (
        isinstance(node, ast.Constant) and isinstance(node.value, (str, bytes))
    )


def _is_simple(node: ast.AST) -> bool:
    """Whether evaluating `node` twice is the same as once, and as quick."""
    if isinstance(node, ast.UnaryOp):
        return isinstance(node.operand, ast.Constant)
    return isinstance(node, (ast.Name, ast.Constant))


def _name(name: str, where: ast.AST, context: type[ast.expr_context] = ast.Load) -> ast.Name:
    return _at(ast.Name(name, context()), where)


class _Guards(ast.NodeTransformer):
    """Builds the calls into the runtime."""

    def __init__(self, tree: ast.AST, runtime: ast.expr) -> None:
        self.file, self.runtime = Bindings(tree), runtime
        self.builtin_values: set[str] = set()
        self.in_function = False
        self.count = 0

    def helper(self, name: str, where: ast.AST) -> ast.expr:
        self.count += 1
        runtime = _at(type(self.runtime)(**dict(ast.iter_fields(self.runtime))), where)
        # On one line, or Python would move an attribute's position to its last.
        node = _at(ast.Attribute(runtime, name, ast.Load()), where)
        node.end_lineno, node.end_col_offset = node.lineno, node.col_offset
        runtime.end_lineno, runtime.end_col_offset = node.lineno, node.col_offset
        return node

    def call(self, name: str, where: ast.AST, *args: ast.expr) -> ast.expr:
        return _at(ast.Call(self.helper(name, where), list(args), []), where)

    def is_no_tensor(self, node: ast.AST) -> bool:
        return self.file.is_builtin_value(node, self.builtin_values)

    def unless_plain(self, plain: ast.expr, guard: ast.expr, *operands: ast.expr) -> ast.expr:
        """Spare the call, by a test in line, where the operands can be named twice."""
        if not self.in_function or not all(map(_is_simple, operands)):
            return guard
        tests: list[ast.expr] = [
            _at(ast.Compare(self.call("type", x, x), [ast.In()], [self.helper("PLAIN", x)]), x)
            for x in operands
            if not self.is_no_tensor(x)
        ]
        test = tests[0] if len(tests) == 1 else _at(ast.BoolOp(ast.And(), tests), guard)
        return _at(ast.IfExp(test, plain, guard), guard)

    def wrapped(self, helper: str, node: ast.expr) -> ast.expr:
        """Visit `node`, and pass it through a helper that returns all but tensors as they are."""
        is_super = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "super"
        if is_super or self.is_no_tensor(node) or self.file.is_namespace(node):
            return self.visit(node)  # type: ignore[no-any-return]
        node = self.visit(node)
        return self.unless_plain(node, self.call(helper, node, node), node)

    def generic_visit(self, node: Any) -> Any:
        kept = {field: getattr(node, field) for field in _AS_WRITTEN if getattr(node, field, None)}
        for field in kept:
            setattr(node, field, None)
        super().generic_visit(node)
        for field, value in kept.items():
            setattr(node, field, value)
        return node


class _Operators(_Guards):
    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        needs_no_guard = self.is_no_tensor(node) or _is_text(node.left)
        self.generic_visit(node)
        if needs_no_guard:
            return node
        guard = self.call(f"op_{OPERATORS[type(node.op)]}", node, node.left, node.right)
        return self.unless_plain(node, guard, node.left, node.right)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        needs_no_guard = self.is_no_tensor(node)
        self.generic_visit(node)
        if needs_no_guard:
            return node
        guard = self.call(f"op_{OPERATORS[type(node.op)]}", node, node.operand)
        return self.unless_plain(node, guard, node.operand)

    def _is_native(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> bool:
        if isinstance(op, (ast.In, ast.NotIn)):
            items = getattr(right, "elts", [right])
            is_hashed = isinstance(right, (ast.Set, ast.Dict))
            if is_hashed or _is_text(left) or all(map(_is_text, items)):
                return True
        return type(op) not in OPERATORS or (self.is_no_tensor(left) and self.is_no_tensor(right))

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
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
        if not all(map(_is_simple, parts[1:-1])):
            if all(type(op) in OPERATORS for op in node.ops):  # Python keeps the short circuit
                node.left, *node.comparators = [self.call("Operand", x, x) for x in parts]
            return node
        links = []
        for left, op, right, is_native in zip(parts, node.ops, parts[1:], native, strict=False):
            link: ast.expr = _at(ast.Compare(left, [op], [right]), node)
            if not is_native:
                guard = self.call(f"op_{OPERATORS[type(op)]}", node, left, right)
                link = self.unless_plain(link, guard, left, right)
            links.append(link)
        return links[0] if len(links) == 1 else _at(ast.BoolOp(ast.And(), links), node)

    def is_sys_modules(self, node: ast.AST) -> bool:
        return "sys.modules" in self.file.paths(node)

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        target, helper = node.target, f"op_i{OPERATORS[type(node.op)]}"
        if _is_text(node.value) or (self.is_no_tensor(target) and self.is_no_tensor(node.value)):
            return self.generic_visit(node)
        if isinstance(target, ast.Name):
            value, old = self.visit(node.value), _name(target.id, target)
            guarded = _at(ast.Assign([target], self.call(helper, node, old, value)), node)
            choice = self.unless_plain(old, old, old, value)
            if not isinstance(choice, ast.IfExp):
                return guarded
            return _at(ast.If(choice.test, [node], [guarded]), node)
        # `f().a += v` becomes `t = f(); t.a = iadd(t.a, v)`, and `t` is dropped at once.
        rebinds = any(isinstance(inner, ast.NamedExpr) for inner in ast.walk(node))
        fields, setup, temporaries = dict(ast.iter_fields(target)), [], []
        for field in ("value", "slice"):
            part = fields.get(field)
            if part is not None and (rebinds or not _is_simple(part)):
                temporaries.append(f"{RUNTIME}{field}__")
                store = _name(temporaries[-1], part, ast.Store)
                setup.append(_at(ast.Assign([store], self.visit(part)), node))
                fields[field] = _name(temporaries[-1], part)
        old, new = (
            self.visit(_at(type(target)(**{**fields, "ctx": context()}), target))
            for context in (ast.Load, ast.Store)
        )
        update: ast.stmt = _at(
            ast.Assign([new], self.call(helper, node, old, self.visit(node.value))), node
        )
        for name, assignment in reversed(list(zip(temporaries, setup, strict=True))):
            drop = _at(ast.Delete([_name(name, node, ast.Del)]), node)
            block = [assignment, _at(ast.Try([update], [], [], [drop]), node)]
            update = _at(ast.If(_at(ast.Constant(True), node), block, []), node)
        return update


class _Members(_Operators):
    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        if self._is_swapped(node):
            return self.call("swapped", node, node)
        if node.attr == "__class__" and isinstance(node.ctx, ast.Load):
            return self.call("class_of", node, self.visit(node.value))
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
        node.slice = self.visit(node.slice)
        if self.is_sys_modules(node.value) and isinstance(node.ctx, ast.Load):
            node.slice = self.call("module_key", node.slice, node.slice)
        elif _is_text(node.slice):
            node.value = self.visit(node.value)
        else:
            node.value = self.wrapped("view", node.value)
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
        node.value = self.wrapped("shown", node.value)
        node.format_spec = node.format_spec and self.visit(node.format_spec)
        return node

    def visit_match_case(self, node: ast.match_case) -> ast.match_case:
        self.generic_visit(node)
        for pattern in ast.walk(node.pattern):
            if isinstance(pattern, ast.MatchClass):
                read = set(pattern.kwd_attrs) & GUARDED_MEMBERS - {"dtype", "ndim"}
                if read:
                    names = _at(ast.Constant(", ".join(sorted(read))), pattern)
                    check = self.call("is_no_tensor_pattern", pattern, pattern.cls, names)
                    tests = [check, node.guard or _at(ast.Constant(True), pattern)]
                    node.guard = _at(ast.BoolOp(ast.And(), tests), pattern)
        return node


class _Calls(_Members):
    def visit_Call(self, node: ast.Call) -> ast.expr:
        callee, paths = node.func, self.file.paths(node.func)
        names = {path.rpartition(".")[2] for path in paths}
        name = callee.id if isinstance(callee, ast.Name) else ""
        builtin, first = self.file.builtin(callee), node.args[0] if node.args else None
        is_plain_first = first is not None and not isinstance(first, ast.Starred)
        takes_rows = builtin in swaps.ITERATING
        lent = [
            arg for arg in node.args if isinstance(arg, ast.Name) and not self.is_no_tensor(arg)
        ]
        reads_module = getattr(callee, "attr", "") == "get" and self.is_sys_modules(callee.value)  # type: ignore[attr-defined]
        node.func = self.visit(callee)
        node.keywords = [self.visit(keyword) for keyword in node.keywords]
        node.args = [
            self.wrapped("rows", arg)
            if takes_rows
            and not isinstance(arg, ast.Starred)
            and (arg is not first or name != "map")
            else self.visit(arg)
            for arg in node.args
        ]
        if name == "map" and getattr(first, "id", "") in swaps.BUILTINS:
            node.args[0] = self.call("swapped", node, node.args[0])
        elif builtin in ("eval", "exec") and is_plain_first:
            mode = _at(ast.Constant(builtin), node)
            node.args[0] = self.call("compiled", node, node.args[0], mode)
        elif reads_module and is_plain_first:
            node.args[0] = self.call("module_key", node, node.args[0])
        elif name in swaps.BUILTINS and (name != "type" or len(node.args) == 1):
            return self._builtin_call(node, builtin)
        elif name == "__import__" or names & swaps.PROBES:
            node.func = self.call("probe", callee, node.func)
        elif any(path.startswith("math.") for path in paths):
            return self._builtin_call(node, None)
        elif lent and paths and all(map(_is_third_party, paths)):
            return self.call("returned", node, node, *[_name(arg.id, arg) for arg in lent])
        return node

    def _builtin_call(self, node: ast.Call, builtin: str | None) -> ast.expr:
        reads_inside = getattr(node.func, "id", "") in ("sum", "getattr", "hasattr", "setattr")
        if not reads_inside and all(map(self.is_no_tensor, node.args)):
            return node
        # By identity, unless it is surely the builtin, so that a name which shadows it is safe.
        ours = self.helper(f"builtin_{builtin}", node.func) if builtin else None
        guard = _at(
            ast.Call(ours or self.call("swapped", node.func, node.func), node.args, node.keywords),
            node,
        )
        is_direct = reads_inside or node.keywords or builtin == "type"
        return guard if is_direct else self.unless_plain(node, guard, *node.args)


def _is_third_party(path: str) -> bool:
    top = path.partition(".")[0]
    return bool(top) and top not in ("torch", "numpy", *sys.stdlib_module_names)


class _Rewriter(_Calls):
    def __init__(self, tree: ast.AST, runtime: ast.expr) -> None:
        super().__init__(tree, runtime)
        calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call) and node.args]
        self._kernels = {getattr(c.args[0], "id", "") for c in calls if self._compiles(c.func)}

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
        return node

    visit_FunctionDef = visit_AsyncFunctionDef = _visit_function

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        outer, before, self.in_function = self.in_function, self.count, True
        self.generic_visit(node)
        self.in_function = outer
        return self.call("rewritten", node, node) if self.count > before else node

    def visit_TypeAlias(self, node: ast.stmt) -> ast.stmt:
        return node

    def visit_Import(self, node: ast.Import) -> ast.stmt:
        names = []
        for alias in node.names:
            if not is_torch(alias.name):
                names.append(alias)
                continue
            self.count += 1
            names.append(_at(ast.alias(f"compat.{alias.name}", alias.asname or "torch"), node))
            if not alias.asname and alias.name != "torch":  # it binds the top package
                names.append(_at(ast.alias("compat.torch", "torch"), node))
        node.names = names
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt:
        if not node.level and is_torch(node.module):
            self.count += 1
            node.module = f"compat.{node.module}"
        return node


def compile_adopted(tree: Any, path: str, runtime: ast.expr | None = None) -> CodeType:
    """Compile a module or an expression. A module imports the runtime, unless `runtime` gives it."""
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
            code: CodeType = compile(tree, path, mode, dont_inherit=True)
            return code
        finally:
            sys.setrecursionlimit(limit)


def _import_runtime(tree: ast.Module) -> None:
    position = int(ast.get_docstring(tree, clean=False) is not None)
    while getattr(tree.body[position], "module", None) == "__future__":
        position += 1
    following = tree.body[position]
    alias = _at(ast.alias("compat._adopt.runtime", RUNTIME), following)
    tree.body.insert(position, _at(ast.Import([alias]), following))
