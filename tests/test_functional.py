"""What the table does not reach in `nn.functional`: chance, state, size and mistakes."""

import math
import random

import numpy as np
import pytest

import compat
from compat import asarray as t
from compat.autograd import checkpoint
from compat.nn import functional as F
from tests.helpers import paddle_before
from tests.table import TORCH_ROWS, Draw
from tests.table.rows import as_tensors, results_of

torch = pytest.importorskip("torch")
nan, inf = math.nan, math.inf


@pytest.fixture(autouse=True)
def _on_each_backend(compat_backend):
    if compat_backend.name == "paddle" and paddle_before(3, 3):
        pytest.skip("these need Paddle 3.3")
    yield
    compat.manual_seed(0)  # which ends torch's stream of numbers


def normal(*shape, dtype="float32"):
    return np.random.default_rng(len(shape)).standard_normal(shape).astype(dtype)


def assert_like_torch(call, *arrays, by=None, tolerance=5e-5):
    """Compare `call(functional, *tensors)`, and its gradients by the arguments listed in `by`."""
    import compat.torch

    by = [i for i, a in enumerate(arrays) if a.dtype.kind == "f"] if by is None else by
    found = []
    for module in (compat.torch, torch):
        tensors = [module.tensor(a, requires_grad=a.dtype.kind == "f") for a in arrays]
        module.manual_seed(5)
        y = call(module.nn.functional, *tensors)
        cotangent = module.tensor(
            np.random.default_rng(9).standard_normal(tuple(y.shape)), dtype=y.dtype
        )
        gradients = module.autograd.grad(y, [tensors[i] for i in by], cotangent)
        found.append([compat.to_numpy(x) for x in (y, *gradients)])
    for actual, expected in zip(*found, strict=True):
        scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
        np.testing.assert_allclose(actual, expected, tolerance, tolerance * scale, strict=True)


RANDOM = {
    "dropout": lambda F, x: F.dropout(x, 0.3),
    "dropout in place": lambda F, x: F.dropout(x * 1, 0.3, inplace=True),
    "dropout1d": lambda F, x: F.dropout1d(x[0]),
    "dropout2d": lambda F, x: F.dropout2d(x),
    "dropout3d": lambda F, x: F.dropout3d(x),
    "alpha_dropout": lambda F, x: F.alpha_dropout(x, 0.3, True),
    "feature_alpha_dropout": lambda F, x: F.feature_alpha_dropout(x, 0.3, True),
    "rrelu": lambda F, x: F.rrelu(x, training=True),
    "gumbel_softmax": lambda F, x: F.gumbel_softmax(x, 0.7),
    "hard gumbel_softmax": lambda F, x: F.gumbel_softmax(x, hard=True, dim=1),
    "fractional pooling": lambda F, x: F.fractional_max_pool2d(x, 2, (3, 3)),
    "attention": lambda F, x: F.scaled_dot_product_attention(x, x, x, dropout_p=0.4),
}


@pytest.mark.parametrize("name", RANDOM)
def test_seeded_draws_are_those_of_torch(name):
    assert_like_torch(RANDOM[name], normal(3, 6, 7, 8))


def test_unseeded_dropout_takes_whole_channels():
    channels = compat.to_numpy(F.dropout2d(compat.ones((40, 50, 2, 2)), 0.25)).reshape(-1, 4)
    assert (channels == channels[:, :1]).all()
    assert np.unique(channels) == pytest.approx([0, 4 / 3])
    assert channels.mean() == pytest.approx(1, abs=0.08)


@pytest.mark.parametrize("hard", [False, True])
def test_unseeded_gumbel_draws_follow_the_softmax(hard):
    shares = np.array([0.6, 0.3, 0.1, 0])
    logits = t(np.tile([*np.log(shares[:3]), -inf], (20000, 1)), dtype="float32")
    drawn = compat.to_numpy(F.gumbel_softmax(logits, 0.5, hard))
    assert np.bincount(drawn.argmax(1), minlength=4) / 20000 == pytest.approx(shares, abs=0.02)
    assert drawn.sum(1) == pytest.approx(1, abs=1e-5)
    assert drawn[:, 3].max() < 1e-37


