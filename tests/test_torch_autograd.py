"""`compat.torch`'s autograd and transforms. Each program also runs on real torch, its reference."""

import collections
import importlib
import warnings

import numpy as np
import pytest

import compat
from tests.helpers import current_torch, paddle_before

PROGRAMS = []


def program(function):
    PROGRAMS.append(function)
    return function


def plain(value):
    if compat.is_tensor(value):
        return np.round(compat.to_numpy(value), 9).tolist(), compat.requires_grad(value)
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return list(map(plain, value)) if isinstance(value, (list, tuple)) else value


def leaf(torch, values=(1.0, 2.0)):
    return torch.tensor(values, dtype=torch.float64, requires_grad=True)


def data(torch, *shape):
    return torch.tensor(np.random.default_rng(len(shape)).normal(size=shape))


def get(torch, x, name):
    return getattr(torch.Tensor, name).__get__(x)


def put(torch, x, name, value):
    getattr(torch.Tensor, name).__set__(x, value)


def grad_of(torch, x):
    found = get(torch, x, "grad")
    return None if found is None else found.clone()


def module(torch, path):
    return importlib.import_module(f"{torch.__name__}.{path}")


def refused(call, *args, **kwargs):
    try:
        call(*args, **kwargs)
    except (RuntimeError, TypeError, ValueError):
        return True
    return False


def function(torch, forward, backward, **more):
    methods = {"forward": forward, "backward": backward, **more}
    members = {name: staticmethod(method) for name, method in methods.items()}
    return type("Custom", (torch.autograd.Function,), members).apply


@program
def modes(torch):
    def state():
        return torch.is_grad_enabled(), torch.is_inference_mode_enabled(), leaf(torch) * 2

    seen = [torch.no_grad(state)(), torch.no_grad()(state)(), torch.inference_mode(state)()]
    with torch.inference_mode():
        with torch.inference_mode(False):
            seen.append(state())
        seen.append(state())
    with torch.set_grad_enabled(False), torch.enable_grad():
        seen.append(state())
    torch.set_grad_enabled(mode=False)
    seen.append(state())
    torch.set_grad_enabled(True)
    return seen, state(), isinstance(torch.no_grad(), torch.autograd.grad_mode.no_grad)


@program
def flags(torch):
    x, constant = leaf(torch), data(torch, 2)
    tensors = (x, constant, x * 2, torch.argmax(x))
    facts = [
        (get(torch, y, "is_leaf"), get(torch, y, "requires_grad"), get(torch, y, "grad_fn") is None)
        for y in tensors
    ]
    put(torch, constant, "requires_grad", True)
    variable = torch.autograd.Variable(x)
    mistakes = [(x * 2, False), (torch.argmax(x), True), (x, 1)]
    return (
        facts,
        constant,
        variable,
        isinstance(x, torch.autograd.Variable),
        [refused(put, torch, y, "requires_grad", flag) for y, flag in mistakes],
    )


@program
def assigning_grad(torch):
    x, given = leaf(torch), data(torch, 2)
    put(torch, x, "grad", given)
    seen = [get(torch, x, "grad") is given]
    torch.Tensor.backward(torch.sum(x * x))
    seen.append(grad_of(torch, x))
    put(torch, x, "grad", None)
    misfits = (data(torch, 3), torch.ones(2), 1.0, x)
    return seen, grad_of(torch, x), [refused(put, torch, x, "grad", g) for g in misfits]


@program
def writing_into_grad(torch):
    x, seen = leaf(torch), []
    writes = [
        lambda g: put(torch, g, "data", data(torch, 2)),
        lambda g: torch.Tensor.add_(get(torch, g, "data"), x),
        lambda g: torch.Tensor.add_(g, x),
    ]
    for write in writes:
        torch.Tensor.backward(torch.sum(x * x))
        write(get(torch, x, "grad"))
        seen.append(x.grad.tolist())  # the framework's own, which its optimizers read
    return seen, get(torch, x, "grad") is get(torch, x, "grad")


@program
def backward_from_several_into_some(torch):
    a, b = leaf(torch), leaf(torch, (3.0, 4.0))
    y = a * b
    torch.autograd.backward([y, torch.sum(y * a)], [data(torch, 2), None], retain_graph=True)
    first = grad_of(torch, a), grad_of(torch, b)
    torch.Tensor.backward(torch.sum(y * y), inputs=[a, y])
    return first, [grad_of(torch, x) for x in (a, b, y)]


