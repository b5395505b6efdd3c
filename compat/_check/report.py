"""Checks whole packages, and says how to adopt them."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Any

from compat._adopt.rewriting.bindings import is_torch
from compat._adopt.scope import is_within
from compat._check import sources
from compat._check.naming import Package
from compat._check.scanning import Problem, Scan, scan


def _places(target: str) -> list[Path]:
    if Path(target).exists():
        return [Path(target)]
    is_name = all(part.isidentifier() for part in target.split("."))
    if is_name and (places := sources.locate(target)):
        return places
    raise ValueError(f"{target!r} is no file or folder, and no package that this Python can import")


def _dependencies(scans: list[Scan], own: tuple[str, ...]) -> list[str]:
    """Note each dependency that must be adopted too, at its first import, and return them."""
    found: list[str] = []
    for file in scans:
        for module, node in file.imports.items():
            part = None if is_within(module, own) else sources.part_to_adopt(module)
            if part and not is_within(part, tuple(found)):
                found.append(part)
                message = f"{part} imports torch, so adopt and check it too"
                file.add(node, "note", "dependency", part, message)
    for dependency in found:  # which grows by those that they need in turn
        for module in sources.imports_of(dependency):
            part = None if is_within(module, (*own, *found)) else sources.part_to_adopt(module)
            found += [part] if part else []
    return found


def _extensions(places: list[Path]) -> list[Problem]:
    message = "this extension is built against libtorch, and cannot take Paddle's tensors"
    files = [
        file for place in places for file in sources.files_under(place, ".so", ".pyd", ".dylib")
    ]
    return [
        Problem(str(file), 1, 1, "error", "extension", file.name, message)
        for file in files
        if sources.links_libtorch(file)
    ]


def check(targets: list[str]) -> dict[str, Any]:
    """Return the report as plain values.

    Raises:
        ValueError: for a target that cannot be found, or that holds no Python.
    """
    places, packages = [], {}
    files: dict[Path, Path] = {}
    for target in targets:
        for place in _places(target):
            places.append(place)
            for file in sources.files_under(place, ".py") if place.is_dir() else [place]:
                files.setdefault(file.resolve(), file)
                package = sources.top_package(file) if place == Path(target) else target
                packages[file] = package and package.partition(".")[0]
    if not files:
        raise ValueError(f"there is no Python file in {', '.join(targets)}")
    together = Package(set(files))
    scans = [scan(file, together) for file in files.values()]
    using = [f for f in scans if any(map(is_torch, f.imports)) or f.references or f.problems]
    own = [name for file in using or scans if (name := packages[file.path])]
    scripts = [file.path for file in using or scans if not packages[file.path]]
    beside = [script.stem for script in scripts]
    adopted = [*dict.fromkeys(own), *_dependencies(scans, (*own, *beside))]
    problems = sorted(
        [problem for file in scans for problem in file.problems] + _extensions(places)
    )
    failing = {problem.path for problem in problems if problem.severity == "error"}
    higher_order = any(problem.kind == "higher-order" for problem in problems)
    return {
        "problems": [problem._asdict() for problem in problems],
        "errors": sum(problem.severity == "error" for problem in problems),
        "references": {
            "total": sum(f.references for f in scans),
            "covered": sum(f.covered for f in scans),
        },
        "files": {"total": len(using), "covered": sum(str(f.path) not in failing for f in using)},
        "adopt": _call(
            adopted if own else [*filter(str.isidentifier, beside), *adopted], higher_order
        ),
        "run": None if own else _command(scripts, adopted, higher_order),
    }


def _call(packages: list[str], higher_order: bool) -> str | None:
    arguments = [*[f'"{name}"' for name in packages], *["higher_order=True"] * higher_order]
    return f"compat.adopt({', '.join(arguments)})" if packages else None


def _command(scripts: list[Path], packages: list[str], higher_order: bool) -> str:
    options = [*[f"--adopt={name}" for name in packages], *["--higher-order"] * higher_order]
    script = str(scripts[0]) if len(scripts) == 1 else "SCRIPT"
    script = f"./{script}" if script.startswith("-") else script
    return shlex.join(["python", "-m", "compat", "run", "--backend=paddle", *options, script])


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def as_text(report: dict[str, Any]) -> str:
    lines = [
        "{path}:{line}:{column}: {severity}: {message} [{kind}]".format(**p)
        for p in report["problems"]
    ]
    lines += [""] * bool(lines)
    for part, words in (
        ("references", "references to torch are covered"),
        ("files", "files that use torch have no error"),
    ):
        covered, total = report[part]["covered"], report[part]["total"]
        # Rounded down, so that 100% means all.
        lines.append(
            f"{covered} of {total} {words} ({covered * 1000 // total / 10 if total else 100}%)."
        )
    if report["adopt"]:
        lines.append(f"Before importing it, call: {report['adopt']}")
    if report["run"]:
        lines.append(f"As a script, run it with: {report['run']}")
    return "\n".join(map(_printable, lines))
