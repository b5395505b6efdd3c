"""Layers and initial weights, against `torch.nn`."""

import inspect
from importlib import import_module

import numpy as np
import pytest

import compat
from compat import nn
from compat._registry import overrides
from tests.helpers import assert_close, current_torch, leaf, native_torch, paddle_before, values
from tests.layer_cases import CASES, Case, assert_like_torch

pytestmark = [pytest.mark.usefixtures("compat_backend"), pytest.mark.old_paddle_may_refuse]
# Each is held to torch in test_module.py, or by its subclasses.
WITHOUT_A_CASE = {"Module", "ModuleList", "ModuleDict", "ParameterList", "ParameterDict"}
WITHOUT_A_CASE |= {"RNNBase", "RNNCellBase"}
LAYERS = [name for name in nn.__all__ if inspect.isclass(getattr(nn, name))]
LAYERS = [name for name in LAYERS if issubclass(getattr(nn, name), nn.Module)]


@pytest.mark.parametrize("case", CASES, ids=[case.call for case in CASES])
def test_a_layer_is_torchs(case):
    assert_like_torch(case)


@pytest.mark.parametrize(
    "case", [case for case in CASES if case.call.startswith(("RNN", "GRU", "LSTM"))], ids=str
)
def test_a_recurrent_layer_is_torchs_without_its_kernel(case):
    current_torch()  # an older kernel draws its dropout in another order
    with overrides.disabled():
        assert_like_torch(case)


def test_every_layer_has_a_case():
    assert set(LAYERS) - {case.call.partition("(")[0] for case in CASES} == WITHOUT_A_CASE


def test_a_case_can_fail(monkeypatch):
    monkeypatch.setattr(nn.Tanh, "forward", nn.Sigmoid.forward)
    with pytest.raises(AssertionError):
        assert_like_torch(Case("Tanh()", (3,)))


def named_defaults(function):
    found = inspect.signature(function).parameters.values()
    return [(p.name, None if callable(p.default) else p.default) for p in found]


def test_layers_take_torchs_arguments():
    torch = current_torch()
    for name in {*LAYERS} - {"RNNBase"}:  # whose forward torch repeats in each subclass
        for method in ("__init__", "forward"):
            ours, theirs = [
                named_defaults(getattr(getattr(space, name), method)) for space in (nn, torch.nn)
            ]
            if "args" not in dict(ours) and "args" not in dict(theirs):
                assert ours == [p for p in theirs if p[0] not in ("min_value", "max_value")], name


def test_a_layer_has_its_native_namesake_as_a_base_on_torch(compat_backend):
    if compat_backend.name != "torch":
        pytest.skip("Paddle's layers have other weight layouts")
    for name in {*LAYERS} - {"DataParallel"}:
        if hasattr(compat_backend.native.nn, name):
            blank = getattr(nn, name).__new__(getattr(nn, name))
            assert isinstance(blank, getattr(compat_backend.native.nn, name))
            assert type(blank).state_dict is compat_backend.native.nn.Module.state_dict


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    "fill",
    [
        "uniform_(x, -1, 3)",
        "normal_(x, 1, 2)",
        "trunc_normal_(x, std=0.02)",
        "trunc_normal_(x, std=2)",
        "trunc_normal_(x, a=2, b=3)",
        "xavier_uniform_(x, init.calculate_gain('tanh'))",
        "xavier_normal_(x)",
        "kaiming_uniform_(x, 0.3)",
        "kaiming_normal_(x, mode='fan_out', nonlinearity='relu')",
        "orthogonal_(x, 2)",
        "orthogonal_(x.reshape([2, 30]))",
        "sparse_(x.reshape([10, 6]), 0.3)",
        "dirac_(x, 2)",
    ],
)
def test_torchs_seed_gives_torchs_initial_weights(fill, dtype):
    torch = native_torch()
    if paddle_before(3, 3) or torch.__version__ < "2.13":
        pytest.skip("compat.torch follows torch 2.13, on Paddle 3.3")
    results = []
    for space in (import_module("compat.torch"), torch):
        space.manual_seed(5)
        x = space.empty(10, 2, 3, dtype=getattr(space, dtype))
        results.append((eval(f"init.{fill}", {"init": space.nn.init, "x": x}), space.rand(2)))
    for ours, theirs in zip(*results, strict=True):
        assert_close(ours, theirs, 1e-5)


