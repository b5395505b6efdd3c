"""Which modules are adopted."""

from __future__ import annotations

import os
import sys
from typing import NamedTuple

_OWN_FOLDER = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
_NEVER = ("compat", "torch", "paddle", "numpy")
IMPORTED_ANEW = ("opt_einsum",)
"""The frameworks import these for themselves, so adopting one makes a second copy of it."""


def is_within(module: str, packages: tuple[str, ...]) -> bool:
    return any(module == package or module.startswith(f"{package}.") for package in packages)


def _is_below(path: str, folder: str) -> bool:
    return path.startswith(os.path.join(folder, ""))


class Scope(NamedTuple):
    """The modules of some packages, and those under some folders, less the excluded ones."""

    packages: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()

    def may_hold(self, module: str) -> bool:
        """Tell by the name alone, before the module is looked for."""
        if is_within(module, (*self.exclude, *_NEVER)):
            return False
        return bool(self.folders) or is_within(module, self.packages)

    def holds(self, module: str, path: str) -> bool:
        if not self.may_hold(module):
            return False
        return is_within(module, self.packages) or self.holds_file(path)

    def holds_file(self, path: str) -> bool:
        """A folder's own code: not an environment inside it, nor Python or compat."""
        path = os.path.realpath(path)
        libraries = (_OWN_FOLDER, os.path.dirname(os.path.realpath(os.__file__)))
        return any(
            _is_below(path, folder)
            and not any(_is_below(path, home) for home in libraries)
            and not {"site-packages", "dist-packages"} & set(path[len(folder) :].split(os.sep))
            for folder in self.folders
        )


def checked_names(role: str, names: object) -> tuple[str, ...]:
    """Return dotted module names as a tuple. One name alone is taken as such, not as letters."""
    listed = (names,) if isinstance(names, str) else tuple(names)  # type: ignore[arg-type]
    for name in listed:
        if not isinstance(name, str):
            raise TypeError(f"{role} takes names such as 'timm', not a {type(name).__name__}")
        if not all(part.isidentifier() for part in name.split(".")):
            raise ValueError(
                f"{name!r} is not a module's name. Give what follows `import`, such as "
                "'torch_geometric.nn', not a path or the name of a distribution."
            )
    return listed


def require_adoptable(packages: tuple[str, ...]) -> None:
    if "__main__" in packages:
        raise ValueError(
            "the running script cannot be adopted, since it is compiled already. "
            f"Start it with: python -m compat run {os.path.basename(sys.argv[0]) or 'SCRIPT'}"
        )
    for name in packages:
        if is_within(name, _NEVER):
            raise ValueError(f"{name} cannot be adopted. Name the package that uses it.")
