"""Shapes and indexing at the edges that the table's small draws do not reach."""

import math
from contextlib import nullcontext

import numpy as np
import pytest

import compat as xp
from compat._ops import indexing, scatter, slicing
from compat._registry import overrides
from compat.autograd import higher_order
from tests.helpers import paddle_before

pytestmark = [pytest.mark.usefixtures("compat_backend", "mode"), pytest.mark.old_paddle_may_refuse]


@pytest.fixture(params=[nullcontext, overrides.disabled], ids=["kernel", "definition"])
def mode(request, compat_backend):
    with request.param():
        yield


def grad(*args, **kwargs):
    return xp.grad(*args, **kwargs)[0]


def leaf(values, dtype="float64"):
    return xp.asarray(values, dtype=dtype, requires_grad=True)


@pytest.mark.parametrize(
    "cut", [lambda x: xp.split(x, size=1, axis=1), lambda x: xp.unstack(x, axis=1)]
)
def test_the_gradient_by_one_piece(cut):
    x, t = cut(leaf([[1, 2], [3, 4]]))
    assert xp.reshape(grad(xp.sum(x * t * t), t), -1).tolist() == [4, 24]
    with pytest.raises(xp.GradError):
        grad(xp.sum(x * x), t)


@pytest.mark.parametrize("join", [xp.stack, xp.concat])
@pytest.mark.parametrize("flags", [(True, False), (False, True), (True, True)])
def test_joining_empty_tensors(join, flags):
    parts = [xp.zeros((2, 0), requires_grad=flag) for flag in flags]
    xp.backward(xp.sum(join(parts, axis=1)))
    assert [tuple(x.grad.shape) for x in parts if xp.requires_grad(x)] == [(2, 0)] * sum(flags)


def test_empty_vectors_join_along_any_axis():
    assert tuple(xp.concat([xp.ones(0), xp.ones(0)], axis=1).shape) == (0,)


def test_unstacking_an_empty_tensor_keeps_its_gradients_shape():
    x = xp.zeros((2, 0), requires_grad=True)
    assert tuple(grad(xp.sum(xp.unstack(x)[0]), x).shape) == (2, 0)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_narrow_floats_go_backward_through_a_join(dtype):
    x = leaf([1, 2], dtype)
    assert xp.to_numpy(grad(xp.sum(xp.concat([x, x])), x)).tolist() == [2, 2]


@pytest.mark.parametrize("spread", [xp.broadcast_to, xp.tile, lambda x, n: xp.repeat(x, n[0])])
def test_the_gradient_of_many_copies_does_not_drift(spread):
    x = leaf([1], "float32")
    assert grad(xp.mean(spread(x, (1_000_000,))), x).item() == pytest.approx(1, rel=1e-5)


@pytest.mark.parametrize(
    ("write", "expected"), [(xp.put_along_axis, [0, 1, 1]), (indexing.overwritten, [1, 1, 1])]
)
def test_the_gradient_of_an_overwritten_value(write, expected):
    x, values = leaf([0, 0, 0]), leaf([1, 2, 3])
    y = write(x, xp.asarray([0, -3, 2]), values)
    assert y.tolist() == [2, 0, 3]
    assert [g.tolist() for g in xp.grad(xp.sum(y), [x, values])] == [[0, 1, 0], expected]


# Each is linear, and is paired with NumPy's form of it. The last axis has 4 elements.
LINEAR = {
    "narrow": (lambda x: slicing.narrow(x, x.ndim - 1, 1, 2), lambda x: x[..., 1:3]),
    "select": (lambda x: slicing.select(x, x.ndim - 1, 2), lambda x: x[..., 2]),
    "strided": (lambda x: slicing.strided_slice(x, x.ndim - 1, 1, 2, 2), lambda x: x[..., 1::2]),
    "diagonal": (lambda x: slicing.diagonal(x, 1), lambda x: np.diagonal(x, 1, -2, -1)),
    "split": (lambda x: xp.split(x, size=3, axis=-1)[1], lambda x: x[..., 3:]),
    "unstack": (lambda x: xp.unstack(x, axis=-1)[1], lambda x: x[..., 1]),
    "flip": (xp.flip, np.flip),
    "roll": (lambda x: xp.roll(x, 1, axis=-1), lambda x: np.roll(x, 1, -1)),
    "tril": (xp.tril, np.tril),
    "tile": (lambda x: xp.tile(x, (2, 1)), lambda x: np.tile(x, (2, 1))),
    "repeat": (lambda x: xp.repeat(x, 2, axis=-2), lambda x: np.repeat(x, 2, -2)),
    "pad": (lambda x: xp.pad(x, (0, 1)), lambda x: np.pad(x, (0, 1))),
    "concat": (lambda x: xp.concat([x, x], axis=-2), lambda x: np.concat([x, x], axis=-2)),
    "take": (lambda x: xp.take(x, xp.asarray([-1, 0, 3]), axis=-1), lambda x: x[..., [3, 0, 3]]),
    "broadcast": (
        lambda x: xp.broadcast_to(x, (3, *x.shape[1:])),
        lambda x: np.broadcast_to(x, (3, *x.shape[1:])),
    ),
}


