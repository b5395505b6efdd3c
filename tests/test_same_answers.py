"""The cases where the frameworks' own functions disagree. Each expected value is worked by hand."""

import itertools
from math import inf, log, nan

import numpy as np
import pytest

import compat as xp
from compat.nn import functional as F
from tests.helpers import dtype_of, leaf, values

pytestmark = [pytest.mark.usefixtures("compat_backend"), pytest.mark.old_paddle_may_refuse]


def t(data, dtype=None):
    return xp.asarray(data, dtype=dtype)


VALUES = {
    "int with float": (lambda: xp.multiply(t([1]), t([1.5])), [1.5], "float32"),
    "int below float": (lambda: xp.less(t([1]), t([1.5])), [True], "bool"),
    "float with mask": (lambda: xp.multiply(t([2.0, 3.0]), t([True, False])), [2, 0], "float32"),
    "0-d promotes": (lambda: xp.add(t([1.0]), t(0.1, "float64")), [1.1], "float64"),
    "scalar first": (lambda: xp.subtract(1, t([3], "int8")), [-2], "int8"),
    "NumPy scalar": (lambda: xp.add(t([1.0]), np.float64(1)), [2], "float32"),
    "bool plus int": (lambda: xp.add(t([True]), 1), [2], "int64"),
    "real plus complex": (lambda: xp.add(t([1.0], "float64"), 1j), [1 + 1j], "complex128"),
    "mixed matmul": (lambda: xp.matmul(t([[1]]), t([[1.5]])), [[1.5]], "float32"),
    "large scalar": (lambda: xp.add(t([0]), 2**53 + 1), [2**53 + 1], "int64"),
    "large power": (lambda: xp.pow(t([3]), t([39])), [3**39], "int64"),
    "exact exponent": (
        lambda: xp.round(xp.pow(t([2.0**100], "float64"), 0.1) * 1e9),
        [1024e9],
        "float64",
    ),
    "int to a float": (lambda: xp.pow(t([4]), 0.5), [2], "float32"),
    "int division": (lambda: xp.divide(t([7]), t([2])), [3.5], "float32"),
    "smallest by -1": (lambda: xp.floor_divide(t([-(2**63), 7]), -1), [-(2**63), -7], "int64"),
    "its remainder": (lambda: xp.remainder(t([-(2**63)]), t([-1])), [0], "int64"),
    "tiny is not zero": (lambda: xp.equal(t([1e-20]), 0), [False], "bool"),
    "negative zero": (lambda: xp.signbit(xp.multiply(xp.negative(t([0.0])), 2)), [True], "bool"),
    "exact roots": (lambda: xp.sqrt(t([4, inf] * 8)), [2, inf] * 8, "float32"),
    "past float32": (lambda: xp.maximum(t([1.0]), 1e300), [inf], "float32"),
    "round to even": (lambda: xp.round(t([0.5, 2.5])), [0, 2], "float32"),
    "small sums": (lambda: xp.sum(t([200, 200], "uint8")), 400, "int64"),
    "int32 product": (lambda: xp.prod(t([2**20, 2**20], "int32")), 2**40, "int64"),
    "long sums": (
        lambda: xp.round(xp.sum(xp.full((10**6, 2), 0.1), axis=0) / 10),
        [1e4, 1e4],
        "float32",
    ),
    "long means": (lambda: xp.round(xp.mean(xp.full(10**7, 0.1)) * 1e4), 1000, "float32"),
    "mean of ints": (lambda: xp.mean(t([1, 2])), 1.5, "float32"),
    "variance of one": (lambda: xp.var(t([1.0]), correction=1), nan, "float32"),
    "median": (lambda: xp.median(t([1, 2, 3, 4])), 2.5, "float32"),
    "argmax of NaN": (lambda: xp.argmax(t([1, inf, nan, nan])), 2, "int64"),
    "max of NaN": (lambda: xp.max(t([1, nan, 3])), nan, "float32"),
    "relu of NaN": (lambda: F.relu(t([nan, -inf, inf])), [nan, 0, inf], "float32"),
    "sign of NaN": (lambda: xp.sign(t([nan])), [nan], "float32"),
    "pool of NaN": (
        lambda: F.max_pool2d(t([[[nan, 1, -inf, -inf]]]), (1, 2)),
        [[[nan, -inf]]],
        "float32",
    ),
    "wide logits": (lambda: F.log_softmax(t([0, -100, -inf]), 0), [0, -100, -inf], "float32"),
    "wide loss": (lambda: F.cross_entropy(t([[0.0, -200]]), t([1])), 200, "float32"),
    "ignored rows": (lambda: F.cross_entropy(t([[0.0, -200]] * 2), t([1, -100])), 200, "float32"),
    "all ignored": (lambda: F.cross_entropy(t([[0.0, 1]]), t([-100])), nan, "float32"),
    "one sample": (lambda: F.cross_entropy(t([0.0, -200]), t(1), reduction="none"), 200, "float32"),
    "logsumexp of nothing": (lambda: xp.logsumexp(t([-inf] * 16)), -inf, "float32"),
    "logaddexp of inf": (
        lambda: xp.logaddexp(t([inf, -inf]), t([inf, -inf])),
        [inf, -inf],
        "float32",
    ),
    "hypot": (lambda: xp.hypot(t([2.0**100]), 0), [2.0**100], "float32"),
    "clip of inf": (lambda: xp.clip(t([inf]), 0), [inf], "float32"),
    "clamp promotes": (lambda: xp.clamp(t([1, 3]), max=1.5), [1, 1.5], "float32"),
    "where with 0": (lambda: xp.where(t([True, False]), t([1.5]), 0), [1.5, 0], "float32"),
    "where of scalars": (lambda: xp.where(t([True, False]), 1, 0), [1, 0], "int64"),
    "0 in reshape": (lambda: xp.reshape(xp.ones((2, 0)), (0, 3)), np.ones((0, 3)), "float32"),
    "mixed concat": (lambda: xp.concat([t([1]), t([0.5])]), [1, 0.5], "float32"),
    "concat onto nothing": (lambda: xp.concat([t([]), t([[1]])]), [[1]], "float32"),
    "0-d along axis 0": (lambda: xp.sum(t(2.0), axis=0), 2, "float32"),
    "narrow gather": (lambda: xp.gather(t([[1, 2], [3, 4]]), 1, t([[1]], "int32")), [[2]], "int64"),
    "uneven repeat": (lambda: xp.repeat(t([1, 2, 3]), t([2, 0, 1])), [1, 1, 3], "int64"),
    "one_hot": (lambda: F.one_hot(t([1])), [[0, 1]], "int64"),
    "large slogdet": (
        lambda: xp.round(xp.linalg.slogdet(xp.eye(60) * 100)[1]),
        round(60 * log(100)),
        "float32",
    ),
    "eigenvector signs": (
        lambda: xp.sign(xp.linalg.eigh(t([[2.0, 1], [1, 2]]))[1]),
        [[1, 1], [-1, 1]],
        "float32",
    ),
    "singular vector signs": (
        lambda: xp.sign(xp.linalg.svd(t([[3.0, 1], [1, 2]])).Vh),
        [[1, 1], [-1, 1]],
        "float32",
    ),
}


