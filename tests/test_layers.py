"""Layers and initial weights, against `torch.nn`."""

import numpy as np
import pytest

import compat
from compat import nn
from tests.helpers import assert_close, leaf, native_torch, values

pytestmark = [pytest.mark.usefixtures("compat_backend"), pytest.mark.old_paddle_may_refuse]
IMAGE, ROWS = (3, 4, 6, 5), (3, 4)
LAYERS = [
    ("Linear(4, 2)", ROWS),
    ("Linear(5, 2, bias=False)", IMAGE),
    ("Conv1d(4, 2, 3, padding='same', dilation=2)", (3, 4, 7)),
    ("Conv1d(4, 2, 2, padding='same', padding_mode='circular')", (4, 7)),
    ("Conv2d(4, 6, (3, 2), 2, 1, groups=2)", IMAGE),
    ("Conv2d(4, 2, 3, padding=(2, 1), padding_mode='reflect', bias=False)", IMAGE),
    ("Conv2d(4, 2, 3, padding=1, padding_mode='replicate')", IMAGE),
    ("LayerNorm([6, 5])", IMAGE),
    ("LayerNorm(4, bias=False)", ROWS),
    ("LayerNorm(4, elementwise_affine=False)", ROWS),
    ("GroupNorm(2, 4)", IMAGE),
    ("BatchNorm1d(4, momentum=None)", ROWS),
    ("BatchNorm1d(4, affine=False, track_running_stats=False)", (3, 4, 2)),
    ("BatchNorm2d(4, momentum=0.3)", IMAGE),
    ("MaxPool2d(3, 2, 1, ceil_mode=True)", IMAGE),
    ("AvgPool2d(2, padding=1, count_include_pad=False)", IMAGE),
    ("Flatten()", IMAGE),
    ("Flatten(0, -2)", IMAGE),
    *[(f"{name}()", ROWS) for name in ("ReLU", "GELU", "SiLU", "Tanh", "Sigmoid", "Identity")],
    *[(f"{name}(0.5)", ROWS) for name in ("LeakyReLU", "ELU", "Softplus")],
    *[(f"{name}(0)", ROWS) for name in ("Softmax", "LogSoftmax", "Dropout")],
    ("Embedding(4, 3, padding_idx=-1)", None),
]


@pytest.mark.parametrize(("call", "shape"), LAYERS, ids=[call for call, _ in LAYERS])
def test_a_layer_is_torchs(call, shape):
    torch = native_torch()
    ours, theirs = eval(call, vars(nn).copy()).double(), eval(call, vars(torch.nn).copy()).double()
    assert list(ours.state_dict()) == list(theirs.state_dict())
    ours.load_state_dict(theirs.state_dict())
    rng = np.random.default_rng(0)
    for training in (True, True, False):
        x = rng.integers(0, 4, (2, 5)) if shape is None else rng.standard_normal(shape)
        y, expected = (
            ours.train(training)(compat.asarray(x)),
            theirs.train(training)(torch.tensor(x)),
        )
        assert_close(y, expected.detach(), 1e-7)
        if expected.requires_grad:
            seed = rng.standard_normal(expected.shape)
            compat.backward(y, compat.asarray(seed))
            expected.backward(torch.tensor(seed))
    for x, reference in zip(ours.parameters(), theirs.parameters(), strict=True):
        assert_close(x.grad, reference.grad, 1e-7)
    for x, reference in zip(ours.buffers(), theirs.buffers(), strict=True):
        assert_close(x, reference, 1e-7)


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


def test_inplace_warns_and_leaves_the_input():
    x = compat.asarray([-1.0])
    with pytest.warns(compat.CompatWarning, match="inplace"):
        assert (values(nn.ReLU(inplace=True)(x)), values(x)) == ([0], [-1])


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
