"""The examples."""

import json
import re

import numpy as np
import pytest
from scipy import special

import compat
from examples.rnnt_loss import rnnt_loss
from tests import user_program
from tests.helpers import ROOT, assert_close, leaf, paddle_before, run

TYPES = ["regular", "modified", "constrained"]


@pytest.fixture
def backends(request):
    return request.config.getoption("--compat-backend") or compat.available_backends()


def run_example(name, backend, *arguments):
    result = run(ROOT / "examples" / name, *arguments, env={"COMPAT_BACKEND": backend})
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_quick_start_learns_the_same_everywhere(backends, tmp_path):
    curves = []
    for backend in backends:
        run_example("quickstart.py", backend, "--device", "cpu", "--results", tmp_path / backend)
        results = json.loads((tmp_path / backend).read_text())
        assert results["accuracy"] >= 0.95
        curves.append(results["losses"])
    assert np.ptp(curves, axis=0).max() < 1e-4


@pytest.mark.parametrize(("problem", "steps"), [("poisson", 400), ("beam", 120)])
def test_the_network_solves_its_equation_the_same_everywhere(backends, tmp_path, problem, steps):
    errors = []
    for backend in backends:
        with compat.use_backend(backend):
            if paddle_before(3, 0):
                pytest.xfail("higher_order needs Paddle 3.0")
        options = ("--problem", problem, "--steps", steps, "--plot", tmp_path / "plot.png")
        output = run_example("pinn.py", backend, *options)
        errors.append(float(re.search(r"largest error: (\S+)", output)[1]))
        assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert max(errors) < 0.02
    assert max(errors) == pytest.approx(min(errors), rel=1e-3)


@pytest.mark.old_paddle_may_refuse
def test_the_typed_program_runs(compat_backend, tmp_path):
    assert user_program.main(tmp_path) > 0.9


def all_paths(scores, symbols, frames, kind, t=0, s=0):
    """Yield each path from (t, s) as its log-probability and its arcs."""
    if t == frames:
        if s == len(symbols):
            yield 0.0, []
        return
    for score, arcs in all_paths(scores, symbols, frames, kind, t + 1, s):
        yield score + scores[t, s, 0], [("blank", t, s), *arcs]
    if s < len(symbols):
        cost = scores[t, s, symbols[s]] + (scores[t, s + 1, 0] if kind == "constrained" else 0)
        for score, arcs in all_paths(scores, symbols, frames, kind, t + (kind != "regular"), s + 1):
            yield score + cost, [("symbol", t, s), *arcs]


@pytest.mark.old_paddle_may_refuse
@pytest.mark.parametrize("kind", TYPES)
def test_rnnt_loss_against_all_paths(compat_backend, kind):
    random = np.random.default_rng(0)
    logits, symbols = random.normal(size=(3, 4, 4, 5)), random.integers(1, 5, (3, 3))
    frames, lengths = [4, 3, 1], [3, 1, 0]
    logits[1, 3], symbols[2] = np.nan, -1  # padding
    expected = {"loss": np.zeros(3), "symbol": np.zeros((3, 4, 3)), "blank": np.zeros((3, 4, 4))}
    for b in range(3):
        paths = list(
            all_paths(special.log_softmax(logits[b], -1), symbols[b, : lengths[b]], frames[b], kind)
        )
        expected["loss"][b] = -special.logsumexp([score for score, _ in paths])
        for score, arcs in paths:
            for arc, t, s in arcs:
                expected[arc][b, t, s] += np.exp(score + expected["loss"][b])

    def loss(x, **options):
        return rnnt_loss(x, symbols, 0, frames, lengths, kind, **options)

    losses, (by_symbol, by_blank) = loss(leaf(logits), reduction="none", return_grad=True)
    for found, name in ((losses, "loss"), (by_symbol, "symbol"), (by_blank, "blank")):
        assert_close(found, expected[name])
    assert_close(loss(leaf(logits)), expected["loss"].mean())
    assert compat.autograd.gradcheck(lambda x: loss(x, reduction="sum"), leaf(logits))


@pytest.mark.old_paddle_may_refuse
def test_rnnt_loss_without_a_path(compat_backend):
    logits = compat.zeros((1, 1, 3, 4), requires_grad=True)
    loss = rnnt_loss(logits, [[1, 2]], 0, [1], [2], "modified")
    assert_close(loss, np.inf)
    assert_close(compat.grad(loss, logits)[0], np.zeros((1, 1, 3, 4)))
