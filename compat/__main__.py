"""`python -m compat`: report on this environment, or check or run torch code."""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from compat._errors import CompatError
from compat._report import as_text, collect


@contextmanager
def _output_diverted() -> Iterator[None]:
    """Send standard output to standard error: a broken framework prints, from C++ too."""
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)


def _add_run(commands: Any) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        "run",
        help="run a script that was written for torch",
        usage="%(prog)s [OPTIONS] (SCRIPT | -m MODULE) [ARGS]",
        description="Run a torch script, adopting it, the modules beside it and its children.",
        allow_abbrev=False,
    )
    parser.add_argument("--backend", metavar="NAME", help="torch or paddle")
    parser.add_argument(
        "--adopt", action="append", default=[], metavar="PACKAGE", help="adopt this package too"
    )
    parser.add_argument(
        "--higher-order", action="store_true", help="for code that uses create_graph=True"
    )
    parser.add_argument("-m", dest="module", nargs=argparse.REMAINDER, help="run a module")
    parser.add_argument("script", nargs=argparse.REMAINDER, help="the script and its arguments")
    return parser


def _run(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> None:
    from compat._adopt import launcher, scope
    from compat._registry.selection import get_backend, set_backend

    is_module = arguments.module is not None
    words = [*(arguments.module or ()), *arguments.script]
    if not words:
        parser.error("give a script, or -m and a module")
    if not is_module and not os.path.isfile(words[0]):
        parser.error(f"there is no file {words[0]!r}. To run a module, put -m before its name.")
    try:
        scope.require_adoptable(scope.checked_names("--adopt", arguments.adopt))
        set_backend(arguments.backend) if arguments.backend else get_backend()
    except (ValueError, CompatError) as error:
        parser.error(str(error))
    launcher.run(words[0], is_module, words[1:], arguments.adopt, arguments.higher_order)


def _add_check(commands: Any) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        "check",
        help="list what in a package would not run adopted",
        description="Read torch code, without running it, and list what would not work adopted.",
        epilog="The exit status is 1 if there is an error, and 0 with only warnings and notes.",
    )
    parser.add_argument("targets", nargs="+", metavar="PATH_OR_PACKAGE")
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")
    return parser


def _check(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> None:
    from compat._check import report

    try:
        found = report.check(arguments.targets)
    except ValueError as error:
        parser.error(str(error))
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    print(json.dumps(found, indent=2) if arguments.json else report.as_text(found))
    sys.exit(1 if found["errors"] else 0)


def _main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m compat",
        description="Show the frameworks found, the one chosen, its devices and what they lack.",
        epilog="Set COMPAT_BACKEND to report on the other framework.",
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    runner = _add_run(commands)
    checker = _add_check(commands)
    arguments = parser.parse_args()
    if arguments.command == "check":
        return _check(checker, arguments)
    if arguments.command == "run":
        return _run(runner, arguments)
    with _output_diverted():
        report = collect()
    print(json.dumps(report, indent=2) if arguments.json else as_text(report))


if __name__ == "__main__":
    _main()
