"""Derivatives of higher order. The table holds each function to them."""

import contextlib
import re
import threading

import numpy as np
import pytest
from hypothesis import given, strategies as st

import compat
from compat import GradError
from compat.autograd import Function, gradcheck, higher_order
from compat.nn import functional
from tests.helpers import assert_close, leaf, paddle_before, run_script

pytestmark = [pytest.mark.usefixtures("compat_backend"), pytest.mark.old_paddle_may_refuse]


STEPS = [
    compat.tanh, compat.erf, compat.atan, functional.gelu, functional.silu, functional.softplus,
    compat.matrix_transpose,
    lambda x: functional.softmax(x, 1),
    lambda x: functional.log_softmax(x, 0) * 0.3,
    lambda x: functional.layer_norm(x + compat.eye(3, dtype=x.dtype) * 4, 3),
    lambda x: compat.cumulative_sum(x, axis=1) * 0.5,
    lambda x: compat.divide(x, compat.sqrt(compat.square(x) + 1)),
    lambda x: compat.matmul(x, compat.tril(x)) * 0.3,
    lambda x: compat.linalg.inv(compat.tanh(x) + compat.eye(3, dtype=x.dtype) * 4),
    lambda x: compat.concat([x[:2], compat.ones_like(x[:1])]) * compat.logsumexp(x),
]  # fmt: skip


@given(steps=st.lists(st.sampled_from(STEPS), min_size=2, max_size=5), seed=st.integers(0, 99))
def test_random_compositions(steps, seed):
    def composed(x):
        for step in steps:
            x = step(x)
        return x

    assert gradcheck(composed, compat.randn((3, 3), generator=compat.Generator(seed)), order=3)


def derivative(f, x, order):
    y = f(x)
    for _ in range(order):
        (y,) = compat.grad(compat.sum(y * y), x, create_graph=True)
    return y


def test_a_known_wrong_rule_is_refused_only_where_it_is_wrong(compat_backend):
    x = compat.randn(
        (1, 1, 3, 3), dtype="float64", generator=compat.Generator(0), requires_grad=True
    )
    name, f = {
        "torch": ("layer_norm", lambda x: functional.layer_norm(x, 3) * x),
        "paddle": ("conv2d", lambda x: functional.conv2d(x, compat.detach(x), padding=1)),
    }[compat_backend.name]
    with higher_order():
        expected = compat.to_numpy(derivative(f, x, 2))
    assert_close(derivative(f, x, 2), expected, 1e-6)
    with pytest.raises(GradError, match=rf"{name}.*higher_order"):
        derivative(f, x, 3)


@pytest.mark.compat_only("paddle")
def test_a_missing_rule_is_named():
    if paddle_before(3, 3):
        pytest.skip("an older Paddle's fused kernels are not used")
    with pytest.raises(GradError, match=r"softmax.*higher_order"):
        derivative(lambda x: functional.softmax(x, 0), leaf([1.0, 2.0]), 2)


@pytest.mark.parametrize(
    ("f", "shapes"),
    [
        (lambda b: compat.subtract(compat.ones((2, 3), dtype=b.dtype), b), [(3,)]),
        (compat.matmul, [(2, 1, 3), (3, 2)]),
        (compat.matmul, [(1, 3), (2, 3, 2)]),
        (compat.linalg.diagonal, [(2, 2, 3)]),
    ],
)
def test_operands_of_different_ranks(f, shapes):
    generator = compat.Generator(0)
    inputs = [compat.randn(shape, dtype="float64", generator=generator) for shape in shapes]
    assert gradcheck(lambda *xs: compat.sin(f(*xs)), inputs, order=3)


@pytest.mark.compat_only("paddle")
def test_a_second_derivative_in_16_bits_is_refused_with_its_remedy():
    x = leaf([3.0], "bfloat16", "cpu")
    (slope,) = compat.grad(compat.multiply(compat.square(x), x), x, create_graph=True)
    assert_close(slope, [27])
    with pytest.raises(GradError, match=r"16-bit.*float32"):
        compat.grad(slope, x)


