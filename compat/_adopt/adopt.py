"""`adopt`, and handing the adoption on to the children of `multiprocessing`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import Any

from compat._adopt import importing
from compat._adopt.scope import IMPORTED_ANEW, Scope, checked_names, is_within, require_adoptable
from compat._contract.adoption import host_of
from compat._errors import CompatError
from compat._grad.higher_order import make_default
from compat._registry.selection import get_backend, set_backend

_scopes: list[Scope] = []


def adopt(*packages: str, exclude: Iterable[str] = (), higher_order: bool = False) -> None:
    """Run packages that were written for torch on the active framework, with torch's answers.

    Call it before importing them. On Paddle their `import torch` then gives `compat.torch`, and
    their operators and tensor methods have torch's meaning. On torch nothing is rewritten.

        compat.adopt("torchdiffeq")
        from torchdiffeq import odeint

    Args:
        packages: dotted names of packages or single modules.
        exclude: the modules among them to leave as they are, such as ones written for Paddle.
        higher_order: turn on `autograd.higher_order` in every thread, for `create_graph=True`.

    Raises:
        CompatError: if one of the modules is imported already, or if the calling file is one of
            them and has torch code of its own.
    """
    if not packages:
        raise TypeError("adopt needs the name of a package, as in compat.adopt('timm')")
    scope = Scope(checked_names("adopt", packages), checked_names("exclude", exclude))
    require_adoptable(scope.packages)
    _require_unimported(scope, sys._getframe(1).f_globals)
    begin(scope, higher_order)


def adopt_with_tests(packages: list[str], folders: list[Any], higher_order: bool) -> None:
    """Adopt `packages`, what pytest collects, and the helpers of the tests in `folders`."""
    named = Scope(checked_names("--compat-adopt", packages))
    require_adoptable(named.packages)
    _require_unimported(named, {})
    importing.finder.takes_tests = True
    begin(named._replace(folders=tuple(map(os.path.realpath, folders))), higher_order)


def begin(scope: Scope, higher_order: bool) -> None:
    backend = get_backend()
    if backend.name != "torch":
        host_of(backend).require_support()
        importing.finder.backend = backend.name
        _forget_frameworks_copies(scope)
        importing.watch(scope)
    if scope not in _scopes:
        _scopes.append(scope)
    if higher_order:
        make_default()
    _bequeath(backend.name, scope, higher_order)


def _forget_frameworks_copies(scope: Scope) -> None:
    adopted = [name for old in _scopes for name in old.packages]
    wanted = tuple(name for name in IMPORTED_ANEW if name in scope.packages and name not in adopted)
    for name in [name for name in sys.modules if is_within(name, wanted)]:
        del sys.modules[name]


def _require_unimported(scope: Scope, caller: dict[str, Any]) -> None:
    anew = tuple(name for name in IMPORTED_ANEW if name in scope.packages)
    for name, module in list(sys.modules.items()):
        if module is None or not scope.may_hold(name) or is_within(name, anew):
            continue
        spec = getattr(module, "__spec__", None)
        source = getattr(spec, "origin", None) or ""
        if not source.endswith(".py") or any(old.holds(name, source) for old in _scopes):
            continue
        # A package that adopts itself is still running its __init__, and those of its parents.
        is_calling = vars(module) is caller or getattr(spec, "_initializing", False)
        if not is_calling:
            raise CompatError(
                f"{name} is imported already, so it cannot be adopted. Call compat.adopt before "
                f"the first import of it, or pass exclude=[{name!r}]."
            )
        if line := importing.first_torch_line(source):
            raise CompatError(
                f"{source}, line {line}, needs torch's meaning, but that file is already running. "
                "Move the code to another module of the package, and import that after adopt()."
            )


class _Bequest:
    """Repeats an adoption in the process that unpickles it."""

    def __init__(self, *arguments: Any) -> None:
        self._arguments = arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return _inherit, self._arguments


def _inherit(backend: str, scope: Scope, higher_order: bool) -> _Bequest:
    set_backend(backend)
    begin(scope, higher_order)
    return _Bequest(backend, scope, higher_order)


def _bequeath(*arguments: Any) -> None:
    from multiprocessing import current_process

    # Each new Process copies these settings, and a spawned child reads them before its target.
    settings = current_process()._config  # type: ignore[attr-defined]
    settings[f"compat.adopt{arguments}"] = _Bequest(*arguments)
