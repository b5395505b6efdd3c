"""Transforms, checkpointing, `gradcheck` and `graph_size`, against closed forms."""

import numpy as np
import pytest

import compat
from compat import GradError, autograd
from compat.nn import functional
from tests.helpers import MIB, assert_close, leaf, run_script, values

pytestmark = [pytest.mark.usefixtures("compat_backend"), pytest.mark.old_paddle_may_refuse]
X = np.array([[0.1, 0.5, -1.0], [2.0, 0.0, 0.3]])
V = np.array([[1.0, -2.0, 0.5], [0.3, 0.7, 1.1]])
P = np.exp(X) / np.exp(X).sum()
SOFTMAX_JACOBIAN = (np.diag(P.ravel()) - np.outer(P, P)).reshape(2, 3, 2, 3)


def softmax(x):
    return compat.reshape(functional.softmax(compat.reshape(x, -1), 0), x.shape)


@pytest.mark.parametrize(
    ("name", "f", "value"),
    [("vjp", softmax, P), ("jvp", softmax, P), ("hvp", compat.logsumexp, np.log(np.exp(X).sum()))],
)
def test_products(name, f, value):
    result, product = getattr(autograd, name)(f, leaf(X), compat.asarray(V))
    assert_close(result, value)
    assert_close(product, np.tensordot(SOFTMAX_JACOBIAN, V))
    assert autograd.graph_size([result, product]) == 0
    with pytest.raises(GradError, match=r"form of .*\(2, 3\).*\(3, 2\)"):
        getattr(autograd, name)(f, leaf(X), compat.asarray(V.T))


def test_jacobian_and_hessian():
    assert_close(autograd.jacobian(softmax, compat.asarray(X)), SOFTMAX_JACOBIAN)
    assert_close(autograd.hessian(compat.logsumexp, compat.asarray(X)), SOFTMAX_JACOBIAN)
    assert_close(
        autograd.jacobian(lambda x: compat.sum(x, axis=1), compat.asarray(X)),
        np.eye(2)[..., None] * np.ones(3),
    )


def test_constant_and_linear_functions_give_zeros():
    x = compat.asarray(X)
    assert_close(autograd.hessian(compat.sum, x), np.zeros((2, 3, 2, 3)))
    assert_close(autograd.jvp(compat.ones_like, x, x)[1], np.zeros((2, 3)))


def test_trees_are_matched_by_key():
    x, v = {"a": leaf(2.0), "b": leaf(3.0)}, {"b": leaf(1.0), "a": leaf(10.0)}
    _, (product, double) = autograd.jvp(lambda t: (t["a"] * t["b"], t["a"] * 2), x, v)
    assert (values(product), values(double)) == (32, 20)
    assert values(autograd.hessian(lambda t: t["a"] * t["a"] * t["b"], x)["a"]["b"]) == 4


def test_transforms_nest_without_confusing_their_variables():
    def slope(f):
        return lambda x: autograd.value_and_grad(f)(x)[1]

    x = leaf(0.5)
    assert_close(slope(slope(slope(compat.log1p)))(x), 2 / 1.5**3)
    assert_close(slope(lambda a: a * slope(lambda b: a + b)(a))(x), 1.0)
    assert_close(autograd.jacobian(lambda x: autograd.hessian(compat.log1p, x), x), 2 / 1.5**3)
    assert_close(
        autograd.jvp(lambda x: autograd.jvp(compat.log1p, x, x)[1], x, leaf(1.0))[1], 1 / 1.5**2
    )


def test_create_graph_reaches_inputs_and_captured_weights():
    x, weight = leaf([0.5]), leaf([2.0])
    jacobian = autograd.jacobian(lambda x: compat.log1p(x * weight), x, create_graph=True)
    assert [values(g) for g in compat.grad(jacobian, [x, weight])] == [[-1], [0.25]]


def test_checkpoint_replays_dropout_and_reaches_captured_weights(compat_device):
    weight = compat.full((40,), 2.0, device=compat_device, requires_grad=True)
    runs = []

    def block(x, *, power):
        runs.append(None)
        return functional.dropout(x * weight, 0.5) ** power

    y = autograd.checkpoint(block, compat.ones_like(weight), power=2)
    compat.rand(3, device=compat_device)
    state = compat.get_rng_state()
    compat.backward(compat.sum(y))
    assert (values(weight.grad), len(runs)) == (values(y), 2)
    assert compat.get_rng_state() == state


def test_checkpoints_nest_and_have_higher_derivatives():
    def inner(x):
        return autograd.checkpoint(lambda x: functional.softmax(x * x, 0), compat.erf(x)) * x

    assert autograd.gradcheck(
        lambda x: autograd.checkpoint(inner, x), leaf([0.3, -0.8, 0.5]), order=3
    )