@pytest.mark.parametrize(
    "name", "relu relu6 leaky_relu elu celu selu silu mish hardtanh hardswish hardsigmoid".split()
)
def test_in_place_changes_its_input_and_keeps_the_gradient(name):
    def call(F, x):
        y = x * 3
        assert getattr(F, name)(y, inplace=True) is y
        return y

    assert_like_torch(call, normal(4, 5))


IMAGES, CHANNELS, ROWS = normal(2, 8, 36, 40), normal(8), normal(3, 50, 64)
AT_SIZE = {
    "layer_norm": (lambda F, x, w: F.layer_norm(x, (64,), w, w * 2), ROWS, normal(64)),
    "layer_norm with a large eps": (lambda F, x: F.layer_norm(x, (64,), eps=0.1), ROWS),
    "group_norm far from 0": (lambda F, x, w: F.group_norm(x + 20, 2, w, w * 2), IMAGES, CHANNELS),
    "batch_norm": (lambda F, x, w: F.batch_norm(x, None, None, w, w * 2, True), IMAGES, CHANNELS),
    "frozen batch_norm": (
        lambda F, x, w: F.batch_norm(x, w.detach(), w.detach().exp(), w, w * 2),
        IMAGES,
        CHANNELS,
    ),
    "depthwise convolution": (
        lambda F, x, w: F.conv2d(x, w, None, 2, "valid", 1, 8),
        IMAGES,
        normal(8, 1, 3, 3),
    ),
    "max pooling past the edge": (lambda F, x: F.max_pool2d(x, 3, 2, 1, ceil_mode=True), IMAGES),
    "transposed convolution with output_padding": (
        lambda F, x, w: F.conv_transpose2d(x, w, None, (2, 3), 1, (1, 2), 2),
        IMAGES,
        normal(8, 2, 3, 3),
    ),
    "adaptive pooling": (lambda F, x: F.adaptive_avg_pool2d(x, (7, 11)), IMAGES),
    "bilinear": (lambda F, x: F.interpolate(x, (50, 23), mode="bilinear"), IMAGES),
    "nearest": (lambda F, x: F.interpolate(x, (123, 70)), IMAGES),
    "lanczos": (lambda F, x: F.interpolate(x, (50, 9), mode="lanczos", antialias=True), IMAGES),
    "warping by corners": (
        lambda F, x, grid: F.grid_sample(x, grid, align_corners=True),
        IMAGES,
        normal(2, 30, 30, 2),
    ),
    "warping past the border": (
        lambda F, x, grid: F.grid_sample(x, grid.detach(), align_corners=False) + grid.sum() * 0,
        IMAGES,
        normal(2, 30, 30, 2),
    ),
    "warping a volume": (
        lambda F, x, grid: F.grid_sample(x[:, None], grid, align_corners=False),
        IMAGES,
        normal(2, 4, 5, 6, 3),
    ),
    "warping on the border": (
        lambda F, x, grid: F.grid_sample(x, grid.round(), "bilinear", "border", True),
        IMAGES,
        normal(2, 30, 30, 2),
    ),
    "an affine warp": (
        lambda F, theta: F.affine_grid(theta, (2, 8, 36, 40), False),
        normal(2, 2, 3),
    ),
    "bicubic by a factor": (lambda F, x: F.interpolate(x, None, (1.7, 0.6), "bicubic"), IMAGES),
    "a factor that keeps a size": (
        lambda F, x: F.interpolate(x, None, (1.01, 2), "bicubic"),
        IMAGES,
    ),
    "one row": (lambda F, x: F.interpolate(x, (1, 9), mode="bilinear"), IMAGES),
    "trilinear": (lambda F, x: F.interpolate(x[None], (5, 50, 9), mode="trilinear"), IMAGES),
    "antialias": (lambda F, x: F.interpolate(x, (9, 50), mode="bicubic", antialias=True), IMAGES),
    "adaptive maxima with ties": (lambda F, x: F.adaptive_max_pool2d(x.round(), (7, 50)), IMAGES),
    "adaptive means of a volume": (lambda F, x: F.adaptive_avg_pool3d(x, (3, 7, 11)), IMAGES),
    "unpooling": (
        lambda F, x: F.max_unpool2d(*F.max_pool2d(x, 2, return_indices=True), 2),
        IMAGES,
    ),
    "patches": (lambda F, x: F.fold(F.unfold(x.mT, 3, 2, 1, 2), (40, 36), 3, 2, 1, 2), IMAGES),
    "shuffles": (
        lambda F, x: F.pixel_unshuffle(F.pixel_shuffle(F.channel_shuffle(x.mT, 2), 2), 4),
        IMAGES,
    ),
    "grouped causal attention": (
        lambda F, q, k: F.scaled_dot_product_attention(q, k, k, is_causal=True, enable_gqa=True),
        IMAGES,
        normal(2, 2, 36, 40),
    ),
    "a root of relu": (lambda F, x: F.relu(x.round()).sqrt(), ROWS),
    "a root of relu6": (lambda F, x: (6 - F.relu6(x.round() * 3 + 9)).sqrt(), ROWS),
    "an angle of hardtanh": (lambda F, x: F.hardtanh((x * 2).round() / 2).acos(), ROWS),
    "a logarithm of softplus": (lambda F, x: F.softplus(x.mT * 15).log(), ROWS),
    "a logarithm of logsigmoid": (lambda F, x: F.logsigmoid(x * 15).neg().log(), ROWS),
    "softsign at an infinity": (lambda F, x: F.softsign(x), np.array([-inf, 1, inf], "float32")),
    "celu far from 0": (lambda F, x: F.celu(x * 100, 0.5), ROWS),
    "wide softmax": (lambda F, x: F.softmax(x * 40, 1), ROWS),
    "large vocabulary": (
        lambda F, x, y: F.cross_entropy(x * 4, y),
        normal(3, 50257),
        np.array([50256, -100, 7]),
    ),
    "several blocks of rows": (
        lambda F, x, y: F.cross_entropy(x.T, y),
        normal(50257, 12),
        np.arange(12) * 4000,
    ),
    "improbable class": (
        lambda F, x, y: F.cross_entropy(x * 50, y),
        normal(3, 100),
        np.array([1, 2, 3]),
    ),
    "long alignment": (
        lambda F, x, y: F.ctc_loss(x, y, (60, 45), (12, 9)),
        normal(60, 2, 6, dtype="float64") - 2,
        np.arange(24).reshape(2, 12) // 2 % 5 + 1,
    ),
    "gradient by frequency": (
        lambda F, w, i: F.embedding(i, w, 2, scale_grad_by_freq=True),
        normal(4, 3),
        np.array([0, 3, 3, 2, 3]),
    ),
    "saturated probabilities": (
        lambda F, p: F.binary_cross_entropy(p, p.detach().flip([0]), reduction="none"),
        np.array([0, 0.25, 1], "float32"),
    ),
}