@pytest.mark.parametrize(
    "fill",
    [
        "nn.Linear(400, 100).weight",
        "nn.Linear(4, 40000).bias",
        "nn.Conv2d(64, 64, 3).weight",
        "nn.Embedding(400, 100).weight",
        "init.uniform_(x, -1, 3)",
        "init.normal_(x, 1, 2)",
        "init.trunc_normal_(x, std=2)",
        "init.trunc_normal_(x, a=2, b=3)",
        "init.xavier_uniform_(x, init.calculate_gain('tanh'))",
        "init.xavier_normal_(x)",
        "init.kaiming_uniform_(x, 0.3)",
        "init.kaiming_normal_(x, mode='fan_out', nonlinearity='relu')",
        "init.orthogonal_(x, 2)",
        "init.constant_(x, 0.25)",
    ],
)
def test_initial_weights_have_torchs_distribution(fill):
    torch = native_torch()
    compat.manual_seed(0)
    ours = eval(fill, {"nn": nn, "init": nn.init, "x": nn.Parameter(compat.empty((50, 200, 4)))})
    theirs = eval(fill, {"nn": torch.nn, "init": torch.nn.init, "x": torch.empty(50, 200, 4)})
    levels, reference = np.linspace(0.05, 0.95, 7), theirs.detach().numpy()
    found, expected = np.quantile(compat.to_numpy(ours), levels), np.quantile(reference, levels)
    np.testing.assert_allclose(found, expected, atol=0.05 * reference.std() + 1e-9)


def test_exact_initial_weights():
    q = compat.to_numpy(nn.init.orthogonal_(compat.empty((5, 3), dtype="float64")))
    np.testing.assert_allclose(q.T @ q, np.eye(3), atol=1e-12)
    assert values(nn.init.eye_(compat.empty((2, 3)))) == np.eye(2, 3).tolist()
    assert values(nn.Embedding(3, 2, padding_idx=1).weight)[1] == [0, 0]
    assert tuple(nn.Linear(0, 2).weight.shape) == (2, 0)
    assert abs(values(nn.init.normal_(compat.zeros((), dtype="bfloat16")))) > 0


def test_dropout_works_in_training_only():
    layer, x = nn.Dropout(0.25), compat.ones(4000)
    kept = compat.to_numpy(layer(x))
    assert np.unique(kept) == pytest.approx([0, 4 / 3])
    assert kept.mean() == pytest.approx(1, abs=0.06)
    assert values(layer.eval()(x)) == values(x)


def test_inplace_writes_into_the_input():
    x = compat.asarray([-1.0, 2.0])
    assert nn.ReLU(inplace=True)(x) is x
    assert values(x) == [0, 2]


@pytest.mark.parametrize(("order", "norm"), [(2, 13), (1, 19), (np.inf, 12)])
@pytest.mark.parametrize("limit", [2, 100])
def test_clipping_scales_all_gradients_alike(order, norm, limit):
    a, b, unused = leaf([1, 1]), leaf(1), leaf(1)
    compat.backward(compat.sum(a * compat.asarray([3, -4], dtype="float64")) + 12 * b)
    assert_close(nn.utils.clip_grad_norm_(iter([a, b, unused]), limit, order), norm)
    factor = min(1, limit / norm)
    assert_close(a.grad, [3 * factor, -4 * factor], 1e-6)
    assert_close(b.grad, 12 * factor, 1e-6)
    compat.backward(b * np.inf)
    with pytest.raises(RuntimeError, match="non-finite"):
        nn.utils.clip_grad_norm_(b, 1, error_if_nonfinite=True)