@program
def backward_with_a_graph(torch):
    held = {"deep": [[leaf(torch, (3.0, 4.0))]]}
    x = leaf(torch)
    for _ in range(2):
        loss = torch.sum(x * x * x * held["deep"][0][0] * leaf(torch))
        torch.Tensor.backward(loss, create_graph=True)
    slopes = get(torch, x, "grad"), get(torch, held["deep"][0][0], "grad")
    return slopes, torch.autograd.grad(torch.sum(slopes[0] * slopes[1]), x)


@program
def hooks(torch):
    x, seen = leaf(torch), []
    y = x * x
    torch.Tensor.register_hook(y, lambda g: g * 10)
    torch.Tensor.register_hook(y, seen.append)
    handle = torch.Tensor.register_hook(x, lambda g: g + 1)
    torch.Tensor.register_hook(x, seen.append)
    torch.Tensor.register_post_accumulate_grad_hook(x, lambda x: seen.append(grad_of(torch, x)))
    torch.Tensor.retain_grad(y)
    for _ in range(2):
        torch.Tensor.backward(torch.sum(y + x), retain_graph=True)
    retained = grad_of(torch, y)
    by_grad = torch.autograd.grad(torch.sum(y), x, retain_graph=True)
    handle.remove()
    unhooked = torch.autograd.grad(torch.sum(y), x)
    return (
        seen,
        retained,
        by_grad,
        unhooked,
        refused(torch.Tensor.register_hook, data(torch, 1), id),
    )


@program
def what_is_retained(torch):
    x = leaf(torch)
    hooked, written = x * 2, x * 2
    for y in (hooked, written):
        torch.Tensor.retain_grad(y)
    torch.Tensor.register_hook(hooked, lambda g: g * 5)
    torch.Tensor.mul_(written, 3)
    torch.Tensor.backward(torch.sum(hooked + written))
    return [grad_of(torch, y) for y in (x, hooked, written)]


@program
def freezing_a_leaf_after_its_use(torch):
    fresh, used, thawed = leaves = [leaf(torch) for _ in range(3)]
    torch.Tensor.backward(torch.sum(used))
    loss = torch.sum(fresh * used * thawed)
    for x in leaves:
        torch.Tensor.requires_grad_(x, False)
    torch.Tensor.requires_grad_(thawed)
    torch.Tensor.backward(loss)
    return [grad_of(torch, x) for x in leaves]


@program
def inputs_by_name(torch):
    named = {"a": leaf(torch), "b": leaf(torch, (3.0, 4.0))}
    loss = torch.sum(named["a"] * named["b"])
    torch.Tensor.backward(loss, inputs={"b": named["b"]}, retain_graph=True)
    return torch.autograd.grad(loss, named), [grad_of(torch, x) for x in named.values()]


@program
def a_graph_among_unrelated_leaves(torch):
    x = leaf(torch)
    # Found before `x`: one that has never been in a graph, and one whose graph is gone.
    others = [data(torch, 2), leaf(torch)]
    torch.Tensor.requires_grad_(others[0])
    torch.Tensor.backward(torch.sum(others[1]))
    held = [[[x]]]
    del x
    torch.Tensor.backward(torch.sum(held[0][0][0] ** 2), create_graph=True)
    return [grad_of(torch, y) for y in (*others, held[0][0][0])]


@program
def extremes_of_nan(torch):
    a, b = leaf(torch, (np.nan, 1.0, 2.0, np.nan)), leaf(torch, (0.0, np.nan, 2.0, np.nan))
    return [torch.autograd.grad(torch.sum(f(a, b)), [a, b]) for f in (torch.maximum, torch.minimum)]


@program
def a_kink_has_second_derivatives_of_zero(torch):
    found = []
    for name in ("relu", "leaky_relu", "relu6"):
        x, bias = leaf(torch, (-3.0, 2.0)), leaf(torch)
        with compat.autograd.higher_order():
            y = getattr(torch.nn.functional, name)(x + bias)
        (slope,) = torch.autograd.grad(torch.sum(y), x, create_graph=True)
        found.append(torch.autograd.grad(torch.sum(slope * x), bias))
    return found


@program
def what_a_function_is_given(torch):
    seen = []

    def forward(ctx, *tensors):
        ctx.save_for_backward(*tensors)
        return tensors[0] * len(ctx.to_save)

    def backward(ctx, gradient):
        seen.append(gradient)
        return tuple([gradient * x for x in ctx.saved_tensors])

    apply, x = function(torch, forward, backward), leaf(torch)
    torch.Tensor.backward(torch.sum(apply(apply(x), x)))
    return seen, grad_of(torch, x)


