"""Times every function of the test table beside the framework's own, tiny and at a working size.

A native function counts as the counterpart if it has the same name, takes the same arguments and
gives the same result. On Paddle the functions of `compat.torch` are timed too, and averaged apart.
"""

import argparse
import math
import random
import re
import sys
import timeit
import warnings
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from itertools import product
from multiprocessing import get_context
from operator import attrgetter
from pathlib import Path

import numpy as np
from timing import CPU_CLOCK, geometric_mean, paired_times

import compat

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.table import ROWS, TORCH_ROWS, Draw
from tests.table.rows import as_tensors, tensors_of

DTYPES = ("float32", "int64", "bfloat16")
TINY, WORKING = (3,), (400, 60, 20, 8)  # the lengths of axes to try, in turn
MOST_ELEMENTS = 300_000
LONG_CALL = 0.05  # seconds, from which one run is timing enough
ALL_ROWS = {**TORCH_ROWS, **ROWS}
LIMIT = 1.25  # for the ratio at a working size
NATIVE_NAMES = {
    "bitwise_invert": "bitwise_not",
    "concat": "cat",
    "cumulative_prod": "cumprod",
    "cumulative_sum": "cumsum",
    "equal": "eq",
    "expand_dims": "unsqueeze",
    "max": "amax",
    "min": "amin",
    "permute_dims": "permute",
    "positive": "clone",
    "take_along_axis": "take_along_dim",
    "unstack": "unbind",
}
"""First guesses, where a framework's name is not the standard's."""
NATIVE_KEYWORDS = {"keepdims": "keepdim", "k": "diagonal"}


def _layers(names):
    return " ".join([f"nn.functional.{name}" for name in names.split()])


_SMALL = "the row's arguments are small, so the ratio is that of a tiny call"
_VIEW = "a view or no work at any size, so the ratio is that of a tiny call"
_WIDENED = "16 bits are computed in float32"
PAID_FOR = {
    "torch": {
        "asarray broadcast_to conj real reshape squeeze expand_dims unsqueeze": _VIEW,
        "moveaxis permute permute_dims linalg.diagonal": _VIEW,
        "sign": "torch gives 0 for NaN",
        "linalg.eigvals": "the vectors are found too, so that both frameworks share one derivative",
        "remainder": "torch gives a zero the sign of the dividend",
        "floor_divide": "torch gives NaN for an infinite dividend, where the standard has infinity",
        "take_along_axis": "negative indices, which gather refuses, are counted from the front",
        "topk": "equal values are put in the order of their indices",
        "linalg.cross": "16-bit products are taken in float32",
        _layers("pairwise_distance scaled_dot_product_attention[grouped]"): _SMALL,
        _layers("mse_loss[weight] l1_loss[weight] huber_loss[weight]"): _WIDENED,
        _layers("nll_loss cross_entropy[many]"): "the CPU's 16-bit sums overflow, so it widens",
        _layers("ctc_loss"): "the labels are checked, and the call is tiny",
        _layers("multi_margin_loss triplet_margin_with_distance_loss"): _SMALL,
        "fft.ihfft fft.hfft": "a conjugate is written to memory, and not only flagged",
    },
    "paddle": {
        "squeeze unsqueeze linalg.diagonal": _VIEW,
        "sqrt linalg.vector_norm": "Paddle's float32 roots are not correctly rounded",
        "erfinv": "Paddle's float32 results near 0 lose their digits, so it runs in float64",
        "sum mean": "Paddle's long float32 sums drift, so they are taken in float64",
        "floor_divide": "an infinite operand gives the standard's result",
        "median": "Paddle's mean of the middle two overflows, so it is composed",
        _layers("embedding[max_norm] lp_pool1d"): _SMALL,
        _layers("embedding max_unpool1d max_unpool2d max_unpool3d"): "the indices are checked",
        _layers("softmax softmax[special] gumbel_softmax"): "Paddle floors scores, and drops NaN",
        _layers("adaptive_max_pool2d grid_sample"): "a pass looks for NaN and infinities",
        _layers("softplus logsigmoid"): "Paddle's small results lose their digits",
        _layers("nll_loss multi_margin_loss"): "the classes are checked, and the call is tiny",
        _layers("cross_entropy cross_entropy[many]"): "Paddle floors scores, and checks no class",
        _layers("interpolate") + " copysign": _WIDENED,
        _layers("hardshrink"): "Paddle keeps a value that is at the bound",
        _layers("silu[inplace]"): "the result is copied back, for the views that Paddle copies",
        _layers("dropout1d alpha_dropout feature_alpha_dropout"): "at p=1, NaN is kept",
        "linalg.cross einsum full_like": "the kernel takes microseconds, so the checks still show",
        "sort": "equal values keep their order",
        _layers("poisson_nll_loss"): "the unused side of Stirling's term is kept finite",
        _layers("pad"): "the kernel takes its value as a float, so integers are joined",
        "argmax argmin": "Paddle's kernels skip NaN",
        "topk": "equal values are put in the order of their indices",
        "linalg.qr": "Paddle's float32 kernel overflows and underflows, so it runs in float64",
    },
}
"""The functions that may be over `LIMIT` at a working size, and what the time is spent on."""