def test_a_tie_has_its_true_curvature():
    hessian = compat.autograd.hessian(
        lambda x: compat.logaddexp(x, 0), compat.zeros((), dtype="float64")
    )
    assert_close(hessian, 0.25)


def test_a_product_through_zeros():
    hessian = compat.autograd.hessian(
        lambda x: compat.cumulative_prod(x)[2] + compat.prod(x), leaf([0.0, 0.0, 3.0])
    )
    assert_close(hessian, [[0, 6, 0], [6, 0, 0], [0, 0, 0]])


def test_repairs_allow_repeated_passes():
    x = leaf([0.5])
    with higher_order():
        y = compat.sum(compat.atan(x))
    for _ in range(2):
        compat.backward(y, retain_graph=True)
    assert_close(x.grad, [1.6])


def test_dropout_keeps_one_mask():
    x = compat.ones(50, requires_grad=True)
    with higher_order():
        y = functional.dropout(x, 0.5)
    (slope,) = compat.grad(compat.sum(y * y), x, create_graph=True)
    assert_close(compat.grad(compat.sum(slope), x)[0], 2 * compat.to_numpy(y) ** 2)


def test_a_long_running_sum_needs_no_matrix():
    x = compat.ones(10**6, dtype="float64")
    _, product = compat.autograd.hvp(lambda x: compat.square(compat.cumulative_sum(x)[-1]), x, x)
    np.testing.assert_allclose(compat.to_numpy(product), 2e6)


def test_the_mode_is_per_thread_and_returns_in_backward():
    from compat._grad.higher_order import mode

    seen = []

    class Probe(Function):
        forward = staticmethod(lambda ctx, x: x * 1)
        backward = staticmethod(lambda ctx, g: seen.append(mode.on) or g)

    x = leaf(1.0)
    outside = Probe.apply(x)
    with higher_order():
        inside = Probe.apply(x)
        thread = threading.Thread(target=lambda: seen.append(mode.on))
        thread.start()
        thread.join()
        compat.backward(outside)
    compat.backward(inside)
    assert seen == [False, False, True]


def orders(f, x, count):
    """Return the derivatives of `f` at the number `x`, up to one that is refused."""
    found, x = [], leaf([x])
    y = f(x)
    with contextlib.suppress(GradError):
        for _ in range(count):
            (y,) = compat.grad(compat.sum(y), x, create_graph=True)
            found.append(y.item())
    return found


def test_there_is_no_last_order():
    with higher_order():
        found = orders(compat.log, 1.0, 8)
    assert found == pytest.approx([1, -1, 2, -6, 24, -120, 720, -5040])


def test_a_second_derivative_that_is_zero_everywhere():
    for mode in (contextlib.nullcontext, higher_order):
        with mode():
            assert orders(lambda x: functional.relu(x * 2) * 3, 1.0, 2) == [6, 0]


@pytest.mark.compat_only("paddle")
def test_paddles_own_silu_is_refused_where_it_is_wrong(compat_backend):
    s = 1 / (1 + np.exp(-0.5))
    expected = [s + 0.5 * s * (1 - s), s * (1 - s) * (2 + 0.5 * (1 - 2 * s))]
    assert orders(compat_backend.native.nn.functional.silu, 0.5, 4) == pytest.approx(expected)


@pytest.mark.compat_only("paddle")
def test_paddles_prim_switch_changes_nothing(compat_backend):
    core = compat_backend.native.framework.core
    functions = [
        lambda x: compat.tanh(compat.divide(x, 1 + x)),
        lambda x: compat.tanh(compat.maximum(x, 0.1 * x)),
        lambda x: functional.softmax(compat.concat([x, 2 * x]), 0)[0],
    ]
    core.set_prim_eager_enabled(True)
    try:
        with higher_order():
            found = [orders(f, 0.5, n)[n - 1] for f, n in zip(functions, (3, 2, 4), strict=True)]
        assert core._is_eager_prim_enabled()
    finally:
        core.set_prim_eager_enabled(False)
    assert found == pytest.approx([1.409611, -0.726862, -0.104756], abs=1e-6)  # torch's


