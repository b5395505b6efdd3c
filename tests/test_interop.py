"""`convert` and `bridge`. Each test runs once in each direction."""

import numpy as np
import pytest

import compat
from compat.testing import assert_no_leak
from tests.helpers import assert_close, dtype_of, leaf, native_torch, needs_both, other, values

pytestmark = needs_both
DTYPES = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64 complex64 complex128"


@pytest.mark.parametrize("dtype", DTYPES.split())
@pytest.mark.parametrize("shape", [(), (0,), (2, 0), (1,), (2, 3)])
def test_every_dtype_and_shape_crosses(compat_backend, dtype, shape):
    array = (np.arange(np.prod(shape)).reshape(shape) + 1) % 3
    x = compat.asarray(array, dtype=dtype)
    y = compat.convert(x, other())
    assert (compat.backend_of(y).name, dtype_of(y), tuple(y.shape)) == (other(), dtype, shape)
    assert_close(y, array.astype(bool) if dtype == "bool" else array)
    assert not array.size or compat.data_ptr(y) == compat.data_ptr(x)


def test_memory_is_shared_and_outlives_its_source(compat_backend):
    x = compat.arange(100_000.0)[10:]
    y = compat.convert(x, other())
    compat.assign(y[:1], -1.0)
    assert values(x[:2]) == [-1, 11]
    del x
    compat.zeros(100_000)
    assert values(y[:2]) == [-1, 11]


def test_views_cross_with_their_values(compat_backend):
    array = np.arange(12.0).reshape(3, 4)
    x = compat.asarray(array)
    views = [(x.T, array.T), (x[:, 1], array[:, 1]), (x[1:, ::2], array[1:, ::2])]
    views += [(compat.broadcast_to(x[0], (2, 4)), array[[0, 0]])]
    views += [(compat.conj(compat.asarray(array * 1j)), array * -1j)]
    if compat_backend.name == "paddle":  # torch has no negative strides, and aborts on them
        views += [(x[::-1], array[::-1]), (x[:1][::-1], array[:1]), (x[0, 2:1:-1], array[0, 2:3])]
    for view, expected in views:
        assert_close(compat.convert(view, other()), expected)


def test_a_tree_crosses_without_its_graphs(compat_backend):
    x = leaf([1.0])
    tree = compat.convert({"a": (x, x), "b": [x * 2, "text"]}, other().upper())
    assert tree["a"][0] is tree["a"][1]
    assert (values(tree["b"][0]), tree["b"][1]) == ([2], "text")
    assert not compat.requires_grad(tree["b"][0])
    assert compat.requires_grad(x)
    assert compat.convert(x, compat_backend) is x
    assert compat.get_backend() is compat_backend


def foreign(fn):
    """Bridge `fn`, which gets the other framework's module first."""
    with compat.use_backend(other()) as backend:
        return compat.bridge(lambda *args, **kwargs: fn(backend.native, *args, **kwargs), backend)


def test_trees_keywords_and_gradients(compat_backend):
    def fn(native, pair, *, power, unused):
        x, ids = pair
        assert isinstance(x, native.Tensor)
        return {"y": x[ids] ** power, "best": native.argmax(x), "same": x, "note": "text"}

    x, unused = leaf([1.0, 2.0, 3.0]), leaf([5.0])
    result = foreign(fn)((x, compat.asarray([2, 0])), power=3, unused=unused)
    assert compat.backend_of(result["y"]) is compat.backend_of(result["best"]) is compat_backend
    assert (values(result["y"]), values(result["best"]), result["note"]) == ([27, 1], 2, "text")
    assert not compat.requires_grad(result["best"])
    compat.backward(compat.sum(result["y"]), retain_graph=True)
    assert_close(x.grad, [3, 0, 27])
    compat.backward(compat.sum(result["same"]))
    assert_close(x.grad, [4, 1, 28])


@pytest.mark.parametrize("order", [1, 2, 3])
def test_derivatives_against_finite_differences(compat_backend, order):
    fn = foreign(lambda native, x, y: (native.tanh(x) * y, native.tanh(x * y)))
    assert compat.autograd.gradcheck(fn, [leaf([0.3, -0.7]), leaf([1.1, 0.4])], order=order)


def test_one_gradient_for_two_arguments_and_one_argument_twice(compat_backend):
    x, y = leaf([1.0]), leaf([2.0])
    for _ in range(2):
        compat.backward(foreign(lambda _, a, b, c: a + b + 0 * c)(x, y, x))
    assert (values(x.grad), values(y.grad)) == ([2], [2])