@program
def forward_products(torch):
    api, x, weight = torch.func, data(torch, 2), leaf(torch)

    def tall(a, b):
        return torch.sin(a * b * weight * data(torch, 6, 2)), torch.sum(a * b * weight)

    columns = api.jacfwd(tall, (0, 1))(x, x[0])
    output, product = api.linearize(torch.sin, x)
    return [
        columns,
        torch.autograd.grad(torch.sum(columns[1][0] * columns[0][0]), weight),
        torch.autograd.functional.jacobian(
            lambda a: torch.sin(a * data(torch, 6, 2)), x, vectorize=True, strategy="forward-mode"
        ),
        (output, product(x), product(x * 2)),
        api.jvp(lambda a: tuple(torch.max(a, 0)), (x,), (x,)),
    ]


@program
def a_backward_that_leaves_the_graph_gives_no_tangent_of_zero(torch):
    opaque = function(
        torch,
        lambda x: x * 2,
        lambda ctx, g: g.detach() * 2,
        setup_context=lambda *_: None,
    )
    return refused(torch.func.jvp, opaque, (data(torch, 2),), (data(torch, 2),))


@program
def a_failing_hook(torch):
    outcomes = []
    for hook in (lambda g: g[:1], lambda g: 1.0, lambda g: int("text")):
        y = leaf(torch) * 2
        torch.Tensor.register_hook(y, hook)
        outcomes.append(refused(torch.Tensor.backward, torch.sum(y)))
    return outcomes, torch.is_grad_enabled()


@program
def options_of_grad(torch):
    x, unused, grad = leaf(torch), leaf(torch), torch.autograd.grad
    return (
        grad(x * x, [x, unused], data(torch, 3, 2), allow_unused=True, is_grads_batched=True),
        grad(torch.sum(x * x), [x, unused], materialize_grads=True),
        grad(torch.sum(x * x), [x, unused], materialize_grads=True, create_graph=True),
        refused(grad, torch.sum(x), [x, unused]),
        refused(grad, torch.sum(x), x, allow_unused=False, materialize_grads=True),
    )


@program
def defaults_reach_setup_context(torch):
    scale = function(
        torch,
        lambda x, by=3: x * by,
        lambda ctx, g: (g * ctx.by, None),
        setup_context=lambda ctx, inputs, output: setattr(ctx, "by", inputs[1]),
    )
    x = leaf(torch)
    return torch.autograd.grad(torch.sum(scale(x)), x)


@program
def a_function_that_writes_in_place(torch):
    def forward(ctx, x):
        ctx.mark_dirty(x)
        return torch.Tensor.mul_(x, 2)

    double = function(torch, forward, lambda ctx, g: g * 7)
    x = leaf(torch, (1.0, 2.0, 3.0))
    whole, base = x * 1, x * 1
    same = double(whole) is whole
    double(torch.narrow(base, 0, 0, 2))
    return same, whole, base, torch.autograd.grad(torch.sum(whole + base * 10), x)


@program
def a_saved_tensor_survives_a_write_or_is_refused(torch):
    square = function(
        torch,
        lambda ctx, x: ctx.save_for_backward(x) or x * x,
        lambda ctx, g: g * 2 * ctx.saved_tensors[0],
    )
    checkpoint = module(torch, "utils.checkpoint").checkpoint
    outcomes = []
    for f in (square, lambda y: checkpoint(lambda y: y * y, y, use_reentrant=False)):
        x = leaf(torch)
        y = x * 1
        loss = torch.sum(f(y))
        torch.Tensor.mul_(y, 5)
        outcomes.append(refused(torch.Tensor.backward, loss) or x.grad.tolist() == [2, 4])
    return outcomes


@program
def once_differentiable(torch):
    backward = torch.autograd.function.once_differentiable(lambda ctx, g: g * 2)
    x = leaf(torch)
    y = function(torch, lambda ctx, x: x * 2, backward)(x)
    (slope,) = torch.autograd.grad(torch.sum(y * y), x, create_graph=True)
    return slope, refused(torch.Tensor.backward, torch.sum(slope))


@program
def grad_inside_grad(torch):
    calls = []

    def backward(ctx, gradient):
        calls.append("function")
        records = torch.is_grad_enabled()
        with torch.enable_grad():
            inner = ctx.saved_tensors[0] * 1
            return torch.autograd.grad(inner * inner * inner, inner, gradient, create_graph=records)

    cube = function(torch, lambda ctx, x: ctx.save_for_backward(x) or x * x * x, backward)
    x = leaf(torch, (0.5, 1.1))
    y = cube(cube(x) + x)
    torch.Tensor.register_hook(y, lambda g: calls.append("hook"))
    (slope,) = torch.autograd.grad(torch.sum(y), x, create_graph=True)
    return list(calls), slope, torch.autograd.grad(torch.sum(slope), x)


