"""The runner of torch's databases reports the faults that are planted here."""

import os

import pytest

from tests.adoption.running import require_paddle
from tests.helpers import ROOT, run_script

PROGRAM = """
    import os, time, torch
    from conformance.databases.cases import Case, Entry
    from conformance.databases.isolation import outcomes
    from conformance.databases.sides import OnPaddle

    def case(planted):
        def run(side):
            x, xp = side.bring(torch.tensor([0.5, 2.0], requires_grad=True)), side.torch
            return side.observe(planted(xp, x) if side.name == "paddle" else xp.sin(x))
        return Case("", (), run)

    cases = [case(planted) for planted in (
        lambda xp, x: xp.sin(x) * 1.001,
        lambda xp, x: xp.detach(xp.sin(x)),
        lambda xp, x: xp.sin(x).astype("float64"),
        lambda xp, x: os.abort(),
        lambda xp, x: time.sleep(100),
        lambda xp, x: xp.reshape(x, (3,)),
        lambda xp, x: x.reshape([3]),
        lambda xp, x: xp.sin(x),
    )]
    with OnPaddle().active():
        cases[-1].run(OnPaddle())  # the imports take longer than a case may
    (records,) = outcomes([Entry("", "sin", None, lambda _: cases)], None, OnPaddle, seconds=3)
    print(*[record["verdict"] for record in records])
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the runner forks")
def test_each_planted_fault_gets_its_verdict():
    pytest.importorskip("torch")
    require_paddle()
    verdicts = run_script(PROGRAM, cwd=ROOT).split()
    assert verdicts == [*["different"] * 3, "death", "death", "refused", "unclear", "same"]