def test_a_second_order_that_the_inner_framework_lacks_is_refused():
    with compat.use_backend("torch"):
        x = leaf([[1.0, 2.0, 4.0]])
        y = foreign(lambda paddle, x: paddle.nn.functional.log_softmax(x))(x)
        with pytest.raises(compat.GradError, match="log_softmax"):
            compat.grad(compat.grad(y[0, 0], x, create_graph=True)[0][0, 0], x)


@pytest.mark.parametrize("changed", [0, 1])
def test_an_input_changed_before_backward_is_refused(compat_backend, changed):
    inputs = leaf([2.0]), compat.asarray([3.0], dtype="float64")
    y = foreign(lambda _, x, w: x * x * w)(*inputs)
    compat.assign(inputs[changed], 10.0)
    with pytest.raises(compat.GradError, match="changed in place"):
        compat.backward(y)


def test_an_output_changed_before_backward_does_no_harm(compat_backend):
    x = leaf([1.0])
    y = foreign(lambda native, x: native.exp(x))(x)
    compat.assign(y, 0.0)
    assert_close(compat.grad(y, x)[0], [np.e])


def test_changes_in_place_reach_the_caller(compat_backend):
    x = compat.zeros((2, 2))
    for part in (x[0], x[:, 1]):
        foreign(lambda native, x: x.add_(native.ones_like(x)))(part)
    assert values(x) == [[1, 2], [0, 1]]


def test_a_freed_graph_is_refused(compat_backend):
    y = foreign(lambda _, x: x * x)(leaf(2.0))
    compat.backward(y)
    with pytest.raises(compat.GradError, match="freed"):
        compat.backward(y)


def test_nothing_is_recorded_under_the_callers_own_no_grad(compat_backend):
    x, seen = leaf([1.0]), []
    with compat_backend.native.no_grad():
        y = foreign(lambda native, x: seen.append(native.is_grad_enabled()) or x * 2)(x)
    assert (seen, compat.requires_grad(y), values(y)) == ([False], False, [2])


def test_held_weights_are_warned_of_unless_frozen(compat_backend):
    with compat.use_backend(other()):
        layer = compat.nn.Linear(2, 1, dtype="float64")
    x = leaf([1.0, 2.0])
    with pytest.warns(compat.CompatWarning, match="Linear uses .* get none"):
        compat.bridge(layer, other())(x)
    y = compat.bridge(layer.requires_grad_(False), other())(x)
    assert_close(compat.grad(y, x)[0], compat.to_numpy(layer.weight)[0])


def test_its_own_frameworks_tensors_pass_straight_through(compat_backend):
    x = leaf([1.0])
    assert compat.bridge(lambda x: x, compat_backend.name)(x) is x
    with pytest.raises(compat.BackendError, match="Did you mean"):
        compat.bridge(abs, "troch")


def test_a_paddle_model_trains_through_a_torch_loss():
    torch = native_torch()
    random = np.random.default_rng(0)
    inputs, labels = random.normal(size=(12, 2, 4)), random.integers(1, 5, (2, 3))

    def ctc(scores, targets):
        return torch.nn.functional.ctc_loss(scores.log_softmax(-1), targets, [12, 9], [3, 2])

    def trainer(name):
        with compat.use_backend(name):
            compat.manual_seed(0)
            model = compat.nn.Linear(4, 5, dtype="float64")
            x, y = compat.asarray(inputs), compat.asarray(labels)
        optimizer, loss = compat.optim.Adam(model.parameters(), 0.05), compat.bridge(ctc, "torch")

        def step():
            optimizer.zero_grad()
            compat.backward(loss(model(x), y))
            optimizer.step()
            return model.weight.grad

        return step

    bridged, all_torch = trainer("paddle"), trainer("torch")
    for _ in range(20):
        assert_close(bridged(), compat.to_numpy(all_torch()))
    assert_no_leak(bridged, steps=1000, tolerance=64)


def test_a_kept_loss_does_not_keep_the_inner_graph(compat_backend):
    x, losses = compat.ones(100_000, requires_grad=True), []
    fn = foreign(lambda native, x: native.exp(x * x).sum())

    def step():
        losses.append(fn(x))
        compat.backward(losses[-1])

    assert_no_leak(step, tolerance=40_000)
