"""The lesser-known and private parts of torch that libraries import, against real torch."""

import pytest

import compat.torch as ours
from tests.adoption.running import Interpreter, assert_same, described, require_paddle
from tests.helpers import needs_both

pytestmark = needs_both

CASES = {
    "functorch": """
        import functorch
        net = nn.Sequential(nn.Linear(2, 3), nn.BatchNorm1d(3))
        f, params, buffers = functorch.make_functional_with_buffers(net)
        x = torch.randn(4, 2)
        slopes = functorch.grad(lambda p: f.eval()(p, buffers, x).sin().sum())(params)
        g, weights = functorch.make_functional(net[0], disable_autograd_tracking=True)
        h, stacked, none = functorch.combine_state_for_ensemble([net[0], nn.Linear(2, 3)])
        both = functorch.vmap(h, (0, 0, None))(stacked, none, x)
        slopes, g(weights, x), both, net.training
    """,
    "sobol": """
        from torch.quasirandom import SobolEngine
        found = []
        for engine in SobolEngine(50), SobolEngine(3, True), SobolEngine(7, True, seed=5):
            found += engine.draw(), engine.draw(6), engine.fast_forward(1000).draw(3)
            found += engine.reset().draw_base2(3, dtype=torch.float64).mul(2**30).long(),
        found, engine.draw(2, out=torch.empty(0)), torch.rand(1)
    """,
    "line search": """
        from torch.optim.lbfgs import _cubic_interpolate, _strong_wolfe
        def at(x, t, d):
            y = (x + t * d).requires_grad_()
            value = (y**4 - 3 * y**2 + (5 * y).sin()).sum()
            return value.item(), torch.autograd.grad(value, y)[0]
        found = []
        for step, c2, n in (1e-4, 0.9, 25), (3, 0.01, 9), (0.02, 0.1, 9), (9, 0.1, 1), (1, 0.1, 0):
            for x in torch.randn(3, 2).double():
                f, g = at(x, 0, x)
                f, g, t, used = _strong_wolfe(at, x, step, -g, f, g, -g @ g, 1e-4, c2, 1e-9, n)
                found.append((f, g, float(t), used))
        found, float(_cubic_interpolate(2.0, 1.0, torch.tensor(3.0), 0.0, 1.5, -1.0))
    """,
    "arguments of to": """
        from torch._C._nn import _parse_to, gelu
        x = torch.ones(1).double()
        calls = _parse_to("cpu"), _parse_to(x), _parse_to(torch.half, True), _parse_to(dtype=None)
        [list(map(str, call)) for call in calls], gelu(x)
    """,
    "one element as a size": """
        size = torch.tensor([3])
        F.interpolate(torch.rand(1, 1, 2, 2), [size, size]), torch.ones(size, 2).sum(size - 2)
    """,
    "a saved output takes gradients": """
        class Root(torch.autograd.Function):
            @staticmethod
            def forward(ctx, x):
                ctx.save_for_backward(y := x.sqrt())
                return y
            @staticmethod
            def backward(ctx, gradient):
                (y,) = ctx.saved_tensors
                seen.extend([y.requires_grad, y.is_leaf, torch.is_grad_enabled()])
                with torch.enable_grad():
                    (slope,) = torch.autograd.grad((y * y).sum(), y)
                return gradient / slope
        x, seen = torch.rand(3, requires_grad=True), []
        Root.apply(x).sum().backward()
        x.grad, torch.autograd.grad(Root.apply(x * 2).sum(), x), seen
    """,
    "backward hooks copy nothing": """
        first, second, places, seen = nn.Linear(2, 2), nn.Tanh(), [], []
        for layer in first, second:
            layer.register_full_backward_hook(lambda _, before, after: seen.append((before, after)))
        first.register_forward_hook(lambda _, args, y: places.append(y.data_ptr()))
        second.register_forward_hook(lambda _, args, y: places.append(args[0].data_ptr()))
        second(first(torch.rand(3, 2, requires_grad=True))).sum().backward()
        len(set(places)), seen
    """,
    "pytree": """
        from torch.utils import _pytree as api
        tree = {"a": [1, "b"], "c": torch.ones(2).max(0)}
        spec = api.TreeSpec(list, None, [api.treespec_leaf()] * 2)
        (
            api._get_node_type(tree) is dict, api._get_node_type(1) is int, spec.unflatten("xy"),
            isinstance(api.tree_structure(1), api.LeafSpec), isinstance(spec, api.LeafSpec),
            api.tree_all_only(int, bool, tree), api.tree_any_only(float, bool, tree),
            api.arg_tree_leaves(1, [2], k=3),
        )
    """,
    "formatter": """
        from torch._tensor_str import _Formatter
        formats = [_Formatter(torch.tensor(x)) for x in ([1.0, 20.0], [1e-6], [0.5, -3.25], [7])]
        [(each.width(), each.format(7)) for each in formats]
    """,
    "an idle counter": """
        from torch.utils.flop_counter import FlopCounterMode
        counter = FlopCounterMode(display=False)
        counter.get_total_flops(), counter.get_flop_counts().get("Linear")
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_as_on_torch(case):
    require_paddle()
    found = []
    for interpreter in Interpreter("torch"), Interpreter("paddle"):
        with ours.random.fork_rng():
            interpreter.run("torch.manual_seed(0)")
            found.append(described(interpreter.run(CASES[case])))
    assert_same(found[1], found[0])