@pytest.mark.parametrize("name", AT_SIZE)
def test_at_working_sizes_with_each_gradient_asked_for_alone(name):
    if name == "lanczos" and "lanczos" not in torch.nn.functional.interpolate.__doc__:
        pytest.skip("this torch has no such mode")
    call, *arrays = AT_SIZE[name]
    for position, array in enumerate(arrays):
        if array.dtype.kind == "f":
            assert_like_torch(call, *arrays, by=[position])


def test_softmax_keeps_nan_and_tiny_shares():
    rows = np.zeros((3, 16))
    rows[0, 3], rows[1, 1], rows[2, 2] = nan, -200, -inf
    for dtype in ("float32", "float64"):
        shares = compat.to_numpy(F.softmax(t(rows, dtype=dtype), 1))
        assert np.isnan(shares[0]).all()
        assert shares[2, 2] == 0
    assert np.log(shares[1, 1]) == pytest.approx(-200 - np.log(15))


@pytest.mark.parametrize("bad", [nan, inf])
def test_a_diverged_logit_reaches_the_loss(bad):
    logits = np.zeros((2, 100), "float32")
    logits[0, 50] = bad
    losses = compat.to_numpy(F.cross_entropy(t(logits), t([0, 0]), reduction="none"))
    np.testing.assert_allclose(losses, [nan, np.log(100)], 1e-6)


