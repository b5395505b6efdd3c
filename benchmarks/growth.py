"""Lengthens each axis of every function tenfold, and flags a time that grows faster than its work.

The work is the number of elements that go in and out, to the power 1.5 for linear algebra.
"""

import argparse
import itertools
import math
import random
import re
import sys
import time
from pathlib import Path

import compat

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.table import ROWS, TORCH_ROWS, Draw
from tests.table.gradients import Case

LENGTHS, MATRIX_LENGTHS = (100, 1_000, 10_000), (20, 200)
OF_MATRICES = re.compile(r"linalg|svd|qr|\.lu|chol|det|inverse|solve|matrix_|geqrf")
SLACK = 4  # for sorting, and for leaving the cache
SHORTEST, LONGEST = 0.01, 0.03  # seconds: too short to tell, and too long to lengthen again
MOST_ELEMENTS = 2_000_000


class TooLargeError(Exception):
    pass


class Lengthened(Draw):
    """Draws one axis with `length`, and every other with 2."""

    def __init__(self, seed, axis, length):
        self.count = itertools.count()
        sizes = (length if position == axis else 2 for position in self.count)
        super().__init__(random.Random(seed), "float32", smooth=True, sizes=sizes)

    def array(self, shape=None, low=-3, high=3):
        shape = self.shape() if shape is None else shape
        if math.prod(shape) > MOST_ELEMENTS:
            raise TooLargeError
        return super().array(shape, low, high)


def passes(case):
    """Return the number of elements, and the seconds of a forward and of a backward pass."""
    flags = [case.row.gradient and position < 2 for position in range(len(case.inputs))]
    leaves = [case.tensor(x, None, flag) for x, flag in zip(case.inputs, flags, strict=True)]
    start = time.process_time()
    results = case.real_results(leaves)
    middle = time.process_time()
    if terms := [compat.sum(y) for y in results if compat.requires_grad(y)]:
        compat.backward(sum(terms))
    end = time.process_time()
    return sum(math.prod(x.shape) for x in leaves + results), middle - start, end - middle


def faults(row, seed, axis):
    """Yield a line for each pass that grows too fast along this axis."""
    power, lengths = (1.5, MATRIX_LENGTHS) if OF_MATRICES.search(row.name) else (1, LENGTHS)
    sizes = []
    for length in lengths:
        case = Case(row, Lengthened(seed, axis, length))
        count, *seconds = passes(case)
        if SHORTEST < max(seconds) < 0.3:  # once more, past any first use and any noise
            seconds = list(map(min, seconds, passes(case)[1:]))
        sizes.append((count, seconds))
        earlier_count, earlier = sizes[max(0, len(sizes) - 2)]
        work = max(10, count / max(1, earlier_count)) ** power
        for name, before, now in zip(("forward", "backward"), earlier, seconds, strict=True):
            if now > max(SHORTEST, SLACK * work * before):
                shapes = [x.shape for x in case.inputs]
                yield f"{name} {before * 1e3:.2f} ms, then {now * 1e3:.0f} ms at {shapes}"
        if max(seconds) > LONGEST or count * count / max(1, earlier_count) > 5 * MOST_ELEMENTS:
            return


def report(backend, pattern="", seeds=2):
    print(f"\n{backend.name} {backend.version}: times that grow faster than the work")
    flagged, measured = {}, set()
    for name, row in {**ROWS, **TORCH_ROWS}.items():
        if "float32" not in row.dtypes or not re.search(pattern, name):
            continue
        for seed in range(seeds):
            row.draw(draw := Lengthened(seed, None, 2))
            for axis in range(next(draw.count)):
                try:
                    for line in faults(row, seed, axis):
                        if flagged.setdefault(name, line) is line:
                            print(f"  {name}: {line}", flush=True)
                except (TooLargeError, MemoryError):
                    pass
                except (RuntimeError, ValueError, IndexError, TypeError):
                    continue  # the row's other arguments do not fit such an axis
                measured.add(name)
    print(f"  {len(flagged)} of {len(measured)} functions")
    return flagged


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backends", nargs="*", default=compat.available_backends())
    parser.add_argument("-k", default="", metavar="REGEX", help="only the rows that match")
    options = parser.parse_args()
    for chosen in options.backends:
        report(compat.set_backend(chosen), options.k)