@pytest.mark.parametrize("case", VALUES)
def test_values(case):
    compute, expected, dtype = VALUES[case]
    result = compute()
    assert (dtype_of(result), tuple(result.shape)) == (dtype, np.shape(expected))
    np.testing.assert_array_equal(xp.to_numpy(result), expected)


GRADIENTS = {
    "max": (xp.max, [1, 1, 0], [0.5, 0.5, 0]),
    "max along an axis": (lambda x: xp.max(x, axis=0), [1, 1, 0], [0.5, 0.5, 0]),
    "maximum": (lambda x: xp.maximum(x[0], x[1]), [1, 1], [0.5, 0.5]),
    "minimum": (lambda x: xp.minimum(x[0], x[1]), [1, 1], [0.5, 0.5]),
    "logaddexp": (lambda x: xp.logaddexp(x[0], x[1]), [1, 1], [0.5, 0.5]),
    "logaddexp of -inf": (lambda x: xp.logaddexp(x[0], x[1]), [-inf, 1], [0, 1]),
    "clip": (lambda x: xp.clip(x, 0, 1), [0, 1, 2], [1, 1, 0]),
    "sign of NaN": (xp.sign, [nan], [0]),
    "clip of NaN": (lambda x: xp.clip(x, 0, 1), [nan], [0]),
    "leaky_relu": (lambda x: F.leaky_relu(x, 0.25), [0], [0.25]),
    "relu": (F.relu, [0], [0]),
    "silu far from 0": (F.silu, [-1000, 1000], [0, 1]),
    "abs": (xp.abs, [0], [0]),
    "sqrt": (xp.sqrt, [0], [inf]),
    "power of 0": (lambda x: xp.pow(x, 0), [0], [0]),
    "0 to the 0": (lambda x: xp.pow(x[0], x[1]), [0, 0], [0, 0]),
    "prod": (xp.prod, [0, 2, 3], [6, 0, 0]),
    "std": (xp.std, [0.1, 0.1, 0.1], [0, 0, 0]),
    "atan2": (lambda x: xp.atan2(x[0], x[1]), [0, 0], [0, 0]),
    "norm": (xp.linalg.vector_norm, [0, 0], [0, 0]),
    "3-norm": (lambda x: xp.linalg.vector_norm(x, ord=3), [0, 0], [0, 0]),
    "max_pool2d": (lambda x: F.max_pool2d(x, 2), [[[1, 1], [1, 1]]], [[[1, 0], [0, 0]]]),
    "negative index": (lambda x: xp.take(x, t([-1, -1, 0])), [1, 2, 3], [1, 0, 2]),
    "padding row": (lambda x: F.embedding(t([0, 1]), x, padding_idx=0), [[1], [2]], [[0], [1]]),
    "small det": (xp.linalg.det, [[1e-4, 0], [0, 1e-4]], [[1e-4, 0], [0, 1e-4]]),
    "singular det": (xp.linalg.det, [[1, 2], [2, 4]], [[4, -2], [-2, 1]]),
    "only R": (lambda x: xp.abs(xp.linalg.qr(x).R), [[3], [4]], [[0.6], [0.8]]),
    "equal eigenvalues": (xp.linalg.eigvalsh, [[1, 0], [0, 1]], [[1, 0], [0, 1]]),
    "batches of two ranks": (lambda x: xp.matmul(x, xp.ones((2, 1, 1, 1))), [[[1]]], [[[2]]]),
    "sum of nothing": (lambda x: xp.sum(x[:0]), [1], [0]),
}