def test_a_large_vocabulary_has_a_second_derivative():
    x = t(np.zeros((1, 200_000)), requires_grad=True)
    (slope,) = compat.grad(F.cross_entropy(x, t([3])), x, create_graph=True)
    (curvature,) = compat.grad(slope[0, 0], x)
    np.testing.assert_allclose(compat.to_numpy(curvature)[0, :2], [5e-6 - 25e-12, -25e-12])


def test_max_pooling_reaches_below_float32():
    assert F.max_pool2d(compat.full((1, 2, 2), -1e39, dtype="float64"), 2).item() == -1e39


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_max_pooling_tells_the_lowest_values_apart(compat_device, dtype):
    lowest = compat.finfo(dtype).min
    x = t([[-inf, -inf, lowest, -inf, nan, 1, 1, nan, inf, 2]], dtype=dtype, device=compat_device)
    for found in (F.max_pool1d(x, 2), F.adaptive_max_pool1d(x, 5)):
        np.testing.assert_equal(compat.to_numpy(found)[0], [-inf, lowest, nan, nan, inf])


def test_the_gradient_of_a_bias_does_not_drift():
    bias = compat.zeros(1, requires_grad=True)
    images = F.conv2d(compat.ones((8, 1, 500, 500)), compat.ones((1, 1, 1, 1)), bias)
    assert compat.grad(compat.mean(images), bias)[0].item() == pytest.approx(1, abs=1e-3)


def test_a_checkpoint_counts_a_batch_once():
    mean, var = compat.zeros(1), compat.ones(1)

    def block(x):
        return compat.exp(F.batch_norm(x, mean, var, training=True, momentum=0.5))

    compat.backward(compat.sum(checkpoint(block, t([[2.0], [6.0]], requires_grad=True))))
    assert (mean.item(), var.item()) == pytest.approx((2, 4.5))


def test_a_view_of_a_running_mean_follows_it():
    import compat.torch

    mean, var = compat.zeros(1), compat.ones(1)
    view = compat.torch.broadcast_to(mean, (2, 1))
    F.batch_norm(t([[2.0], [6.0]]), mean, var, training=True, momentum=0.5)
    assert view.tolist() == [[2], [2]]


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_narrow_input_is_accumulated_in_float32(dtype):
    loss = F.cross_entropy(
        compat.zeros((16384, 100), dtype=dtype), compat.zeros(16384, dtype="int64")
    )
    assert loss.item() == pytest.approx(np.log(100), rel=0.01)
    y = F.layer_norm(t([[0, 600]], dtype=dtype), (2,), compat.ones(2), compat.zeros(2))
    assert y.dtype == getattr(compat, dtype)
    assert compat.to_numpy(y).tolist() == [[-1, 1]]


def test_only_the_spelling_of_torch_broadcasts_a_target():
    import compat.torch

    with pytest.warns(UserWarning, match="nearly always a mistake"):
        loss = compat.torch.nn.functional.l1_loss(t([[1.0], [3.0]]), t([0.0, 0.0, 0.0]))
    assert loss.item() == 2


