"""Reductions and sorts on lines long enough to take their other routes."""

import numpy as np
import pytest

import compat as xp
from compat._registry import overrides
from tests.helpers import leaf, paddle_before, values

pytestmark = [pytest.mark.usefixtures("compat_backend"), pytest.mark.old_paddle_may_refuse]


def test_ties_share_the_gradient_of_a_long_maximum():
    data = np.random.default_rng(0).integers(0, 500, (2, 3, 90, 90)).astype("float32")
    x = leaf(data, "float32")
    ties = data == data.max((2, 3), keepdims=True)
    (found,) = xp.grad(xp.sum(xp.max(x, axis=(2, 3))), x)
    np.testing.assert_allclose(values(found), ties / ties.sum((2, 3), keepdims=True), rtol=1e-6)


@pytest.mark.parametrize("length", [3, 3000])
def test_nan_spoils_the_gradient_of_its_own_line_alone(length):
    if paddle_before(3, 2):
        pytest.xfail("an older Paddle gives a line with NaN a gradient of 0")
    data = np.tile(np.arange(length, dtype="float32"), (2, 1))
    data[0, 1] = np.nan
    x = leaf(data, "float32")
    found = np.array(values(xp.grad(xp.sum(xp.max(x, axis=1)), x)[0]))
    assert np.isnan(found[0]).all()
    np.testing.assert_array_equal(found[1], np.arange(length) == length - 1)


def test_the_gradient_of_a_long_running_product_with_a_zero():
    data = np.ones(2001)
    data[1500] = 0
    x = leaf(data, "float64")
    expected = np.maximum(1500 - np.arange(2001), 0)
    expected[1500] = 501
    assert values(xp.grad(xp.sum(xp.cumulative_prod(x)), x)[0]) == expected.tolist()


@pytest.mark.parametrize("largest", [True, False])
@pytest.mark.parametrize("kind", ["distinct", "few ties", "ties", "nan", "mostly nan", "integers"])
def test_topk_of_long_lines_keeps_the_earlier_of_equal_values(kind, largest):
    rng = np.random.default_rng(0)
    data = rng.normal(size=(400, 3))
    data = np.round(data, {"distinct": 5, "few ties": 1}.get(kind, 0))
    data[rng.random(data.shape) < {"nan": 0.01, "mostly nan": 0.99}.get(kind, 0)] = np.nan
    keys = np.nan_to_num(data, nan=np.inf)
    expected = np.argsort(-keys if largest else keys, 0, stable=True)[:9]
    x = xp.asarray(data, dtype="int32" if kind == "integers" else "float32")
    found = xp.topk(x, 9, axis=0, largest=largest)
    assert values(found.indices) == expected.tolist()
    np.testing.assert_allclose(values(found.values), np.take_along_axis(data, expected, 0), 1e-6)


@pytest.mark.parametrize(
    ("function", "data", "expected"),
    [
        (xp.var, [-1, 1] * 50_000, 1),
        (xp.linalg.vector_norm, [300, 400], 500),
        (lambda x: xp.linalg.vector_norm(x, ord=3), [0, 100], 100),
        (xp.logsumexp, [0] * 100_000, np.log(100_000)),
        (xp.prod, [300, 1 / 256, 300, 1 / 256], 300**2 / 256**2),
        (lambda x: xp.vecdot(x, xp.abs(x)), [300, -300], 0),
    ],
)
def test_composed_reductions_of_float16_do_not_overflow_on_the_way(function, data, expected):
    with overrides.disabled():
        found = function(xp.asarray(data, dtype="float16"))
    assert values(found) == pytest.approx(expected, rel=1e-3)


def test_the_maximum_of_minus_infinity_with_a_kernel_like_cudas(compat_backend, monkeypatch):
    if paddle_before(3, 2):
        pytest.xfail("an older Paddle has a repair of its own")
    if compat_backend.name != "paddle":
        pytest.skip("the fault is Paddle's")
    from compat.backends.paddle import reductions

    paddle, lowest = compat_backend.native, float(np.finfo("float32").min)
    monkeypatch.setattr(reductions, "HAS_CUDA", True)
    monkeypatch.setattr(reductions, "is_on_host", lambda x: False)
    mended = reductions._extreme(
        lambda x, *options: paddle.max(paddle.clip(x, lowest, np.inf), *options), -np.inf
    )
    x = xp.asarray([[-np.inf, -np.inf], [-np.inf, lowest], [1, 2]])
    assert values(mended(x, 1, False)) == [-np.inf, lowest, 2]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("name", "sign"), [("argmax", 1), ("argmin", -1)])
def test_the_last_finite_float_beats_an_infinity(name, sign, dtype):
    last = np.finfo(dtype).min
    data = sign * np.array([[-np.inf, last, -np.inf], [-np.inf, -np.inf, 1], [last] * 3], dtype)
    found = getattr(xp, name)(xp.asarray(data), axis=1)
    assert found.tolist() == getattr(np, name)(data, axis=1).tolist()