@program
def gradchecks(torch):
    wrong = function(torch, lambda ctx, x: x * 2, lambda ctx, g: g * 3)
    flat = function(
        torch,
        lambda ctx, x: ctx.save_for_backward(x) or x * x,
        lambda ctx, g: g * 2 * ctx.saved_tensors[0].detach(),
    )
    x, z = leaf(torch), torch.tensor([1 + 2j], dtype=torch.complex128, requires_grad=True)
    check, twice = torch.autograd.gradcheck, torch.autograd.gradgradcheck
    with pytest.raises(module(torch, "autograd.gradcheck").GradcheckError, match="mismatch"):
        check(wrong, x)
    return [
        check(lambda _, n: (torch.sin(x) * n, torch.argmax(x)), (x, 2)),
        check(lambda z: z * torch.conj(z), z),
        check(wrong, x, raise_exception=False),
        twice(lambda x: torch.atan(x * x), x),
        twice(flat, x, raise_exception=False),
        x,
    ]


@program
def functional(torch):
    api, x, v = torch.autograd.functional, leaf(torch), data(torch, 2)

    def pair(a, b):
        return torch.sin(a) * b, torch.sum(a * a)

    def number(a, b):
        return torch.sum(torch.atan(a * b) * a)

    return [
        api.jacobian(pair, (x, x)),
        api.jacobian(torch.exp, x, create_graph=True),
        api.hessian(number, (x, v)),
        api.vjp(number, (x, v)),
        api.vjp(torch.exp, x, v),
        api.jvp(pair, (x, v), (v, v)),
        api.hvp(number, (x, v), (v, v)),
        api.vhp(number, (x, v), (v, v)),
        refused(api.jacobian, pair, (x, v), strict=True),
        refused(api.vjp, torch.exp, x),
    ]


@program
def func(torch):
    api, x, weight = torch.func, data(torch, 2), leaf(torch)

    def loss(tree, scale):
        return torch.sum(torch.atan(tree["a"] * tree["b"][0]) * scale), {"aux": scale * 2}

    tree = {"a": x, "b": [x]}
    output, product = api.vjp(lambda a, b: (a * b, torch.sin(a)), x, x)
    slope = api.grad(lambda x: torch.sum(torch.sin(x * weight)))(x)
    return [
        api.grad(loss, (0, 1), has_aux=True)(tree, x),
        api.grad_and_value(loss, has_aux=True)(tree, x),
        api.grad(api.grad(api.grad(torch.atan)))(x[0]),
        torch.no_grad(api.grad(api.grad(torch.atan)))(x[0]),
        (output, product((x, x))),
        api.jvp(lambda a, b: {"y": torch.exp(a) * b}, (x, x), (x, x)),
        api.jacrev(loss, has_aux=True)(tree, x),
        api.jacfwd(torch.outer, (0, 1))(x, x),
        api.hessian(lambda x: torch.sum(torch.erf(x) * x[0]))(x),
        (slope, torch.autograd.grad(torch.sum(slope), weight)),
        refused(api.grad(torch.sin), x),
    ]


@program
def vmap(torch):
    x, weight = data(torch, 3, 2), leaf(torch)

    def loss(weight, row):
        return torch.sum(torch.tanh(row * weight))

    def parts(tree, n, *, shift):
        return {"y": tree["a"] * tree["b"] * n + shift}, torch.outer(tree["a"], tree["a"])

    per_sample = torch.vmap(torch.func.grad(loss), (None, 0))(weight, x)
    same = torch.vmap(lambda row: torch.rand(2), randomness="same")(x)
    return [
        torch.vmap(parts, ({"a": 1, "b": None}, None), (1, -1))({"a": x, "b": x[:, 0]}, 2, shift=1),
        torch.vmap(torch.vmap(torch.sin))(x),
        (per_sample, torch.autograd.grad(torch.sum(per_sample), weight)),
        torch.func.grad(lambda w: torch.sum(torch.vmap(loss, (None, 0))(w, x)))(x[0]),
        torch.equal(same[0], same[2]),
        tuple(torch.vmap(torch.sin)(x[:0]).shape),
        refused(torch.vmap(torch.add), x, x[:2]),
        refused(torch.vmap(torch.sin, 2), x),
        refused(torch.vmap(lambda row: 1.0), x),
    ]


