"""`compat.optim.differentiable`."""

import numpy as np
import pytest

import compat
from compat.optim import differentiable
from compat.testing import assert_no_leak
from tests.helpers import assert_close, leaf, native_torch, values

START = np.array([0.5, -1.2, 2.0])
CASES = [
    ("SGD", {}),
    ("SGD", {"momentum": 0.9, "dampening": 0.2, "weight_decay": 0.1}),
    ("SGD", {"momentum": 0.9, "nesterov": True}),
    ("Adam", {}),
    ("Adam", {"betas": (0.5, 0.8), "eps": 1e-3, "weight_decay": 0.1}),
]


def unroll(transform, x, steps):
    state = transform.init(x)
    for _ in range(steps):
        x, state = transform.step(x, [compat.sin(x) * x], state)
    return x


@pytest.mark.parametrize(("name", "options"), CASES)
def test_steps_follow_torchs_optimizers(compat_backend, name, options):
    torch = native_torch()
    x = torch.tensor(START, requires_grad=True)
    optimizer = getattr(torch.optim, name)([x], lr=0.1, **options)
    for _ in range(20):
        x.grad = (x.sin() * x).detach()
        optimizer.step()
    transform = getattr(differentiable, name.lower())(0.1, **options)
    assert_close(unroll(transform, leaf(START), 20), x.tolist())


@pytest.mark.parametrize(("name", "options"), CASES)
def test_gradients_flow_to_the_start_and_the_rate(compat_backend, name, options):
    def end(x, rate):
        return unroll(getattr(differentiable, name.lower())(rate, **options), x, 4)

    assert compat.autograd.gradcheck(end, [leaf(START), leaf(0.1)])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_adams_meta_gradient_is_finite_where_a_gradient_is_zero(compat_backend, dtype):
    x, adam = leaf([0.0, 1.0], dtype), differentiable.adam(0.1)
    moved, _ = adam.step(x, [x * x], adam.init(x))
    assert_close(compat.grad(compat.sum(moved), x)[0], [1, 1], 1e-5)


def test_trees_and_missing_gradients(compat_backend):
    params = {"a": leaf([1.0]), "b": [leaf([2.0])]}
    sgd = differentiable.sgd(0.5)
    moved, _ = sgd.step(params, {"b": [leaf([1.0])], "a": None}, sgd.init(params))
    assert moved["a"] is params["a"]
    assert (values(moved["b"][0]), values(params["b"][0])) == ([1.5], [2])
    with pytest.raises(ValueError, match="tree like params"):
        sgd.step(params, {"a": None}, sgd.init(params))
    with pytest.raises(ValueError, match="init"):
        sgd.step(params, params, [])


@pytest.mark.parametrize("detaches", [True, False])
def test_state_leaks_until_it_is_detached(compat_backend, detaches):
    x, adam = compat.ones(10_000, requires_grad=True), differentiable.adam(0.1)
    state = adam.init(x)

    def step():
        nonlocal state
        moved, state = adam.step(x, [compat.sin(x)], state)
        compat.grad(compat.sum(moved), x, retain_graph=True)
        state = compat.detach(state) if detaches else state

    if detaches:
        assert_no_leak(step)
    else:
        with pytest.raises(AssertionError, match=r"KiB on cpu.*compat.detach"):
            assert_no_leak(step)
