"""Follows each differentiable row to its last order: `python -m conformance.derivatives`.

That is 6, or 4 for linear algebra. Unlike the tests, it sets no limit on the size of a graph.
Complex inputs and empty ones are followed through order 3.
"""

import argparse
import contextlib
import itertools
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
REAL_OPTIONS = {"torch.cov", "torch.istft"}  # their rows draw options for real input only


def _real_cases(row):
    return passes.last_order(row), passes.cases(row, "float64", range(4), smooth=True)


def _complex_cases(row):
    seeds = range(4 if "complex128" in row.dtypes and row.name not in REAL_OPTIONS else 0)
    return 3, passes.cases(row, "complex128", seeds, smooth=True)


def _empty_cases(row):
    drawn = passes.cases(row, "float64", range(12), smooth=True, sizes=(0, 2, 3))
    return 3, (case for case in drawn if not all(x.size for x in case.inputs))


INPUTS = {"real": _real_cases, "complex": _complex_cases, "empty": _empty_cases}


def verdict(row, inputs):
    """Return "right", what goes wrong, or `None` for a row without derivatives."""
    last, cases = INPUTS[inputs](row)
    for case in cases:
        try:
            with compat.autograd.higher_order():
                if passes.check_orders(case, last, bent=True, budget=None) == last:
                    return "right"
        except WrongDerivativeError as error:
            return f"WRONG at order {error.order}"
        except compat.GradError:
            return "refused"
        except Exception as error:
            return f"FAILED with {type(error).__name__}"
    return None


def work(rows, inputs, pipe):
    warnings.simplefilter("ignore")
    for row in rows:
        signal.alarm(SECONDS)
        pipe.send(verdict(row, inputs))


def verdicts(rows, inputs):
    """Yield one for each row, from a child process that is replaced if it dies."""
    processes = multiprocessing.get_context("fork")
    while rows:
        receiver, sender = processes.Pipe(duplex=False)
        process = processes.Process(target=work, args=(rows, inputs, sender))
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
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=INPUTS)
    options = parser.parse_args()
    rows = [
        row
        for row in [*ROWS.values(), *TORCH_ROWS.values()]
        if row.gradient and "float64" in row.dtypes and re.search(options.k, row.name)
    ]
    failed = False
    for name, inputs in itertools.product(options.backends, options.inputs):
        backend, groups = compat.set_backend(name), defaultdict(list)
        for row, found in zip(rows, verdicts(rows, inputs), strict=True):
            groups[found].append(row.name)
        groups.pop(None, None)
        total, right = sum(map(len, groups.values())), len(groups.pop("right", ()))
        print(f"{name} {backend.version}, {inputs} inputs: {right} of {total} right")
        for found, names in groups.items():
            print(f"  {found}: {', '.join(names)}", flush=True)
            failed |= found.startswith(("WRONG", "FAILED", "CRASHED"))
    sys.exit(failed)


if __name__ == "__main__":
    main()
