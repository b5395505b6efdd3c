"""Paddle's own `nll_loss` writes outside its result where rows are ignored and the loss reduced."""

from tests.helpers import run_script

SCRIPT = """
    import numpy as np, paddle, compat
    from compat.nn import functional as F

    paddle.disable_signal_handler()  # which hangs on a damaged heap
    compat.set_backend("paddle")
    scores = np.random.default_rng(0).normal(size=(64, 10))
    logs = scores - np.log(np.exp(scores).sum(1, keepdims=True))
    x, target = compat.asarray(logs), compat.asarray(np.where(np.arange(64) % 4, -100, 1))
    for loss in (F.nll_loss, F.cross_entropy):
        for reduction, reduce in (("mean", np.mean), ("sum", np.sum)):
            found = [loss(x, target, reduction=reduction) for _ in range(300)]
            np.testing.assert_allclose([y.item() for y in found], reduce(-logs[::4, 1]))
    print("alive")
"""


def test_ignored_rows_leave_the_heap_intact():
    assert "alive" in run_script(SCRIPT)
