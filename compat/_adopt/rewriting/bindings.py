"""What the source alone says of a file's names. What is surely no tensor needs no guard."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator

_GIVING_BUILTINS = frozenset(
    "len int float str bool bytes list tuple dict set frozenset range sorted ord chr repr "
    "isinstance issubclass hasattr callable any all hash id enumerate zip".split()
)
_STAND_INS = {"torch": "compat.torch", "functorch": "compat.torch._functorch.deprecated"}
_DISPLAYS = (
    *(ast.Constant, ast.JoinedStr, ast.List, ast.Tuple, ast.Dict, ast.Set),
    *(ast.ListComp, ast.DictComp, ast.SetComp, ast.GeneratorExp),
)


def is_torch(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _STAND_INS


def stand_in_for(module: str) -> str:
    """Name the module of ours that is imported in place of one of torch's."""
    top, dot, rest = module.partition(".")
    return _STAND_INS[top] + dot + rest


def torch_imports(tree: ast.AST) -> Iterator[ast.stmt]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import) and any(is_torch(alias.name) for alias in node.names):
            yield node
        if isinstance(node, ast.ImportFrom) and not node.level and is_torch(node.module):
            yield node


def _bound_by(node: ast.AST) -> list[str]:
    """Return the names that one node binds, other than by an import."""
    if isinstance(node, ast.Name):
        return [] if isinstance(node.ctx, ast.Load) else [node.id]
    if isinstance(node, ast.arg):
        return [node.arg]
    if isinstance(node, (ast.Global, ast.Nonlocal)):
        return node.names
    name = getattr(node, "rest" if isinstance(node, ast.MatchMapping) else "name", None)
    return [name] if isinstance(name, str) and not isinstance(node, ast.alias) else []


class Bindings:
    """The imports of one file, and which of its names anything else binds."""

    def __init__(self, tree: ast.AST) -> None:
        self.imports: dict[str, set[str]] = defaultdict(set)
        """The dotted paths that each name is imported as. A relative one starts with a dot."""
        self.rebound: set[str] = set()
        self._modules: set[str] = set()
        for node in ast.walk(tree):
            self.rebound.update(_bound_by(node))
            if isinstance(node, ast.Import):
                for alias in node.names:
                    top = alias.name.partition(".")[0]
                    self.imports[alias.asname or top].add(alias.name if alias.asname else top)
                    self._modules.add(alias.asname or top)
            elif isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    path = f"{'.' * node.level}{node.module or ''}.{alias.name}"
                    self.imports[alias.asname or alias.name].add(path)

    def paths(self, node: ast.AST) -> set[str]:
        """Return what a dotted name may stand for, such as "torch.nn.Linear" for `nn.Linear`."""
        if isinstance(node, ast.Attribute):
            return {f"{path}.{node.attr}" for path in self.paths(node.value)}
        return self.imports.get(node.id, set()) if isinstance(node, ast.Name) else set()

    def builtin(self, node: ast.AST) -> str | None:
        """Return the name of the builtin that `node` surely is."""
        if not isinstance(node, ast.Name) or "*" in self.imports:
            return None
        return None if node.id in self.rebound or node.id in self.imports else node.id

    def is_namespace(self, node: ast.AST) -> bool:
        """Whether `node` is surely a module, or one of torch's own objects."""
        root = node
        while isinstance(root, ast.Attribute):
            root = root.value
        if not isinstance(root, ast.Name) or root.id in self.rebound:
            return False
        if root is node and root.id in self._modules:
            return True
        # Of torch's, only a dtype has members that need a guard, and it is one name below the top.
        paths = self.paths(node)
        return bool(paths) and all(is_torch(path) and path.count(".") != 1 for path in paths)

    def is_builtin_value(self, node: ast.AST, names: set[str]) -> bool:
        """Whether `node` is surely a number, text or builtin container, as `names` are."""
        if isinstance(node, ast.Name):
            return node.id in names
        if isinstance(node, ast.Call):
            paths = (
                self.paths(node.func) - {"math.prod"}
                if self.is_namespace(getattr(node.func, "value", node))
                else ()
            )
            return self.builtin(node.func) in _GIVING_BUILTINS or any(
                p.startswith("math.") for p in paths
            )
        if isinstance(node, ast.UnaryOp):
            return isinstance(node.op, ast.Not) or self.is_builtin_value(node.operand, names)
        if isinstance(node, ast.BinOp):
            return all(self.is_builtin_value(side, names) for side in (node.left, node.right))
        return isinstance(node, _DISPLAYS)

    def builtin_locals(self, function: ast.AST) -> set[str]:
        """Return the variables of `function` that only ever hold such values."""
        sources: dict[ast.AST, ast.AST] = {}
        nodes = list(ast.walk(function))
        for node in nodes:
            if isinstance(node, (ast.Assign, ast.AugAssign, ast.AnnAssign)) and node.value:
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    sources.update(_paired(target, node.value))
            elif isinstance(node, (ast.For, ast.comprehension)) and isinstance(node.iter, ast.Call):
                counter, callee = node.target, self.builtin(node.iter.func)
                if callee == "enumerate" and isinstance(counter, ast.Tuple) and counter.elts:
                    sources[counter.elts[0]] = node.iter
                elif callee == "range":
                    sources[counter] = node.iter
        values = defaultdict(list)
        for node in nodes:
            imported = [(node.asname or node.name)] if isinstance(node, ast.alias) else []
            for name in _bound_by(node) or imported:
                values[name].append(sources.get(node, node if imported else ast.Pass()))
        names = set(values) & _own_variables(function)
        while wrong := {
            name
            for name in names
            if not all(self.is_builtin_value(value, names) for value in values[name])
        }:
            names -= wrong
        return names


def _paired(target: ast.AST, value: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    if not (isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple)):
        yield target, value
    elif not any(isinstance(item, ast.Starred) for item in (*target.elts, *value.elts)):
        for pair in zip(target.elts, value.elts, strict=False):
            yield from _paired(*pair)


def _own_variables(function: ast.AST) -> set[str]:
    """Return the names that a function binds itself, and not only in a scope inside it."""
    inner = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef, ast.comprehension)
    found, pending = set(), list(ast.iter_child_nodes(function))
    while pending:
        node = pending.pop()
        found.update(_bound_by(node))
        if not isinstance(node, inner):
            pending.extend(ast.iter_child_nodes(node))
    return found