MISTAKES = """
    F.pad(x, (1,)); F.pad(x, (4, 0), "reflect"); F.pad(x, (-3, -2)); F.pad(x, (1, 1), "edge")
    F.interpolate(x); F.interpolate(x, 2, 2.0); F.interpolate(x, 2, mode="linear")
    F.interpolate(x, 2, align_corners=True); F.interpolate(x, 0)
    F.interpolate(x, 2, antialias=True); F.conv_transpose2d(x, ones((3, 1, 2, 2)))
    F.conv_transpose2d(x, ones((2, 1, 2, 2)), output_padding=1)
    F.conv3d(x, ones((1, 1, 3, 1, 1))); F.max_pool2d(x, 2, padding=2); F.max_pool3d(x[0], 1)
    F.adaptive_avg_pool2d(x, (1, 1, 1)); F.fractional_max_pool2d(x, 2, 4); F.lp_pool2d(x, 0, 2)
    F.unfold(x, 5); F.fold(x[0], 4, 2); F.pixel_shuffle(x, 2); F.pixel_unshuffle(x, 3)
    F.channel_shuffle(x, 3); F.grid_sample(x, x, align_corners=True)
    F.affine_grid(x[0], x.shape, True)
    F.batch_norm(x, None, None, training=True, eps=0); F.instance_norm(ones((2, 2, 1)))
    F.rms_norm(x, (3,)); F.glu(x, 0); F.prelu(x, ones(3)); F.hardtanh(x, 1, 0); F.celu(x, 0)
    F.binary_cross_entropy(x + 1, x); F.huber_loss(x, x, delta=0); F.gaussian_nll_loss(x, x, -x)
    F.ctc_loss(x[0], t([1]), [9] * 4, [1, 0, 0, 0]); F.embedding_bag(t([0]), x[0, 0])
    F.embedding_bag(t([0, 1]), x[0, 0], t([1])); F.dropout1d(x); F.kl_div(x, x, reduction="all")
    F.scaled_dot_product_attention(x, x, x[:, :, :3]); F.multi_margin_loss(x[0, 0], t([0]))
"""
OUT_OF_RANGE = """
    F.nll_loss(x[0, 0], t([0, 1, 2, 4])); F.multi_margin_loss(x[0, 0], t([0, 1, 2, -1]))
    F.max_unpool1d(ones((1, 1)), t([[2]]), 2); F.embedding_bag(t([[4]]), x[0, 0])
    F.cross_entropy(ones((1, 40)), t([40])); F.ctc_loss(x[0, :, :1], t([[4]]), [2], [1])
"""
NO_TENSOR = "F.relu([1.0]); F.pad([1.0], (1, 1)); F.linear(x, [1.0]); F.softmax([1.0], 0)"


@pytest.mark.parametrize(
    ("error", "source"),
    [
        (error, source.strip())
        for error, text in {
            ValueError: MISTAKES,
            IndexError: OUT_OF_RANGE,
            TypeError: NO_TENSOR,
        }.items()
        for line in text.strip().splitlines()
        for source in line.split(";")
    ],
)
def test_a_mistake_is_named_by_compat(error, source):
    with pytest.raises(error) as caught:
        eval(source, {"F": F, "t": t, "ones": compat.ones, "x": compat.ones((1, 2, 4, 4))})
    assert "InvalidArgument" not in str(caught.value)
    assert caught.traceback[-1].frame.f_globals["__name__"].startswith("compat.")


READING = ("ctc_loss", "embedding_bag", "pdist", "bytes]")


def test_a_device_gives_the_results_of_the_cpu_without_waiting(accelerator, monkeypatch):
    native = compat.get_backend().native
    for name, row in TORCH_ROWS.items():
        if not name.startswith("nn.functional."):
            continue
        arguments = row.draw(Draw(random.Random(0), row.dtypes[0], smooth=True))
        expected = row.actual(*as_tensors(arguments, row.dtypes[0], "cpu"))
        moved = as_tensors(arguments, row.dtypes[0], accelerator)
        with monkeypatch.context() as patch:
            for method in () if name.endswith(READING) else ("item", "tolist", "numpy", "__bool__"):
                patch.setattr(native.Tensor, method, None)
            actual = row.actual(*moved)
        for got, want in zip(results_of(actual), results_of(expected), strict=True):
            assert compat.device_of(got) == accelerator, name
            np.testing.assert_allclose(*map(compat.to_numpy, (got, want)), 1e-3, 1e-3, err_msg=name)