def test_checkpoint_keeps_no_intermediates():
    def chain(x):
        for _ in range(8):
            x = compat.sin(x)
        return x

    x = compat.ones(4 * MIB, requires_grad=True)
    start = compat.memory_allocated("cpu")
    y = autograd.checkpoint(chain, x)
    assert compat.memory_allocated("cpu") - start < 3 * 16 * MIB
    compat.assign(x, 0)
    with pytest.raises(GradError, match="in place"):
        compat.backward(compat.sum(y))


def test_gradcheck_finds_a_wrong_order():
    class Cube(autograd.Function):
        forward = staticmethod(
            lambda ctx, x, slope: (
                ctx.save_for_backward(x) or setattr(ctx, "slope", slope) or x * x * x
            )
        )
        backward = staticmethod(lambda ctx, g: (g * ctx.slope(ctx.saved_tensors[0]), None))

    x = compat.asarray([0.5, 1.5])
    assert autograd.gradcheck(Cube.apply, (x, lambda x: 3 * x * x), order=3)
    with pytest.raises(GradError, match="order 1"):
        autograd.gradcheck(Cube.apply, (x, lambda x: 3.001 * x * x))
    with pytest.raises(GradError, match="order 2"):
        autograd.gradcheck(Cube.apply, (x, lambda x: 3 * x * compat.detach(x)), order=2)


def test_graph_size_counts_shared_nodes_once():
    x = leaf([1.0])
    y = x * x
    assert [
        autograd.graph_size(tree) for tree in (x, y, {"a": y + y, "b": y}, compat.detach(y))
    ] == [0, 1, 2, 0]


def test_a_walk_keeps_nothing_alive():
    x = compat.ones(4 * MIB, requires_grad=True)
    start = compat.memory_allocated("cpu")
    for _ in range(4):
        assert autograd.graph_size(compat.sin(compat.sin(compat.sin(x)))) == 3
    assert compat.memory_allocated("cpu") - start < MIB


def test_a_walk_needs_no_recursion(compat_backend):
    code = """
        import os, compat
        y = compat.ones(1, requires_grad=True)
        for _ in range(100_000):
            y = y * 1.0
        print(compat.autograd.graph_size(y), flush=True)
        os._exit(0)  # Paddle overflows its stack when it frees a chain this long
    """
    assert run_script(code, env={"COMPAT_BACKEND": compat_backend.name}) == "100000"


def test_checkpoint_updates_statistics_once(compat_backend):
    norm = compat.nn.BatchNorm1d(1, momentum=0.5)
    y = compat.autograd.checkpoint(lambda x: compat.exp(norm(x)), leaf([[2.0], [6.0]], "float32"))
    compat.backward(compat.sum(y))
    assert (norm.running_mean.tolist(), norm.num_batches_tracked.item()) == ([2], 1)


def test_vmap_maps_trees_along_any_axis(compat_backend):
    a, b = np.arange(6.0).reshape(2, 3), np.arange(2.0)
    mapped = compat.autograd.vmap(
        lambda tree, n, shift: {"y": tree["a"] * tree["b"] * n + shift, "n": n},
        ({"b": None, "a": 1}, None),
        {"y": -1, "n": None},
    )
    result = mapped({"a": compat.asarray(a), "b": compat.asarray(b)}, 2, shift=1)
    assert_close(result["y"], a * b[:, None] * 2 + 1)
    assert result["n"] == 2
    assert compat.autograd.vmap(compat.sum)(compat.ones((0, 3))).shape[0] == 0


def test_vmap_nests_with_the_other_transforms(compat_backend):
    vmap, rows = compat.autograd.vmap, np.arange(6.0).reshape(3, 2) / 4

    def f(x):
        return compat.sum(compat.atan(x))

    x, slopes = compat.asarray(rows), 1 / (1 + rows**2)
    assert_close(vmap(compat.autograd.value_and_grad(f))(x)[1], slopes)
    assert_close(compat.autograd.value_and_grad(lambda x: compat.sum(vmap(f)(x)))(x)[1], slopes)
    curvatures = [np.diag(row) for row in -2 * rows * slopes**2]
    assert_close(vmap(lambda row: compat.autograd.hessian(f, row))(x), curvatures)


@pytest.mark.parametrize(
    ("in_dims", "text"),
    [(0, "same size"), (2, "axis 2"), (None, "at least one"), ((0,), "form"), ("0", "integers")],
)
def test_vmap_mistakes(compat_backend, in_dims, text):
    with pytest.raises(ValueError, match=text):
        compat.autograd.vmap(compat.add, in_dims)(compat.ones((2, 3)), compat.ones(3))
