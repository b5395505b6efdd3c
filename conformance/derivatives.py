"""Follows each differentiable row to its last order: `python -m conformance.derivatives`.

That is 6, or 4 for linear algebra. Unlike the tests, it sets no limit on the size of a graph.
"""

import argparse
import contextlib
import multiprocessing
import re
import signal
import sys
import warnings
from collections import defaultdict

import compat
from tests.table import ROWS, TORCH_ROWS, passes
from tests.table.gradients import WrongDerivativeError

SECONDS = 120


def verdict(row):
    """Return "right", what goes wrong, or `None` for a row without derivatives."""
    last, reached = passes.last_order(row), []
    for case in passes.cases(row, "float64", range(4), smooth=True):
        try:
            with compat.autograd.higher_order():
                reached.append(passes.check_orders(case, last, bent=True, budget=None))
        except WrongDerivativeError as error:
            return f"WRONG at order {error.order}"
        except RuntimeError:
            return "refused"
        if last in reached:
            return "right"
    return None


def work(rows, pipe):
    warnings.simplefilter("ignore")
    for row in rows:
        signal.alarm(SECONDS)
        pipe.send(verdict(row))


def verdicts(rows):
    """Yield one for each row, from a child process that is replaced if it dies."""
    processes = multiprocessing.get_context("fork")
    while rows:
        receiver, sender = processes.Pipe(duplex=False)
        process = processes.Process(target=work, args=(rows, sender))
        process.start()
        sender.close()
        with contextlib.suppress(EOFError):
            while rows:
                yield receiver.recv()
                rows = rows[1:]
        process.join()
        if rows:
            yield f"over {SECONDS} s" if process.exitcode == -signal.SIGALRM else "CRASHED"
            rows = rows[1:]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backends", nargs="*", default=compat.available_backends())
    parser.add_argument("-k", default="", metavar="REGEX", help="only the rows that match")
    options = parser.parse_args()
    rows = [
        row
        for row in [*ROWS.values(), *TORCH_ROWS.values()]
        if row.gradient and "float64" in row.dtypes and re.search(options.k, row.name)
    ]
    failed = False
    for name in options.backends:
        backend, groups = compat.set_backend(name), defaultdict(list)
        for row, found in zip(rows, verdicts(rows), strict=True):
            groups[found].append(row.name)
        groups.pop(None, None)
        total, right = sum(map(len, groups.values())), len(groups.pop("right", ()))
        print(f"{name} {backend.version}: {right} of {total} right ({right / max(1, total):.1%})")
        for found, names in groups.items():
            print(f"  {found}: {', '.join(names)}", flush=True)
            failed |= found.startswith(("WRONG", "CRASHED"))
    sys.exit(failed)


if __name__ == "__main__":
    main()
