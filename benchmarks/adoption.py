"""What adoption costs on Paddle: torch code against the same thing written for Paddle."""

import argparse
import difflib
import inspect
import math
import sys
from functools import partial
from importlib.util import module_from_spec, spec_from_file_location

import adoption_workloads as native
from timing import compare, for_each_backend

import compat
from compat._adopt.importing import spec_for

TINY = ("add", "scale", "product", "compare", "row", "columns", "add_in_place", "write_row")


def loaded(module, make_spec):
    spec = make_spec(module.__name__, module.__file__)
    fresh = module_from_spec(spec)
    spec.loader.exec_module(fresh)
    return fresh


def paddle_transformer(paddle, width, heads=4):
    nn = paddle.nn

    class Block(nn.Layer):
        def __init__(self):
            super().__init__()
            self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
            self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)
            self.mlp = nn.Sequential(
                nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
            )

        def forward(self, x):
            batch, length, _ = x.shape
            parts = paddle.split(self.qkv(self.norm1(x)), 3, -1)
            q, k, v = (p.reshape([batch, length, heads, -1]).transpose([0, 2, 1, 3]) for p in parts)
            scores = q @ k.transpose([0, 1, 3, 2]) / math.sqrt(width // heads)
            mixed = (nn.functional.softmax(scores) @ v).transpose([0, 2, 1, 3])
            x = x + self.out(mixed.reshape([batch, length, width]))
            return x + self.mlp(self.norm2(x))

    model = nn.Sequential(nn.Embedding(100, width), Block(), Block(), nn.Linear(width, 100))
    optimizer = paddle.optimizer.AdamW(parameters=model.parameters())
    tokens = paddle.randint(0, 100, [8, 64])

    def step():
        loss = nn.functional.cross_entropy(model(tokens).reshape([-1, 100]), tokens.reshape([-1]))
        optimizer.clear_grad()
        loss.backward()
        optimizer.step()

    return step


def report(backend):
    if backend.name == "torch":
        return  # nothing is rewritten there
    sys.dont_write_bytecode = False  # or no import would be a cached one
    ours, cases = loaded(native, spec_for), {}

    def add(title, name, *arguments, modules=(native, ours)):
        cases[title] = [partial(getattr(module, name), *arguments) for module in modules]

    for width in (128, 16):
        steps = paddle_transformer(backend.native, width), ours.transformer(width)
        cases[f"adopted: transformer step, width {width}"] = steps
    for name in TINY:
        add(f"adopted: {name}, 8 x 8", name, compat.ones((8, 8)), compat.ones((8, 8)))
    sizes = [compat.ones((rows, 8)) for rows in (8, 800_000)]
    cases["adopted: write_row, of 800,000 rows against 8"] = [
        partial(ours.write_row, x, x) for x in sizes
    ]
    lines = inspect.getsource(argparse).splitlines()
    add("plain Python: count words", "count_words", " ".join(lines).split())
    add("plain Python: float loop", "integrate", 10_000)
    add("plain Python: merge sort", "sort", list(map(len, lines)))
    cases["plain Python: difflib"] = [
        lambda module=module: list(
            module.ndiff(lines[:150], [s.replace("e", "a") for s in lines[:150]])
        )
        for module in (difflib, loaded(difflib, spec_for))
    ]
    for module in (argparse, difflib):
        pair = [partial(loaded, module, make) for make in (spec_from_file_location, spec_for)]
        cases[f"cached import of {module.__name__}"] = pair
    compare(backend, cases, rounds=25)


if __name__ == "__main__":
    for_each_backend(report, __doc__)
