"""First-order autograd."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import compat
from compat import GradError
from compat.autograd import value_and_grad
from tests.helpers import dtype_of, leaf, needs_both, values


@pytest.fixture
def x(compat_device):
    return leaf([1.0, 2.0], "float32", compat_device)


def loss(x):
    return compat.sum(x * x)


def test_grad_gives_a_tuple_and_leaves_dot_grad(x):
    y = loss(x)
    gradients = compat.grad([y, y], [x, x])
    assert (type(gradients), [values(g) for g in gradients], x.grad) == (tuple, [[4, 8]] * 2, None)
    assert not compat.requires_grad(gradients[0])


def test_backward_accumulates_and_zero_grad_spares_what_was_fetched(x):
    for _ in range(2):
        compat.backward(loss(x))
    fetched = x.grad
    compat.zero_grad({"x": [x]})
    assert (x.grad, values(fetched)) == (None, [4, 8])
    compat.backward(x * 3, compat.ones_like(x))
    assert values(x.grad) == [3, 3]
    compat.zero_grad(iter([x]))
    assert x.grad is None


def test_a_gradient_of_another_dtype_is_cast(compat_backend):
    x = leaf([1.0], "float32")
    (gradient,) = compat.grad(x * 2, x, compat.asarray([3.0], dtype="float64"))
    assert (values(gradient), dtype_of(gradient)) == ([6], "float32")


@pytest.mark.parametrize("call", [compat.backward, lambda y, seed=None: compat.grad(y, y, seed)])
def test_mistakes(x, call):
    with pytest.raises(GradError, match="one real number"):
        call(x * 2)
    with pytest.raises(GradError, match=r"shape \(1,\).*\(2,\)"):
        call(x * 2, compat.ones(1))
    with pytest.raises(GradError, match=r"no graph|does not take"):
        call(loss(compat.detach(x)))
    with pytest.raises(GradError, match=r"no graph|does not take"):
        call(loss(compat.astype(compat.astype(x, "int64"), "float32")))


@pytest.mark.old_paddle_may_refuse
def test_a_complex_loss_is_refused(compat_backend):
    with pytest.raises(GradError, match="one real number"):
        compat.backward(leaf(np.array(1j), "complex64"))


def test_an_unused_input(x):
    unused = leaf([1.0])
    with pytest.raises(GradError, match=r"input 1.*allow_unused"):
        compat.grad(loss(x), [x, unused])
    assert compat.grad(loss(x), [x, unused], allow_unused=True)[1] is None
    with pytest.raises(GradError, match="input 0 does not take"):
        compat.grad(loss(x), compat.ones(1), allow_unused=True)


@pytest.mark.parametrize("first", ["grad", "backward"])
@pytest.mark.parametrize("second", ["grad", "backward"])
def test_a_second_pass_needs_retain_graph(x, first, second):
    y = loss(x)
    passes = {
        "grad": lambda **kw: compat.grad(y, x, **kw),
        "backward": lambda **kw: compat.backward(y, **kw),
    }
    passes[first](retain_graph=True)
    passes[first]()
    with pytest.raises(GradError, match="retain_graph"):
        passes[second]()


@pytest.mark.old_paddle_may_refuse
def test_create_graph_works_under_no_grad(x):
    y = compat.sum(x * x * x)
    with compat.no_grad():
        (slope,) = compat.grad(y, x, create_graph=True)
    assert values(compat.grad(compat.sum(slope), x)[0]) == [6, 12]


def test_flags(x):
    with pytest.raises(GradError, match="int64"):
        compat.set_requires_grad(compat.arange(2))
    with pytest.raises(GradError, match="detach"):
        compat.set_requires_grad(x * 2, False)
    assert compat.set_requires_grad(x, False) is x
    assert not compat.requires_grad(x)


def test_assign_writes_in_place_unrecorded(x):
    alias = compat.detach(x)
    compat.assign(x, x - 0.5 * x)
    assert (values(alias), x.is_leaf, compat.requires_grad(x)) == ([0.5, 1], True, True)
    assert values(compat.assign(x, 3)) == [3, 3]
    assert (values(compat.assign(x, compat.asarray([7]))), dtype_of(x)) == ([7, 7], "float32")
    with pytest.raises(ValueError, match="broadcast"):
        compat.assign(x, compat.ones(3))
    with pytest.raises(TypeError, match="float32 to int64"):
        compat.assign(compat.arange(2), 0.5)


def test_assign_through_views_and_overlaps(compat_backend):
    matrix = compat.asarray([[1.0, 2.0], [3.0, 4.0]])
    compat.assign(matrix, compat.matrix_transpose(matrix))
    assert values(matrix) == [[1, 3], [2, 4]]
    if compat.contiguous(column := matrix[:, 0]) is not column:
        compat.assign(column, 0)
        assert values(matrix) == [[0, 3], [0, 4]]


def test_assigning_to_a_saved_tensor_is_caught(x):
    y = loss(x)
    compat.assign(x, 0)
    with pytest.raises(GradError, match="in place"):
        compat.backward(y)


def test_value_and_grad_on_trees(x):
    def f(tree, scale, extra):
        return compat.sum(tree["a"] * scale) + extra, "aux"

    constant = compat.detach(x)
    with compat.no_grad():
        (value, aux), (by_tree, by_scale) = value_and_grad(f, (0, 1), True)(
            {"a": x, "b": [x * 1]}, constant, extra=1
        )
    assert (values(value), aux, compat.requires_grad(value)) == (6, "aux", False)
    assert [values(g) for g in (by_tree["a"], by_tree["b"][0], by_scale)] == [
        [1, 2],
        [0, 0],
        [1, 2],
    ]
    assert (x.grad, compat.requires_grad(constant)) == (None, False)


def test_value_and_grad_mistakes(x):
    with pytest.raises(GradError, match="one real number"):
        value_and_grad(lambda x: x)(x)
    with pytest.raises(GradError, match="int64"):
        value_and_grad(compat.sum)(compat.arange(2))
    with pytest.raises(GradError, match="no tensor"):
        value_and_grad(compat.sum)(1.0)
    with pytest.raises(TypeError, match="argnums"):
        value_and_grad(compat.sum, 1)(x)


def test_grad_from_many_threads(compat_backend):
    def work(scale):
        x = leaf(np.ones(1000))
        return {values(compat.grad(loss(x * scale), x)[0])[0] for _ in range(100)}

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(8))) == [{2 * scale**2} for scale in range(8)]


def test_materialize_grads_gives_zeros(x):
    unused = compat.set_requires_grad(compat.ones_like(x))
    found = compat.grad(loss(x), [x, unused], materialize_grads=True)
    assert [(values(g), compat.requires_grad(g)) for g in found] == [
        ([2, 4], False),
        ([0, 0], False),
    ]


def test_zero_grad_takes_views_and_modules_and_refuses_the_rest(compat_backend):
    layer = compat.nn.Linear(2, 1)
    for holder in (layer, dict(layer.named_parameters()).values(), set(layer.parameters())):
        compat.backward(compat.sum(layer(compat.ones(2))))
        compat.zero_grad(holder)
        assert (layer.weight.grad, layer.bias.grad) == (None, None)
    for mistake in (compat.optim.SGD(layer.parameters(), lr=1), "weight", 1):
        with pytest.raises(TypeError, match="zero_grad takes"):
            compat.zero_grad(mistake)


def test_the_gradient_for_one_piece(compat_backend):
    x, t = compat.split(leaf([[1.0, 2.0], [3.0, 4.0]]), size=1, axis=1)
    assert compat.grad(loss(x), t, retain_graph=True, allow_unused=True) == (None,)
    assert values(compat.grad(compat.sum(x * t * t), t)[0]) == [[4], [24]]


@pytest.mark.compat_only("paddle")
def test_one_of_paddles_own_pieces_is_right_or_refused(compat_backend):
    x, t = compat_backend.native.split(leaf([1.0, 2.0]), 2)
    for y, piece in ((loss(x), t), (loss(x * t), t), (loss(t), x)):
        with pytest.raises(GradError, match=r"compat\.split"):
            compat.grad(y, piece, allow_unused=True)


class Pair(compat.autograd.Function):
    @staticmethod
    def forward(ctx, a, b):
        ctx.save_for_backward(a, b)
        return a * b, a + b

    @staticmethod
    def backward(ctx, g, h):
        a, b = ctx.saved_tensors
        return g * b + h, g * a + h


def random_graph(seed, size):
    """Return some nodes of a graph as outputs, and some as inputs. One may be both."""
    source = random.Random(seed)
    nodes = [leaf(np.full(size, 0.5 + n / 4)) for n in range(3)]
    steps = [lambda a, b: [a * b], lambda a, b: [a + b], lambda a, b: [compat.tanh(a)], Pair.apply]
    for _ in range(5):
        nodes += source.choice(steps)(*source.choices(nodes, k=2))
    return [source.sample(nodes, source.randint(1, 3)) for _ in range(2)]


@needs_both
@pytest.mark.old_paddle_may_refuse
@pytest.mark.compat_only("paddle")
@pytest.mark.parametrize("size", [(), (2,), (2, 0, 3)])
def test_random_graphs_agree_with_torch(size):
    def gradients(seed):
        outputs, inputs = random_graph(seed, size)
        ones = [compat.ones_like(y) for y in outputs]
        first = compat.grad(outputs, inputs, ones, create_graph=True, materialize_grads=True)
        total = sum(compat.sum(g * x) for g, x in zip(first, inputs, strict=True))
        return list(
            map(compat.to_numpy, first + compat.grad(total, inputs, materialize_grads=True))
        )

    for seed in range(60):
        with compat.use_backend("torch"):
            expected = gradients(seed)
        np.testing.assert_allclose(gradients(seed), expected, 1e-9, err_msg=f"{seed=}")


def test_an_output_that_is_also_an_input(x):
    other = compat.set_requires_grad(compat.ones_like(x))
    ones = compat.ones_like(x)
    found = compat.grad([x, other * 2], [x, other], [ones, ones])
    assert list(map(values, found)) == [[1, 1], [2, 2]]
