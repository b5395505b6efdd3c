"""Finds source files, and the dependencies that use torch, without importing any of them."""

from __future__ import annotations

import mmap
import os
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

from compat._adopt.scope import IMPORTED_ANEW

_NOT_SOURCE = ("__pycache__", "site-packages", "node_modules")
_TORCH_IMPORT = re.compile(rb"^(import|from) +torch\b", re.MULTILINE)
_IMPORT = re.compile(rb"^(?:import|from) +([A-Za-z_][\w.]*)", re.MULTILINE)
_BY_TYPE = re.compile(rb"__module__\.(split|partition)\(")
_IMPORTED_BY_PADDLE = ("safetensors",)  # so only parts of them can still be adopted
_SAMPLE = 200
_TORCH_SHARE = 0.1  # below it, a package only has an optional part for torch


def locate(module: str) -> list[Path]:
    """Return the file or the folders of a module that Python could import."""
    top, *inner = module.split(".")
    try:
        spec = find_spec(top)  # which imports nothing, for a name without a dot
    except (ImportError, ValueError):
        return []
    if spec is None or not (spec.submodule_search_locations or spec.has_location):
        return []
    places = [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""]]
    for name in inner:
        nested = [path for place in places for path in (place / name, place / f"{name}.py")]
        places = [path for path in nested if path.exists()]
    return places


def files_under(place: Path, *suffixes: str) -> Iterator[Path]:
    if not place.is_dir():
        yield from [place] * (place.suffix in suffixes)
    for folder, children, names in os.walk(place):
        children[:] = sorted(
            name
            for name in children
            if not (name.startswith(".") or name in _NOT_SOURCE)
            and not Path(folder, name, "pyvenv.cfg").exists()
        )
        yield from (Path(folder, name) for name in sorted(names) if name.endswith(suffixes))


def top_package(file: Path) -> str | None:
    """Name the outermost package that holds `file`, if any does."""
    folders = [folder for folder in file.resolve().parents if (folder / "__init__.py").exists()]
    return folders[-1].name if folders and folders[-1].name.isidentifier() else None


def links_libtorch(extension: Path) -> bool:
    try:
        with (
            extension.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            return any(data.find(name) >= 0 for name in (b"libtorch", b"libc10", b"torch_cpu.dll"))
    except (OSError, ValueError):
        return False


def _sample(module: str) -> list[bytes]:
    files = (file for place in locate(module) for file in files_under(place, ".py"))
    return [file.read_bytes() for file in islice(files, _SAMPLE) if file.is_file()]


@cache
def _uses_torch(module: str) -> bool:
    using = [bool(_TORCH_IMPORT.search(source)) for source in _sample(module)]
    return (any(using) and sum(using) >= _TORCH_SHARE * len(using)) or _dispatches(module)


def _dispatches(module: str) -> bool:
    """Whether its main files choose torch by the name of an array's package, which is Paddle's."""
    files = [file for place in locate(module) for file in (place, *place.glob("*.py"))]
    sources = [file.read_bytes() for file in files if file.suffix == ".py" and file.is_file()]
    return any(_BY_TYPE.search(s) and (b'"torch"' in s or b"'torch'" in s) for s in sources)


def imports_of(module: str) -> list[str]:
    """Return what an installed package imports outright, at the top level of its files."""
    return sorted({name.decode() for source in _sample(module) for name in _IMPORT.findall(source)})


def part_to_adopt(module: str) -> str | None:
    """Return the widest part of an installed dependency that is written for torch, if any is."""
    parts = module.split(".")
    if parts[0] in ("torch", "functorch", "compat", "paddle", "numpy", *sys.stdlib_module_names):
        return None
    if parts[0] in IMPORTED_ANEW:
        return parts[0]
    first = int(parts[0] in _IMPORTED_BY_PADDLE)
    prefixes = (".".join(parts[: count + 1]) for count in range(first, len(parts)))
    return next(filter(_uses_torch, prefixes), None)
