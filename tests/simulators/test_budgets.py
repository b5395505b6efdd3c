"""What each row of the table asks of a simulated device, against `budgets/`.

`make budgets` writes the lists again. Read the difference before you commit it.
"""

import os
from pathlib import Path
from typing import NamedTuple

import pytest

from tests import simulators
from tests.table.rows import as_tensors
from tests.test_on_device import REFUSALS, chosen_rows, drawn, for_each_row, placing, usual_dtype

USUAL_KERNELS = 12
HEADER = f"""\
# One forward call of each row that takes more than {USUAL_KERNELS} kernels,
# copies to or from the host, or needs a kernel that the device lacks.
# row kernels to_host to_device lacking...
"""
# These move no data on a real device, where a view is free.
_FREE = {"reshape", "squeeze", "unsqueeze", "flatten", "empty", "empty_like", "view_shape"}


class Cost(NamedTuple):
    kernels: int = USUAL_KERNELS
    to_host: int = 0
    to_device: int = 0
    lacking: frozenset = frozenset()

    def fits(self, budget):
        counts = zip(self[:3], budget[:3], strict=True)
        return all(count <= most for count, most in counts) and self.lacking <= budget.lacking

    def __str__(self):
        return " ".join([*map(str, self[:3]), *sorted(self.lacking)])


def cost_of(call):
    with simulators.logged() as entries:
        call()
    names = [name for name, _ in entries]
    kernels = [entry for entry in entries if entry[0] not in {"to_host", "to_device", *_FREE}]
    lacking = {
        name if dtype == "other" else dtype
        for name, dtype in kernels
        if simulators.profile.lacks(name, dtype)
    }
    return Cost(len(kernels), names.count("to_host"), names.count("to_device"), frozenset(lacking))


def read(path):
    lines = [line.split() for line in path.read_text().splitlines() if line[0] != "#"]
    return {name: Cost(*map(int, rest[:3]), frozenset(rest[3:])) for name, *rest in lines}


@pytest.fixture
def budget_file():
    if not simulators.profile:
        pytest.skip("only a simulator with a profile keeps a log")
    return Path(__file__).with_name("budgets") / "{}-{}.txt".format(*simulators.profile)


def test_every_row_keeps_its_budget(accelerator, budget_file):
    is_recording = "COMPAT_RECORD_BUDGETS" in os.environ
    budgets, costs = {} if is_recording else read(budget_file), {}

    def check(row):
        name, dtype = row.name.replace(" ", "_"), usual_dtype(row)
        try:
            given = as_tensors(drawn(row, dtype), dtype, accelerator)
            with placing(row, accelerator):
                costs[name] = cost = cost_of(lambda: row.actual(*given))
        except REFUSALS:
            return  # test_on_device.py judges those
        if not (is_recording or cost.fits(budgets.get(name, Cost()))):
            raise AssertionError(f"it takes {cost}, and may take {budgets.get(name, Cost())}")

    for_each_row(check)
    assert sum(cost.kernels for cost in costs.values()) > len(chosen_rows()) / 2, (
        "nothing is logged"
    )
    if is_recording:
        lines = [
            f"{name} {cost}\n" for name, cost in sorted(costs.items()) if not cost.fits(Cost())
        ]
        budget_file.write_text(HEADER + "".join(lines))