@program
def checkpoints(torch):
    api, x, weight = module(torch, "utils.checkpoint"), leaf(torch), leaf(torch, (0.5, 0.25))

    def force(x):
        energy = torch.sum(torch.tanh(x * weight))
        return torch.autograd.grad(energy, x, create_graph=True)[0]

    y = api.checkpoint(lambda x, by: force(x) * by, x, by=2, use_reentrant=False)
    steps = [torch.sin, lambda x: x * weight, torch.exp, torch.tanh, torch.cos]
    z = api.checkpoint_sequential(steps, 2, y, use_reentrant=False)
    return z, torch.autograd.grad(torch.sum(z), [x, weight])


@program
def pytrees(torch):
    api, point = module(torch, "utils._pytree"), collections.namedtuple("Point", "x y")
    box = type("Box", (), {"__init__": lambda self, item: setattr(self, "item", item)})
    api.register_pytree_node(box, lambda b: ([b.item], None), lambda items, _: box(*items))
    tree = {"b": [1, point(2, None)], "a": (box(3), collections.OrderedDict(k="text"))}
    leaves, spec = api.tree_flatten(tree)
    return [
        leaves,
        spec.num_leaves,
        api.tree_structure(api.tree_unflatten(leaves, spec)) == spec,
        api.tree_leaves(api.tree_map_only(int, lambda n: -n, tree)),
        api.tree_map(lambda a, b: a + b, {"p": 1, "q": 2}, {"q": 10, "p": 20}),
        api.tree_leaves(tree["b"], is_leaf=lambda node: isinstance(node, point)),
        refused(api.tree_map, max, [1], [1, 2]),
    ]


@program
def debugging_blocks_run_their_code(torch):
    with torch.autograd.detect_anomaly(), torch.autograd.profiler.record_function("label"):
        inside = torch.is_anomaly_enabled()
    return inside, torch.is_anomaly_enabled()


@program
def an_output_that_is_its_own_input(torch):
    x, variable, constant = leaf(torch), leaf(torch), data(torch, 2)
    torch.autograd.grad(x, x, variable)
    torch.autograd.grad(x, x, constant, create_graph=True)
    return variable, constant


@program
def constants_joined_under_a_transform(torch):
    x = data(torch, 2)

    def f(x):
        return torch.sin(torch.cat([x, torch.ones_like(x)]))

    return torch.func.grad(lambda x: torch.sum(f(x)))(x), torch.func.jvp(f, (x,), (x,))


@program
def forward_mode_past_a_branch_without_a_slope(torch):
    x = torch.tensor([-1.0, 4.0], dtype=torch.float64)
    return torch.func.jacfwd(lambda x: torch.where(x > 0, torch.sqrt(x), 0))(x)


@program
def the_parts_of_an_empty_tensor(torch):
    z = torch.zeros((0, 3), dtype=torch.complex128, requires_grad=True)
    parts = [torch.sort(part(z)).values for part in (torch.real, torch.imag)]
    return parts, torch.autograd.grad(torch.sum(torch.cat(parts)), z)


@program
def gradients_where_kernels_differ(torch):
    x, tiny = leaf(torch, [np.nan, 0.5, 3.0]), leaf(torch, [1e-200])
    loss = torch.nn.functional.smooth_l1_loss(x, torch.zeros_like(x))
    slopes = torch.autograd.grad([loss, torch.atan2(tiny, tiny * 2)], [x, tiny])
    return torch.nan_to_num(slopes[0], nan=9.0), slopes[1]


@pytest.mark.parametrize("run", PROGRAMS, ids=lambda run: run.__name__)
def test_as_on_torch(compat_backend, run):
    if paddle_before(3, 3):
        pytest.skip("compat.torch is for Paddle 3.3 and later")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        expected = plain(run(current_torch()))
    assert expected is not None
    assert plain(run(importlib.import_module("compat.torch"))) == expected


@pytest.mark.parametrize("name", ["next_functions", "register_hook", "register_prehook"])
def test_a_node_tells_operations_apart_and_refuses_to_be_walked(name):
    torch = importlib.import_module("compat.torch")
    x = leaf(torch)
    y, z = x * 2, x * 2
    assert len({get(torch, tensor, "grad_fn") for tensor in (y, y, z)}) == 2
    with pytest.raises(compat.UnsupportedError, match=f"grad_fn.{name}"):
        hasattr(get(torch, y, "grad_fn"), name)
