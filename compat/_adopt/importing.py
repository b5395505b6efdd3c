"""The import hook. It loads no framework: the first adopted module that runs does that."""

from __future__ import annotations

import sys
import threading
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from compat._adopt import cache
from compat._adopt.scope import Scope, is_within

SCRIPT = "__compat_main__"
"""The name under which a spawned child finds the script that its parent runs."""


def _is_pytests(loader: object) -> bool:
    return type(loader).__name__ == "AssertionRewritingHook"


def _is_no_plugin(name: str, spec: Any) -> bool:
    return not is_within(name, tuple(spec.loader._must_rewrite))


class Finder:
    """Lets the other finders find a module, and gives an adopted one our loader."""

    def __init__(self) -> None:
        self.scopes: list[Scope] = []
        self.script: str | None = None
        self.backend: str | None = None
        self.takes_tests = False
        self._asking = threading.local()

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name == SCRIPT and self.script:
            return spec_for(name, self.script)
        # Another hook may ask the whole of sys.meta_path in turn, and so ask us again.
        asking = vars(self._asking)
        if name in asking or not any(scope.may_hold(name) for scope in self.scopes):
            return None
        asking[name] = True
        try:
            others = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            found = (finder.find_spec(name, path, target) for finder in others)
            spec = next((spec for spec in found if spec is not None), None)
        finally:
            del asking[name]
        if spec is None or not spec.origin:
            return spec
        is_test = self.takes_tests and _is_pytests(spec.loader) and _is_no_plugin(name, spec)
        if is_test or any(scope.holds(name, spec.origin) for scope in self.scopes):
            if spec.origin.endswith(".pyc"):
                raise ImportError(f"{name} has no source, so it cannot be adopted", name=name)
            if spec.origin.endswith(".py"):
                spec.loader = Loader(name, spec.origin, spec.loader)
        return spec


class Loader(SourceFileLoader):
    """Compiles a file with torch's meaning. All else is as with the loader that it replaces."""

    def __init__(self, name: str, path: str, replaced: Any = None) -> None:
        super().__init__(name, path)
        self._archive = replaced if hasattr(replaced, "archive") else None
        self._pytest_config = replaced.config if _is_pytests(replaced) else None

    def get_data(self, path: str) -> bytes:
        return super().get_data(path) if self._archive is None else self._archive.get_data(path)

    def get_resource_reader(self, name: Any = None) -> Any:
        reader: Any = super() if self._archive is None else self._archive
        return reader.get_resource_reader(name)

    def get_code(self, fullname: str | None = None) -> CodeType:
        if self._archive is not None or not self.path.endswith(".py"):
            return self._compile()
        options = ""
        if self._pytest_config is not None:
            hook = self._pytest_config.getini("enable_assertion_pass_hook")
            options = f"pytest {sys.modules['pytest'].__version__} {hook}"
        return cache.load_or_compile(self, options, self._compile)

    def _compile(self) -> CodeType:
        import ast

        from compat._adopt.rewriting.modules import compile_adopted

        source = self.get_data(self.path)
        tree = ast.parse(source, self.path)
        if self._pytest_config is not None:
            from _pytest.assertion.rewrite import rewrite_asserts

            rewrite_asserts(tree, source, self.path, self._pytest_config)
        return compile_adopted(tree, self.path)


finder = Finder()


def spec_for(name: str, path: str) -> ModuleSpec:
    spec = ModuleSpec(name, Loader(name, path), origin=path)
    spec.has_location = True
    return spec


def adopting_loader(loader: Any) -> Any:
    """Return the loader for a file that adopted code runs itself, past the import hook."""
    if type(loader) is not SourceFileLoader:
        return loader
    name, path = loader.name, loader.path
    if any(is_within(name, scope.exclude) for scope in finder.scopes):
        return loader
    is_held = any(scope.holds(name, path) for scope in finder.scopes)
    return Loader(name, path) if is_held or _imports_torch(path) else loader


def _imports_torch(path: str) -> bool:
    import ast

    from compat._adopt.rewriting.bindings import torch_imports

    with open(path, "rb") as file:
        return any(torch_imports(ast.parse(file.read(), path)))


def watch(scope: Scope) -> None:
    """Adopt the modules of `scope` from now on."""
    if scope not in finder.scopes:
        finder.scopes.append(scope)
    if sys.meta_path[0] is not finder:
        sys.meta_path[:] = [finder, *[other for other in sys.meta_path if other is not finder]]


def first_torch_line(path: str) -> int | None:
    """Return the line of a file's first import of torch, or else of arithmetic in a function."""
    import ast

    from compat._adopt.rewriting.bindings import torch_imports

    with open(path, "rb") as file:
        tree = ast.parse(file.read(), path)
    lines = [node.lineno for node in torch_imports(tree)]
    for function in ast.walk(tree):
        if isinstance(function, ast.FunctionDef):
            parameters = {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
            for node in [node for statement in function.body for node in ast.walk(statement)]:
                if isinstance(node, (ast.BinOp, ast.AugAssign)):
                    operands = list(ast.iter_child_nodes(node))
                    is_text = any(isinstance(getattr(o, "value", 0), str) for o in operands)
                    if not is_text and parameters & {getattr(o, "id", "") for o in operands}:
                        lines.append(node.lineno)
    return lines[0] if lines else None
