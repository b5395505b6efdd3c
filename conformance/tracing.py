"""Lists the tensor functions that do not trace as one graph: python -m conformance.tracing"""

import argparse
import random
import warnings

import compat
from tests.table import ROWS, Draw
from tests.table.rows import as_tensors

# batch_norm's row has a signature of its own. The tests trace it inside a module.
TRACEABLE = [name for name, row in ROWS.items() if not row.reads and "batch_norm" not in name]


def caller(name, seed):
    """Return a function with code of its own, since both compilers cache by code."""
    exec(f"def call_{seed}(args, kwargs): return compat.{name}(*args, **kwargs)", globals())
    return globals()[f"call_{seed}"]


def trace_on_torch(call, arguments):
    import torch

    torch.compiler.reset()
    return torch.compile(call, fullgraph=True, backend="eager")(*arguments)


def trace_on_paddle(call, arguments):
    import paddle
    from paddle.jit.sot.opcode_translator.executor.executor_cache import OpcodeExecutorCache

    before = OpcodeExecutorCache().translate_count
    result = paddle.jit.to_static(call, full_graph=False)(*arguments)
    if (frames := OpcodeExecutorCache().translate_count - before) > 1:
        raise RuntimeError(f"split into {frames} frames")
    return result


def fault(name, trace, drawings=2):
    row = ROWS[name]
    dtype = next(
        dtype for dtype in ("float32", "int64", "complex64", "bool") if dtype in row.dtypes
    )
    for seed in range(drawings):
        arguments = as_tensors(row.draw(Draw(random.Random(seed), dtype, smooth=True)), dtype)
        call = caller(name, seed)
        try:
            traced = trace(call, arguments)
        except Exception as error:
            return f"{type(error).__name__}: {str(error).strip().splitlines()[0][:100]}"
        if "dropout" not in name:
            compat.testing.assert_close(traced, call(*arguments), atol=1e-4)
    return None


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", choices=["torch", "paddle"])
    parser.add_argument("names", nargs="*", default=TRACEABLE)
    options = parser.parse_args()
    compat.set_backend(options.backend)
    warnings.simplefilter("ignore")
    trace = trace_on_torch if options.backend == "torch" else trace_on_paddle
    whole = 0
    for name in options.names:
        if found := fault(name, trace):
            print(f"{name}: {found}", flush=True)
        whole += not found
    print(f"{whole} of {len(options.names)} functions trace as one graph")