def uses_of(reference, shape):
    """Return how often each element of a tensor of `shape` stands in the result."""
    sources = reference(np.arange(1, math.prod(shape) + 1).reshape(shape))
    return np.bincount(sources.ravel(), minlength=math.prod(shape) + 1)[1:].reshape(shape)


@pytest.mark.parametrize("name", LINEAR)
@pytest.mark.parametrize("ndim", [3, 7, 9])
@pytest.mark.parametrize("transposed", [False, True])
def test_any_rank_and_layout(name, ndim, transposed):
    if ndim > 6 and paddle_before(3, 0):
        pytest.xfail("Paddle 2.6 raises past 6 axes")
    function, reference = LINEAR[name]
    array = np.random.default_rng(0).random((*[1] * (ndim - 3), 1, 3, 4))
    x = leaf(array.swapaxes(-1, -2) if transposed else array)
    y = function(xp.matrix_transpose(x) if transposed else x)
    np.testing.assert_array_equal(xp.to_numpy(y), reference(array))
    found = xp.to_numpy(grad(y, x, xp.ones_like(y)))
    found = found.swapaxes(-1, -2) if transposed else found
    np.testing.assert_array_equal(found, uses_of(reference, array.shape))


@pytest.mark.parametrize("name", LINEAR)
@higher_order
def test_six_orders(name):
    function, reference = LINEAR[name]
    array = np.random.default_rng(0).random((1, 3, 4))
    x = leaf(array)
    y = xp.exp(xp.multiply(function(x), 2.0))
    for order in range(1, 7):
        y = grad(xp.sum(y), x, create_graph=True)
        expected = uses_of(reference, array.shape) * 2**order * np.exp(2 * array)
        np.testing.assert_allclose(xp.to_numpy(y), expected, rtol=1e-12)


@pytest.mark.parametrize("reduce", ["max", "min"])
def test_a_scattered_nan_wins(reduce):
    x, values = xp.asarray([math.nan, 0, 0]), xp.asarray([1, math.nan, 2, 0])
    y = scatter.scatter_reduce(x, xp.asarray([0, 1, 1, 2]), values, 0, reduce, True)
    assert np.isnan(xp.to_numpy(y)).tolist() == [True, True, False]


def test_scattered_ties_share_their_gradient():
    values = leaf([3, 3, 1])
    y = scatter.scatter_reduce(leaf([0]), xp.asarray([0, 0, 0]), values, 0, "max", False)
    assert grad(xp.sum(y), values).tolist() == [0.5, 0.5, 0]


@higher_order
def test_a_scattered_product_with_zeros():
    values = leaf([0, 2, 0, 0, 5])
    y = scatter.scatter_reduce(leaf([3, 7]), xp.asarray([0, 0, 1, 1, 1]), values, 0, "prod", True)
    first = grad(xp.sum(y), values, create_graph=True)
    assert first.tolist() == [6, 0, 0, 0, 0]
    assert grad(xp.sum(first), values).tolist() == [3, 3, 35, 35, 0]


@pytest.mark.parametrize("width", [1, 16])
def test_adding_at_a_vocabulary_of_indices(width):
    rng = np.random.default_rng(0)
    indices, values = rng.integers(-50_000, 50_000, 20_000), rng.random((20_000, width))
    expected = np.zeros((50_000, width))
    np.add.at(expected, indices, values)
    given = leaf(values)
    y = xp.index_add(xp.zeros(expected.shape, dtype="float64"), xp.asarray(indices), given)
    np.testing.assert_allclose(xp.to_numpy(y), expected)
    np.testing.assert_allclose(xp.to_numpy(grad(y, given, xp.detach(y))), expected[indices])


@pytest.mark.parametrize("value", [0.1, math.inf])
def test_a_padded_float64_is_exact(value):
    assert xp.pad(leaf([1]), (1, 0), constant_values=value).tolist() == [value, 1]
