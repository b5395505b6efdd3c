"""Times the 40 most used functions beside the native call, array-api-compat and autoray.

"bare" is a Python function that only makes the native call: the least that any wrapper costs.
"""

import argparse
import importlib

import autoray
import numpy as np
from timing import CPU_CLOCK, geometric_mean, paired_times

import compat

# Each row: the call in the standard's spelling, then torch's and Paddle's where they differ.
# x and y are matrices of one shape, and i and k are indices.
CALLS = [
    *[(f"{name}(x, y)",) for name in ("add", "subtract", "multiply", "divide", "maximum")],
    *[(f"{name}(x)",) for name in ("exp", "log", "sqrt", "tanh", "sin", "abs", "square")],
    ("pow(x, 2)",),
    ("less(x, y)", "less(x, y)", "less_than(x, y)"),
    ("clip(x, 0.25, 0.75)",),
    ("where(mask, x, y)",),
    ("matmul(x, w)",),
    ("einsum('ij,kj->ik', x, y)",),
    ("sum(x, axis=1)", "sum(x, dim=1)"),
    ("mean(x, axis=1)", "mean(x, dim=1)"),
    ("max(x, axis=1)", "amax(x, dim=1)"),
    ("argmax(x, axis=1)", "argmax(x, dim=1)"),
    ("linalg.vector_norm(x, axis=1)", "linalg.vector_norm(x, dim=1)"),
    ("reshape(x, (-1, 2))",),
    ("permute_dims(x, (1, 0))", "permute(x, (1, 0))", "transpose(x, (1, 0))"),
    ("expand_dims(x, axis=0)", "unsqueeze(x, dim=0)", "unsqueeze(x, axis=0)"),
    ("concat([x, y], axis=1)", "cat([x, y], dim=1)"),
    ("stack([x, y], axis=0)", "stack([x, y], dim=0)"),
    ("tile(x, (2, 1))",),
    ("split(x, sections=2, axis=1)", "chunk(x, 2, dim=1)", "split(x, 2, axis=1)"),
    ("take(x, i, axis=0)", "index_select(x, 0, i)", "index_select(x, i, axis=0)"),
    ("take_along_axis(x, k, axis=1)", "gather(x, 1, k)"),
    ("zeros(shape)",),
    ("ones(shape)",),
    ("zeros_like(x)",),
    ("arange(count)",),
    ("asarray(numbers)", "tensor(numbers)", "to_tensor(numbers)"),
    ("astype(x, float64)", ".to(float64)", ".astype(float64)"),
    ("nn.functional.softmax(x, 1)",),
    ("nn.functional.linear(x, w, b)",),
]


def operands(rows, columns):
    random = np.random.default_rng(0)
    x, y = (compat.asarray(random.random((rows, columns), "float32"), copy=True) for _ in "xy")
    return {
        "x": x,
        "y": y,
        "w": compat.ones((columns, columns)),
        "b": compat.ones(columns),
        "mask": x > y,
        "i": compat.asarray(random.integers(0, rows, rows)),
        "k": compat.asarray(random.integers(0, columns, (rows, columns))),
        "shape": (rows, columns),
        "count": rows * columns,
        "numbers": random.random(rows * columns).tolist(),
        "float64": compat.float64,
    }


def _in_autoray(call, backend):
    """autoray must be told the framework of a call that takes no tensor."""
    takes_none = call.startswith(("zeros(", "ones(", "arange(", "asarray("))
    return f"autoray.{call[:-1]}, like={backend!r})" if takes_none else f"autoray.{call}"


def measure(backend, rows, columns, rounds, with_peers):
    names = {**operands(rows, columns), "compat": compat, "native": backend.native}
    if with_peers:
        names["autoray"] = autoray.numpy
        if backend.name == "torch":  # array-api-compat has no Paddle
            names["aac"] = importlib.import_module("array_api_compat.torch")
    for call, *own in CALLS:
        native = (own[:1] if backend.name == "torch" else own[1:]) or [call]
        native = f"x{native[0]}" if native[0].startswith(".") else f"native.{native[0]}"
        statements = [native, f"compat.{call}", f"aac.{call}", _in_autoray(call, backend.name)]
        if with_peers:
            names["bare"] = eval(f"lambda x, y: {native}", names)
            statements.append("bare(x, y)")
        base, *others = paired_times(statements, names, rounds, clock=CPU_CLOCK)
        yield call, base, [time and time / base for time in others]


def report(backend, rounds=60):
    def cells(ratios):
        return "".join(f"{ratio:10.2f}" if ratio else f"{'-':>10}" for ratio in ratios)

    print(f"\n{backend.name} {backend.version}: time over the native call's")
    titles = ("native µs", "compat", "array-api", "autoray", "bare", "compat 1M")
    print(" " * 34 + "".join(f"{title:>10}" for title in titles))
    table = []
    large = list(measure(backend, 1000, 1000, rounds // 6, with_peers=False))
    for (call, base, ratios), (_, _, at_size) in zip(
        measure(backend, 2, 4, rounds, True), large, strict=True
    ):
        table.append([*ratios, at_size[0]])
        print(f"{call:34}{base * 1e6:10.1f}{cells(table[-1])}")
    columns = list(zip(*table, strict=True))
    print(f"{'geometric mean':44}{cells(any(c) and geometric_mean(c) for c in columns)}")
    for peer in (1, 2):
        shared = [row[0] for row in table if row[peer]]
        if shared:
            title = f"compat on the {len(shared)} calls of {('array-api', 'autoray')[peer - 1]}"
            print(f"{title:44}{geometric_mean(shared):10.2f}")
    return {call: row for (call, *_), row in zip(CALLS, table, strict=True)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backends", nargs="*", default=compat.available_backends())
    parser.add_argument("--rounds", type=int, default=60)
    arguments = parser.parse_args()
    for name in arguments.backends:
        report(compat.set_backend(name), arguments.rounds)


if __name__ == "__main__":
    main()
