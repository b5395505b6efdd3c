"""`autograd.Function`: torch's convention on both frameworks."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import compat
from compat import GradError
from compat.autograd import Function
from tests.helpers import assert_close, dtype_of, leaf, paddle_before, values


def function(forward, backward):
    return type(
        "Custom",
        (Function,),
        {"forward": staticmethod(forward), "backward": staticmethod(backward)},
    )


class Exp(Function):
    @staticmethod
    def forward(ctx, x):
        y = compat.exp(x)
        ctx.save_for_backward(y)
        return y

    @staticmethod
    def backward(ctx, gradient):
        return gradient * ctx.saved_tensors[0]


class Product(Function):
    @staticmethod
    def forward(ctx, a, b, scale=2):
        ctx.save_for_backward(a, b, None)
        ctx.scale = scale
        return a * b * scale

    @staticmethod
    def backward(ctx, gradient):
        a, b, _ = ctx.saved_tensors
        return gradient * b * ctx.scale, gradient * a * ctx.scale, None


@pytest.fixture
def x(compat_device):
    return leaf([1.0, 2.0], "float32", compat_device)


def test_keywords_constants_and_broadcasts(x):
    number = compat.set_requires_grad(compat.full_like(x[0], 5))
    y = compat.sum(Product.apply(b=number, a=x))
    assert [values(g) for g in compat.grad(y, [x, number])] == [[10, 10], 6]
    assert values(compat.grad(compat.sum(Product.apply(x, compat.detach(x))), x)[0]) == [2, 4]


def test_forward_sees_needs_and_records_nothing(x):
    seen = []
    probe = function(
        lambda ctx, *args: (
            seen.append((ctx.needs_input_grad, compat.is_grad_enabled())) or args[0] * 1
        ),
        None,
    )
    probe.apply(x, compat.detach(x), 3, [x])
    assert seen == [((True, False, False, False), False)]
    with compat.no_grad():
        assert not compat.requires_grad(Exp.apply(x))


def test_repeated_passes_in_any_order(x):
    y = compat.sum(Product.apply(x * 1, x))
    y.backward(retain_graph=True)
    assert values(compat.grad(y, x, retain_graph=True)[0]) == [4, 8]
    y.backward()
    assert values(x.grad) == [8, 16]
    for again in (lambda: compat.backward(y), lambda: compat.grad(y, x)):
        with pytest.raises(GradError, match="freed"):
            again()


@pytest.mark.old_paddle_may_refuse
def test_saved_inputs_and_outputs_to_third_order(compat_backend):
    x = leaf([0.1, 0.7])
    assert compat.autograd.gradcheck(lambda x: Product.apply(Exp.apply(x), x), x, order=3)


def test_none_for_an_input_that_needs_a_gradient(x):
    half = function(lambda ctx, a, b: a + b, lambda ctx, g: (g, None))
    compat.backward(compat.sum(half.apply(x * 2, x * 3)))
    assert values(x.grad) == [2, 2]


def test_an_input_returned_unchanged(x):
    reverse = function(lambda ctx, x: x, lambda ctx, g: -g)
    for source in (x, x * 1):
        y = reverse.apply(source)
        assert y is not source
        assert values(compat.grad(compat.sum(y * 5 + source * 2), x)[0]) == [-3, -3]


@pytest.mark.parametrize("materialize", [True, False])
def test_several_outputs(x, materialize):
    def forward(ctx, x):
        constant = x * 0
        ctx.mark_non_differentiable(constant)
        ctx.set_materialize_grads(materialize)
        return x * 2, x * 3, constant, compat.argmax(x), "text"

    def backward(ctx, *gradients):
        seen.append([g if g is None else values(g) for g in gradients])
        return next(g for g in gradients[1::-1] if g is not None) * 3

    seen = []
    results = function(forward, backward).apply(x)
    assert [compat.requires_grad(y) for y in results[:4]] == [True, True, False, False]
    compat.backward(compat.sum(results[0]), retain_graph=True)
    assert values(compat.grad(compat.sum(results[1]), x)[0]) == [3, 3]
    zeros = [0, 0] if materialize else None
    assert seen[1] == [zeros, [1, 1], zeros, 0 if materialize else None, None]


def test_dtypes_are_cast_and_precision_is_kept(compat_backend):
    narrow, wide = leaf([1.0], "float32"), leaf([1.0])
    mixed = function(lambda ctx, a, b: compat.add(a, b), lambda ctx, g: (g, g))
    by_narrow, by_wide = compat.grad(
        mixed.apply(narrow, wide), [narrow, wide], compat.asarray(np.array([0.1]))
    )
    assert (dtype_of(by_narrow), values(by_wide)) == ("float32", [0.1])


@pytest.mark.parametrize(
    "backward",
    [
        lambda ctx, g: (g[:1], None),
        lambda ctx, g: g,
        lambda ctx, g: (g, g),
        lambda ctx, g: (1.0, None),
    ],
    ids=["shape", "count", "for a number", "no tensor"],
)
def test_a_bad_gradient_is_refused(x, backward):
    y = function(lambda ctx, x, n: x * n, backward).apply(x, 2)
    with pytest.raises(GradError, match="one gradient for each"):
        compat.backward(compat.sum(y))
    assert x.grad is None


def test_a_missing_backward_is_named(x):
    class Forward(Function):
        forward = staticmethod(lambda ctx, x: x * 2)

    with pytest.raises(GradError, match="Forward has no backward"):
        compat.backward(compat.sum(Forward.apply(x)))


def test_a_saved_input_changed_in_place(x):
    y = compat.sum(Product.apply(x, x))
    compat.assign(x, 0)
    with pytest.raises(GradError, match="in place"):
        compat.backward(y)


def test_a_saved_output_changed_in_place(x):
    y = compat.sum(result := Exp.apply(x))
    compat.assign(result, 0)
    try:
        compat.backward(y)
    except GradError as error:
        assert "in place" in str(error)  # noqa: PT017
    else:  # without views, the result is a copy of what was saved
        assert_close(x.grad, np.exp([1, 2]), 1e-6)


def test_an_exception_keeps_its_type_and_harms_nothing(x):
    failing = function(lambda ctx, x: x * 1, lambda ctx, g: {}["key"])
    for call in (compat.backward, lambda y: compat.grad(y, x)):
        with pytest.raises(KeyError, match="key"):
            call(compat.sum(failing.apply(x)))
    assert compat.is_grad_enabled()
    assert values(compat.grad(compat.sum(x * x), x)[0]) == [2, 4]


def test_a_context_is_freed_without_a_backward_pass(x):
    class Witness:
        pass

    def forward(ctx, *tensors):
        ctx.witness = Witness()
        witnesses.append(weakref.ref(ctx.witness))
        ctx.save_for_backward(y := tensors[0] * 2)
        return y

    witnesses = []
    gc.disable()
    try:
        for arguments in ([x], [x, x * 1]):
            function(forward, None).apply(*arguments)
        assert [witness() for witness in witnesses] == [None, None]
    finally:
        gc.enable()


def test_a_backward_pass_frees_the_saved_tensors(x):
    def forward(ctx, x):
        ctx.save_for_backward(kept := x * 3)
        witnesses.append(weakref.ref(kept))
        return x * 1

    witnesses = []
    y = compat.sum(function(forward, lambda ctx, g: g * ctx.saved_tensors[0]).apply(x))
    compat.backward(y)
    assert (values(x.grad), witnesses[0]()) == ([3, 6], None)


def test_setup_context(x):
    class Double(Function):
        forward = staticmethod(lambda x, by=2: x * by)
        setup_context = staticmethod(lambda ctx, inputs, output: setattr(ctx, "by", inputs[1]))
        backward = staticmethod(lambda ctx, g: (g * ctx.by, None))

    assert values(compat.grad(compat.sum(Double.apply(x, by=3)), x)[0]) == [3, 3]


def test_backward_may_take_gradients_itself(x):
    def backward(ctx, gradient):
        with compat.enable_grad():
            inner = compat.set_requires_grad(compat.detach(ctx.saved_tensors[0]))
            return compat.grad(compat.sin(inner), inner, gradient)

    sine = function(lambda ctx, x: ctx.save_for_backward(x) or compat.sin(x), backward)
    compat.backward(compat.sum(sine.apply(x * 2)))
    assert_close(x.grad, 2 * np.cos([2, 4]), 1e-6)
    assert_close(compat.grad(compat.sum(sine.apply(x * 2)), x)[0], 2 * np.cos([2, 4]), 1e-6)


def test_a_returned_gradient_is_not_added_to_in_place(x):
    kept, other = compat.ones_like(x), compat.set_requires_grad(compat.ones_like(x))
    for backward in (lambda ctx, g: (g, g), lambda ctx, g: (kept, kept)):
        compat.zero_grad([x, other])
        for _ in range(3):
            compat.backward(compat.sum(function(lambda ctx, a, b: a + b, backward).apply(x, other)))
        assert [values(y) for y in (x.grad, other.grad, kept)] == [[3, 3], [3, 3], [1, 1]]


def slope_of_sine(x, gradient):
    return compat.autograd.vjp(compat.sin, x, gradient)[1]


@pytest.mark.old_paddle_may_refuse
def test_a_transform_in_backward_keeps_its_graph_on_any_thread(compat_device):
    sine = function(
        lambda ctx, x: ctx.save_for_backward(x) or compat.sin(x),
        lambda ctx, g: slope_of_sine(ctx.saved_tensors[0], g),
    )
    x = leaf(2.0, "float32", compat_device)
    y = sine.apply(sine.apply(x)) + x * x
    with ThreadPoolExecutor(1) as pool:  # as torch runs the pass of an accelerator
        (slope,) = pool.submit(compat.grad, y, x, create_graph=True).result()
    inner = np.sin(2)
    expected = 2 - np.sin(inner) * np.cos(2) ** 2 - np.cos(inner) * inner
    assert_close(compat.grad(slope, x)[0], expected, 1e-5)


@pytest.mark.compat_only("paddle")
def test_grad_inside_paddles_own_is_refused(compat_backend):
    x = leaf(1.0)
    sine = function(lambda ctx, x: compat.sin(x), lambda ctx, g: slope_of_sine(x, g))
    with pytest.raises(OSError, match="inside the backward pass of another grad"):
        compat_backend.native.grad(sine.apply(x), x)
    y = x * x
    y.register_hook(lambda g: slope_of_sine(x, g))
    with pytest.raises(GradError, match="native hook"):
        compat.grad(y * 2, x)


@pytest.mark.old_paddle_may_refuse
@pytest.mark.parametrize(
    "shapes", [[(2, 0, 3)], [(2, 0, 3)] * 2, [(0, 2), (3,)], [(3,)], [(3,), ()]]
)
@pytest.mark.parametrize("result", [(), (0, 4)])
def test_empty_inputs_and_results(compat_backend, shapes, result):
    if paddle_before(3, 3):
        pytest.skip("empty tensors are for Paddle 3.3 and later")
    inputs = [leaf(np.ones(shape)) for shape in shapes]
    f = function(
        lambda ctx, *_: compat.ones(result, dtype="float64"),
        lambda ctx, g: tuple(compat.full_like(x, 2) for x in inputs),
    )
    compat.backward(compat.sum(f.apply(*[x * 3 for x in inputs])))
    found = compat.grad(compat.sum(f.apply(*inputs)), inputs)
    for x, gradient, shape in zip(inputs, found, shapes, strict=True):
        assert_close(x.grad, np.full(shape, 6))
        assert_close(gradient, np.full(shape, 2))


@pytest.mark.old_paddle_may_refuse
@pytest.mark.parametrize("constant", [lambda g: None, compat.ones_like, compat.detach])
def test_backward_through_a_gradient_that_is_constant(x, constant):
    y = function(lambda ctx, x: x * 1, lambda ctx, g: constant(g)).apply(x * x)
    (slope,) = compat.grad(compat.sum(y + x * x), x, create_graph=True)
    compat.backward(compat.sum(slope))
    assert values(x.grad) == ([2, 2] if constant(x) is None else [4, 4])
