"""Rewrites the table of derivatives in docs/autograd.md: `python -m conformance.derivatives`."""

import contextlib
import dataclasses
import multiprocessing
import random
import re
import signal
from collections import defaultdict
from operator import attrgetter
from unittest import mock

import compat
from tests.helpers import ROOT
from tests.table import ROWS, Draw
from tests.table.checks import check_derivatives, check_values
from tests.table.orders import DIFFERENTIABLE
from tests.table.rows import Row

SEEDS = range(4)
NATIVE_NAMES = {
    "cumulative_sum": "cumsum", "cumulative_prod": "cumprod", "max": "amax", "min": "amin",
    "unstack": "unbind", "expand_dims": "unsqueeze", "permute_dims": "permute", "negative": "neg",
}  # fmt: skip


class NativeRow(Row):
    """A row that calls the framework's own function of that name."""

    def actual(self, args, kwargs):
        backend = compat.get_backend()
        function = attrgetter(NATIVE_NAMES.get(self.name, self.name))(backend.native)
        renamed = {"keepdims": "keepdim", "axis": "dim" if backend.name == "torch" else "axis"}
        options = {
            renamed.get(key, key): v for key, v in kwargs.items() if key != "include_initial"
        }
        return self._apply(compat, function, args, options)


def draw(seed):
    return Draw(random.Random(seed), "float64", smooth=True)


def means_the_same(row, seed):
    try:
        check_values(row, draw(seed))
    except Exception:
        return False
    return True


def measure(name, native, pipe):
    """Send the verdict so far before each order, so that a crash leaves the right one."""
    signal.alarm(20)  # a hang counts as a crash
    row = NativeRow(**dataclasses.asdict(ROWS[name])) if native else ROWS[name]
    unguarded = mock.patch("compat._grad.backprop.flawed_operation", return_value=None)
    with unguarded if native else compat.autograd.higher_order():
        seeds = [seed for seed in SEEDS if means_the_same(row, seed)]
        if not seeds:
            return
        for order in (1, 2, 3):
            pipe.send(f"**crashes at {order}**")
            try:
                for seed in seeds:
                    check_derivatives(row, draw(seed), order)
            except AssertionError:
                return pipe.send(f"**wrong at {order}**")
            except Exception:
                return pipe.send(f"raises at {order}")
        pipe.send("right")


def verdict(name, native):
    processes = multiprocessing.get_context("fork")
    receiver, sender = processes.Pipe(duplex=False)
    process = processes.Process(target=measure, args=(name, native, sender))
    process.start()
    sender.close()
    last = "-"
    with contextlib.suppress(EOFError):
        while True:
            last = receiver.recv()
    process.join()
    return last


def main():
    verdicts = defaultdict(list)
    for backend in ("torch", "paddle"):
        compat.set_backend(backend)
        # What a framework imports on its first backward pass is then not imported in every child.
        check_derivatives(ROWS["linalg.inv"], draw(0), 1)
        compat.autograd.vjp(compat.sin, compat.ones(1), compat.ones(1))
        for name in DIFFERENTIABLE:
            verdicts[name] += [verdict(name, native=True), verdict(name, native=False)]
    groups = defaultdict(list)
    for name, cells in verdicts.items():
        groups[tuple(cells)].append(f"`{name.removeprefix('nn.functional.')}`")
    lines = [
        "| torch | compat on torch | Paddle | compat on Paddle | Functions |",
        "|---" * 5 + "|",
    ]
    for cells, names in sorted(groups.items(), key=lambda group: -len(group[1])):
        lines.append(f"| {' | '.join(cells)} | {', '.join(sorted(names))} |")
    page = ROOT / "docs/autograd.md"
    table = "\n".join(["<!-- table -->", *lines, "<!-- end -->"])
    page.write_text(re.sub(r"<!-- table -->.*<!-- end -->", table, page.read_text(), flags=re.S))


if __name__ == "__main__":
    main()