class BoundedDraw(Draw):
    """Draws two axes where it may, and gives up on an array that would be too large."""

    def shape(self, least_axes=0, most_axes=3, least=0):
        return tuple(self.size(least) for _ in range(max(least_axes, min(2, most_axes))))

    def smaller(self, shape):
        return shape

    def array(self, shape=None, *bounds, **named):
        shape = self.shape() if shape is None else shape
        if np.prod(shape) > MOST_ELEMENTS:
            raise MemoryError
        return super().array(shape, *bounds, **named)


def _agree(ours, theirs):
    try:
        compat.testing.assert_close(tensors_of(ours), tensors_of(theirs), rtol=0.02, atol=0.02)
    except AssertionError:
        return False
    return bool(tensors_of(ours))


def _native_call(backend, name, args, kwargs, expected):
    path = name.partition("[")[0].removeprefix("torch.")
    renamed = {NATIVE_KEYWORDS.get(key, key): value for key, value in kwargs.items()}
    for candidate, keywords in product((NATIVE_NAMES.get(path, path), path), (kwargs, renamed)):
        try:
            call = partial(attrgetter(candidate)(backend.native), *args, **keywords)
            if _agree(expected, call()):
                return call
        except Exception:
            continue  # it is absent, or takes other arguments or dtypes
    return None


def calls(backend, row, dtype, lengths):
    """Return the native call and ours on one drawing, or `None` if there is no counterpart."""
    function = row.function() if row.name in TORCH_ROWS else attrgetter(row.name)(compat)
    for length in lengths:
        for seed in range(3):
            try:
                draw = BoundedDraw(random.Random(seed), dtype, smooth=True, sizes=(length,))
                args, kwargs = as_tensors(row.draw(draw), dtype)
                ours = partial(function, *args, **kwargs)
                expected = ours()
                if any(math.prod(x.shape) > 10 * MOST_ELEMENTS for x in tensors_of(expected)):
                    break
            except MemoryError:
                break
            except Exception:
                continue  # the row wraps its arguments, or drew a mistake
            if native := _native_call(backend, row.name, args, kwargs, expected):
                return native, ours
        else:
            return None
    return None


def ratios(backend, row, dtype, rounds):
    """Yield our time over the native one: tiny, and then at a working size."""
    for lengths in (TINY, WORKING):
        pair = calls(backend, row, dtype, lengths)
        if pair is None:
            return
        native, ours = [timeit.timeit(call, timer=CPU_CLOCK, number=1) for call in pair]
        if native + ours < LONG_CALL:
            native, ours = paired_times(pair, {}, rounds, 0.0005, CPU_CLOCK)
        if lengths is WORKING and LIMIT < ours / native < 3:  # a short look is often chance
            native, ours = paired_times(pair, {}, 3 * rounds, 0.002, CPU_CLOCK)
        yield ours / native


def cells_of(name, rounds):
    row, backend = ALL_ROWS[name], compat.get_backend()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return [list(ratios(backend, row, d, rounds)) if d in row.dtypes else [] for d in DTYPES]


def measured(backend, names, rounds):
    """Yield each row's ratios, from a worker: a native function may crash on torch's arguments."""
    names = iter(names)
    while True:
        with ProcessPoolExecutor(1, get_context("spawn"), _start, (backend.name,)) as worker:
            try:
                for name in names:
                    yield name, worker.submit(cells_of, name, rounds).result()
                return
            except BrokenProcessPool:
                print(f"{name:44}ended its process, and is not counted", flush=True)


def _start(name):
    compat.set_backend(name)


def is_timed(name, backend):
    in_place = name.partition("[")[0].endswith("_")
    return not in_place and not (name.startswith("torch.") and backend.name == "torch")


def explain(slow, reasons):
    for names, reason in reasons.items():
        if listed := [name for name in slow if name in names.split()]:
            print(f"  {', '.join(listed)}: {reason}")
    unlisted = [name for name in slow if name not in " ".join(reasons).split()]
    print(f"  {len(unlisted)} of them are not listed: {', '.join(unlisted)}")


def report(backend, pattern="", rounds=7):
    print(f"\n{backend.name} {backend.version}: time over the native call's, tiny and at size")
    print(" " * 44 + "".join(f"{dtype:>16}" for dtype in DTYPES))
    found = {"compat": {}, "compat.torch": {}}
    names = [name for name in ALL_ROWS if is_timed(name, backend) and re.search(pattern, name)]
    for name, cells in measured(backend, names, rounds):
        if any(cells):
            found["compat.torch" if name.startswith("torch.") else "compat"][name] = cells
            text = "".join("".join(f"{r:8.2f}" for r in cell).ljust(16) for cell in cells)
            print(f"{name:44}{text}", flush=True)
    for title, table in found.items():
        if table:
            tiny = geometric_mean([cell[0] for cells in table.values() for cell in cells if cell])
            slow = [n for n, cells in table.items() if any(c[1:] and c[1] > LIMIT for c in cells)]
            print(f"{title}: {len(table)} functions, whose tiny calls average {tiny:.2f}")
            print(f"  {len(slow)} are over {LIMIT} at size")
            explain(slow, PAID_FOR.get(backend.name, {}))
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backends", nargs="*", default=compat.available_backends())
    parser.add_argument("-k", default="", metavar="REGEX", help="only the rows that match")
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    for name in arguments.backends:
        report(compat.set_backend(name), arguments.k, arguments.rounds)


if __name__ == "__main__":
    main()