@pytest.mark.parametrize("higher", [False, True])
@pytest.mark.parametrize("case", GRADIENTS)
def test_gradients_at_ties_and_kinks(case, higher):
    f, point, expected = GRADIENTS[case]
    x = leaf(point)
    y = (xp.autograd.higher_order(f) if higher else f)(x)
    np.testing.assert_allclose(xp.to_numpy(xp.grad(xp.sum(y), x)[0]), expected, atol=1e-12)


def test_promotion_within_a_kind_is_numpys():
    for kind in (
        ["bool", "uint8", "int8", "int16", "int32", "int64"],
        ["float16", "float32", "float64", "complex64", "complex128"],
    ):
        for pair in itertools.product(kind, repeat=2):
            ones = [xp.ones(1, dtype=name) for name in pair]
            assert dtype_of(xp.add(*ones)) == np.result_type(*pair).name
            assert xp.result_type(*ones) == xp.add(*ones).dtype
            assert xp.can_cast(*pair) == np.can_cast(*pair)


def test_batch_norm_moves_towards_the_unbiased_variance():
    mean, var = xp.zeros(1), xp.ones(1)
    F.batch_norm(t([[1.0], [5.0]]), mean, var, training=True, momentum=0.25)
    assert (values(mean), values(var)) == ([0.75], [0.75 + 8 / 4])


def test_dropout_scales_what_it_keeps():
    xp.manual_seed(0)
    kept = xp.to_numpy(F.dropout(xp.ones(4000), 0.75))
    assert set(kept.tolist()) == {0, 4}
    assert kept.mean() == pytest.approx(1, abs=0.1)


def test_softmax_without_an_axis_warns_and_follows_torch():
    with pytest.warns(xp.CompatWarning, match="dim="):
        assert values(F.softmax(xp.ones((2, 1, 1)))) == [[[0.5]], [[0.5]]]


def test_cross_entropys_graph_can_be_retained(compat_backend):
    logits = leaf([[0.0, 0.0], [0.0, log(3)]])
    loss = F.cross_entropy(logits, xp.asarray([0, 1]), reduction="sum")
    for times in (1, 2):
        xp.backward(loss, retain_graph=True)
        xp.testing.assert_close(logits.grad, np.array([[-0.5, 0.5], [0.25, -0.25]]) * times)
