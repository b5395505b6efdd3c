"""Traces every tensor function: python -m conformance.tracing BACKEND [NAME]...

It lists those that are not one graph, or with --unknown those that are wrong or refused when Paddle
exports them with an unknown size. The exit status is 1 if a result is wrong.
"""

import argparse
import os
import random
import sys
import warnings
from collections import Counter
from functools import partial

import compat
from tests.compiled import WRONG, outcome, with_unknown_sizes
from tests.table import ROWS, TORCH_ROWS, Draw
from tests.table.rows import as_tensors

# batch_norm's row has a signature of its own. The tests trace it inside a module.
TRACEABLE = [name for name, row in ROWS.items() if not row.reads and "batch_norm" not in name]
EVERY_ROW = {**ROWS, **TORCH_ROWS}


def caller(function):
    """Return a function with code of its own, since both compilers cache by code."""
    scope = {"function": function}
    exec(f"def call_{id(scope)}(args, kwargs): return function(*args, **kwargs)", scope)
    return scope[f"call_{id(scope)}"]


def trace_on_torch(call, arguments):
    import torch

    torch.compiler.reset()
    return torch.compile(call, fullgraph=True, backend="eager")(*arguments)


def trace_on_paddle(call, arguments):
    import paddle
    from paddle.jit.sot.opcode_translator.executor.executor_cache import OpcodeExecutorCache

    OpcodeExecutorCache().clear()
    result = paddle.jit.to_static(call, full_graph=False)(*arguments)
    if (frames := OpcodeExecutorCache().translate_count) > 1:
        raise RuntimeError(f"split into {frames} frames")
    return result


def as_one_graph(trace, row, arguments):
    call = caller(row.function())
    yield outcome(lambda: trace(call, arguments), lambda: call(*arguments))


def _mildness(text):
    return not text.startswith(WRONG), text.startswith("UnknownSizeError")


def fault(row, check, drawings):
    """Return the worst outcome of a row, or None if all are right."""
    dtype = min(row.dtypes, key=lambda name: name not in ("float32", "int64"))
    found = []
    for seed in range(drawings):
        arguments = as_tensors(row.draw(Draw(random.Random(seed), dtype, smooth=True)), dtype)
        found += filter(None, check(row, arguments))
    # Random functions draw anew in each call.
    found = [text for text in found if not (text.startswith(WRONG) and "dropout" in row.name)]
    return min(found, key=_mildness, default=None)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", choices=["torch", "paddle"])
    parser.add_argument("names", nargs="*", help="by default, all of compat's own")
    parser.add_argument("--torch-rows", action="store_true", help="those of compat.torch instead")
    parser.add_argument("--unknown", choices=["batch", "any"], help="which axes may be unknown")
    parser.add_argument("--drawings", type=int, default=2)
    options = parser.parse_intermixed_args()
    os.environ["MIN_GRAPH_SIZE"] = "0"  # or Paddle runs a short graph eagerly
    compat.set_backend(options.backend)
    warnings.simplefilter("ignore")
    if options.unknown:
        check = partial(with_unknown_sizes, batch_only=options.unknown == "batch")
    else:
        check = partial(
            as_one_graph, trace_on_torch if options.backend == "torch" else trace_on_paddle
        )
    counts = Counter()
    for name in options.names or (TORCH_ROWS if options.torch_rows else TRACEABLE):
        if found := fault(EVERY_ROW[name], check, options.drawings):
            print(f"{name}: {found}", flush=True)
        counts["right" if not found else WRONG if found.startswith(WRONG) else "raised"] += 1
    print(f"{counts['right']} right, {counts['raised']} raised, {counts[WRONG]} wrong")
    return int(counts[WRONG] > 0)


if __name__ == "__main__":
    sys.exit(main())
