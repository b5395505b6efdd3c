"""`python -m compat run`: runs a torch script or module adopted, and its child processes too."""

from __future__ import annotations

import json
import os
import sys
from importlib.util import module_from_spec
from typing import NamedTuple

from compat._adopt import importing
from compat._adopt.scope import Scope

VARIABLE = "COMPAT_ADOPTION"
_STARTUP = os.path.join(os.path.dirname(os.path.abspath(__file__)), "startup")


class Run(NamedTuple):
    """What a child needs to repeat the adoption."""

    packages: list[str]
    folder: str
    script: str | None
    higher_order: bool
    rewrites: bool

    @property
    def scope(self) -> Scope:
        return Scope(tuple(self.packages), (), (self.folder,))


def run(
    target: str, is_module: bool, arguments: list[str], packages: list[str], higher_order: bool
) -> None:
    import runpy

    from compat._adopt.adopt import begin
    from compat._registry.selection import get_backend

    backend = get_backend().name
    script = None if is_module else os.path.abspath(target)
    folder = os.path.realpath(
        os.getcwd() if script is None else os.path.dirname(os.path.realpath(script))
    )
    top = target.partition(".")[0]
    if is_module and top not in sys.stdlib_module_names:
        packages = [*packages, top]
    plan = Run(packages, folder, script, higher_order, backend != "torch")
    begin(plan.scope, higher_order)
    os.environ.update({"COMPAT_BACKEND": backend, VARIABLE: json.dumps(plan)})
    paths = [path for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]
    os.environ["PYTHONPATH"] = os.pathsep.join(dict.fromkeys([_STARTUP, *paths]))
    sys.argv[:] = [target, *arguments]
    if script is None:
        runpy.run_module(target, run_name="__main__", alter_sys=True)
        return
    sys.path[0] = folder
    if plan.rewrites:
        _run_script(script)
    else:
        runpy.run_path(script, run_name="__main__")


def _run_script(path: str) -> None:
    importing.finder.script = path
    spec = importing.spec_for(importing.SCRIPT, path)
    main = module_from_spec(spec)
    main.__name__ = "__main__"
    code = spec.loader.get_code(spec.name)  # type: ignore[union-attr]
    launcher, sys.modules["__main__"] = sys.modules["__main__"], main  # noqa: F841 (kept alive)
    exec(code, vars(main))


def resume() -> None:
    """Repeat the parent's adoption as a child starts. It loads no framework."""
    plan = Run(*json.loads(os.environ[VARIABLE]))
    if plan.higher_order:
        from compat._grad.higher_order import make_default

        make_default()
    if not plan.rewrites or (
        sys.argv[0] == "-m" and "compat" in sys.orig_argv[: -len(sys.argv) + 1 or None]
    ):
        return
    importing.finder.script = plan.script
    importing.watch(plan.scope)
    script = sys.argv[0]
    if os.path.isfile(script) and plan.scope.holds_file(script):
        # Python compiles a script without asking any import hook, so it starts again under ours.
        options = sys.orig_argv[1 : -len(sys.argv)]
        flags = [
            *[f"--adopt={name}" for name in plan.packages],
            *["--higher-order"] * plan.higher_order,
        ]
        os.execv(
            sys.executable, [sys.executable, *options, "-m", "compat", "run", *flags, *sys.argv]
        )
