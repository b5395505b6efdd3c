"""`python -m compat`: which framework compat would use here, and what it can do."""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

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


def _main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m compat",
        description="Show the frameworks found, the one chosen, its devices and what they lack.",
        epilog="Set COMPAT_BACKEND to report on the other framework.",
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")
    arguments = parser.parse_args()
    with _output_diverted():
        report = collect()
    print(json.dumps(report, indent=2) if arguments.json else as_text(report))


if __name__ == "__main__":
    _main()