@pytest.mark.compat_only("paddle")
def test_an_error_advises_only_what_the_code_does_not_do(monkeypatch):
    def message():
        x = leaf(1.0)
        (slope,) = compat.grad(2**x, x, create_graph=True)
        assert_close(slope, 2 * np.log(2), 1e-6)
        with pytest.raises(GradError, match=r"pow \(\*\*\)") as caught:
            compat.backward(slope + x)
        return str(caught.value)

    monkeypatch.setattr("compat._grad.higher_order._was_asked_for", False)
    assert re.search(r"inside .*higher_order\(\).*higher_order=True.*--higher-order\.$", message())
    with higher_order():
        assert "own function or operator" in message()
        assert "Run the forward pass" not in message()


def test_the_mode_as_the_default_of_every_thread():
    run_script("""
        from concurrent.futures import ThreadPoolExecutor
        from compat._grad.higher_order import higher_order, make_default, mode

        old, new = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        assert not old.submit(lambda: mode.on).result()
        with higher_order():
            make_default()
        assert mode.on and all(pool.submit(lambda: mode.on).result() for pool in (old, new))
    """)


def last_derivative(f, start, order):
    """The last pass creates no graph, as in training."""
    x = leaf(start)
    y = f(x)
    for taken in range(1, order + 1):
        (y,) = compat.grad(compat.sum(y), x, create_graph=taken < order)
    return y


@pytest.mark.compat_only("paddle")
def test_the_stated_limit_of_paddles_addition(monkeypatch):
    def fifth(add):
        return last_derivative(lambda x: add(p := x.exp(), p).exp(), [0.0], 5).item()

    expected = 454 * np.e**2  # by the Touchard polynomial
    with higher_order():
        assert fifth(compat.add) == pytest.approx(expected)
    assert fifth(lambda a, b: a + b) != pytest.approx(expected), "correct docs/autograd.md"
    monkeypatch.setattr("compat._grad.higher_order._was_asked_for", False)
    with pytest.raises(GradError, match=r"add \(\+\).*higher_order"):
        fifth(compat.add)


@pytest.mark.parametrize(
    "f",
    [
        lambda z: compat.abs(compat.multiply(z, compat.exp(z))),
        lambda z: compat.real(compat.matmul(z, compat.tanh(compat.add(z, compat.ones_like(z))))),
        lambda z: compat.imag(compat.divide(-z, compat.take_along_axis(z, compat.asarray([1, 1])))),
    ],
)
def test_complex_numbers(f):
    assert gradcheck(f, compat.asarray([0.3 + 0.2j, -0.5 + 0.7j], dtype="complex128"), order=3)


@pytest.mark.compat_only("paddle")
@pytest.mark.parametrize("mode", [contextlib.nullcontext, higher_order])
def test_paddles_own_complex_product_is_refused_where_it_is_wrong(mode):
    z = compat.asarray([1 + 2j], requires_grad=True)
    with mode():
        y = z * z if mode is not higher_order else compat.real(z * z)
    (slope,) = compat.grad(y, z, compat.ones_like(y), create_graph=True)
    assert slope.tolist() == [2 - 4j]
    with pytest.raises(GradError, match="complex multiply"):
        compat.grad(slope, z, compat.ones_like(z))


@pytest.mark.parametrize("f", [compat.sin, lambda x: compat.divide(x, x + 2)])
def test_an_empty_selection_at_third_order(f):
    x = leaf([1.0, 2.0])
    with higher_order():
        y = compat.exp(f(x[:0]))
    for _ in range(2):
        (slope,) = compat.grad(compat.sum(y), x, create_graph=True)
        y = slope * slope
    compat.backward(compat.sum(y))
    assert x.grad.tolist() == [0, 0]
