"""Optimizers, against `torch.optim`."""

import contextlib
import copy
import functools
import inspect

import numpy as np
import pytest

import compat
from compat import nn, optim
from compat._registry import overrides
from tests import networks
from tests.helpers import assert_close, leaf, native_torch, needs_both, other, values

pytestmark = [pytest.mark.usefixtures("compat_backend"), pytest.mark.old_paddle_may_refuse]
MAIN = {
    "SGD": {"lr": 0.02, "momentum": 0.9, "weight_decay": 0.01},
    "Adam": {"lr": 0.01},
    "AdamW": {"lr": 0.01, "weight_decay": 0.1},
    "RMSprop": {"lr": 0.002},
}
VARIANTS = [
    ("SGD", {"lr": 0.1}),
    ("SGD", {"lr": 0.1, "momentum": 0.8, "dampening": 0.3, "maximize": True}),
    ("SGD", {"lr": 0.1, "momentum": 0.8, "nesterov": True, "weight_decay": 0.1}),
    ("Adam", {"lr": 0.1, "betas": (0.8, 0.7), "eps": 1e-3, "weight_decay": 0.1, "maximize": True}),
    ("Adam", {"lr": 0.1, "betas": (0.5, 0.5), "amsgrad": True}),
    ("AdamW", {}),
    ("RMSprop", {"momentum": 0.5, "centered": True, "weight_decay": 0.1, "eps": 1e-3}),
    ("RMSprop", {"momentum": 0.5, "alpha": 0.9, "eps": 1e-3}),
    ("RMSprop", {"lr": 0.1, "maximize": True}),
    ("NAdam", {"lr": 0.1, "weight_decay": 0.1, "decoupled_weight_decay": True, "maximize": True}),
    ("NAdam", {"lr": 0.1, "weight_decay": 0.1, "momentum_decay": 0.5}),
    ("RAdam", {"lr": 0.1, "betas": (0.8, 0.9), "weight_decay": 0.1}),
    ("Adamax", {"lr": 0.1, "betas": (0.8, 0.7), "weight_decay": 0.1, "eps": 1e-2}),
    ("Adagrad", {"lr": 0.1, "lr_decay": 0.2, "initial_accumulator_value": 0.5, "eps": 1e-2}),
    ("Adadelta", {"lr": 0.5, "rho": 0.8, "eps": 1e-2, "weight_decay": 0.1, "maximize": True}),
    ("ASGD", {"lr": 0.1, "lambd": 0.1, "t0": 2, "weight_decay": 0.1}),
    ("Rprop", {"lr": 0.1, "step_sizes": (0.04, 0.13), "maximize": True}),
    ("Adafactor", {"lr": 0.5, "weight_decay": 0.1, "d": 1.1, "maximize": True}),
    ("Muon", {"lr": 0.1}),
    ("Muon", {"lr": 0.1, "nesterov": False, "adjust_lr_fn": "match_rms_adamw"}),
]


def train(api, network, model, optimizer, schedule, steps):
    for step in steps:
        x, y = map(api.asarray, networks.batch(network, step))
        optimizer.zero_grad()
        api.nn.functional.cross_entropy(model(x), y).backward()
        api.nn.utils.clip_grad_norm_(model.parameters(), 2.0)
        optimizer.step()
        schedule.step()


def build(api, network, name):
    model = network(api.nn).double()
    first, *rest = model.parameters()
    groups = [{"params": [first], "lr": 0.005}, {"params": rest}]
    optimizer = getattr(api.optim, name)(groups, **MAIN[name])
    return model, optimizer, api.optim.lr_scheduler.CosineAnnealingLR(optimizer, 120)


@functools.cache
def native_run(network, name):
    torch = native_torch()
    torch.manual_seed(0)
    run = build(torch, network, name)
    start = copy.deepcopy(run[0].state_dict())
    train(torch, network, *run, range(100))
    return start, run[0].state_dict()


def assert_same_weights(model, expected):
    for key, x in model.state_dict().items():
        assert_close(x, expected[key], 1e-6)


@pytest.mark.parametrize("name", MAIN)
@pytest.mark.parametrize("network", [networks.conv_net, networks.transformer])
def test_a_hundred_steps_follow_native_torch(network, name):
    start, end = native_run(network, name)
    run = build(compat, network, name)
    run[0].load_state_dict(start)
    train(compat, network, *run, range(100))
    assert_same_weights(run[0], end)


@needs_both
@pytest.mark.parametrize("name", MAIN)
@pytest.mark.parametrize("network", [networks.conv_net, networks.transformer])
def test_a_run_resumes_on_the_other_framework(network, name, tmp_path):
    start, end = native_run(network, name)
    run = build(compat, network, name)
    run[0].load_state_dict(start)
    train(compat, network, *run, range(50))
    compat.save([part.state_dict() for part in run], tmp_path / "run")
    with compat.use_backend(other()):
        run = build(compat, network, name)
        for part, state in zip(run, compat.load(tmp_path / "run"), strict=True):
            part.load_state_dict(state)
        train(compat, network, *run, range(50, 100))
    assert_same_weights(run[0], end)


@pytest.mark.parametrize(
    ("dtype", "tolerance"),
    [("float64", 1e-12), ("float32", 1e-5), ("complex128", 1e-12), ("bfloat16", 0.05)],
)
@pytest.mark.parametrize(("name", "options"), VARIANTS)
@pytest.mark.parametrize("kernels", [contextlib.nullcontext, overrides.disabled])
def test_every_option_gives_torchs_update_and_state(name, options, dtype, tolerance, kernels):
    torch, rng = native_torch(), np.random.default_rng(0)
    if not hasattr(torch.optim, name) or ("complex" in dtype and name in ("Adafactor", "Muon")):
        pytest.skip("torch has no such step")
    if dtype == "bfloat16" and options.get("nesterov") is False:
        pytest.skip("torch's Muon then normalises its own momentum, through an alias")
    if name == "NAdam":  # torch holds its product of momenta in float32
        tolerance = max(tolerance, 1e-7)
    data = rng.standard_normal((9, 2, 3)) * (1 + 2j if "complex" in dtype else 1)
    x = leaf(data[0], dtype)
    reference = torch.tensor(data[0], dtype=getattr(torch, dtype), requires_grad=True)
    ours, theirs = (
        getattr(optim, name)([x], **options),
        getattr(torch.optim, name)([reference], **options),
    )
    for gradient in data[1:]:
        ours.zero_grad()
        compat.backward(compat.positive(x), compat.asarray(gradient, dtype=dtype))
        reference.grad = torch.tensor(gradient, dtype=reference.dtype)
        with kernels():
            ours.step()
        theirs.step()
    assert compat.requires_grad(x)
    assert_close(x, compat.to_numpy(reference), tolerance)
    state, expected = ours.state_dict(), theirs.state_dict()
    assert state["param_groups"][0].items() >= expected["param_groups"][0].items()
    assert state["state"].keys() == expected["state"].keys()
    for key, entry in expected["state"].get(0, {}).items():
        assert_close(state["state"][0][key], compat.to_numpy(entry), tolerance)
    ours.load_state_dict(expected)
    assert ours.state[x].keys() == theirs.state[reference].keys()


@pytest.mark.parametrize("name", MAIN)
def test_a_parameter_without_a_gradient_does_not_move(name, compat_device):
    used, dropped = leaf([1.0], "float32", compat_device), leaf([1.0], "float32", compat_device)
    optimizer = getattr(optim, name)([used, dropped], **MAIN[name])
    compat.backward(compat.sum(used * dropped))
    optimizer.step()
    (after_one,) = values(dropped)
    optimizer.zero_grad()
    assert optimizer.step(lambda: compat.backward(compat.sum(used)) or "loss") == "loss"
    assert values(used)[0] < values(dropped)[0] == after_one < 1


@pytest.mark.parametrize("name", ["Adam", "Adamax"])
def test_a_step_makes_older_graphs_stale(name):
    x = leaf([2.0])
    loss = compat.sum(x * x)
    compat.backward(loss, retain_graph=True)
    getattr(optim, name)([x]).step()
    with pytest.raises(compat.GradError, match="in place"):
        compat.backward(loss)


def test_a_strided_parameter_and_a_scaler():
    x = nn.Parameter(compat.matrix_transpose(compat.asarray([[1.0, 2.0], [3.0, 4.0]])))
    optimizer, scaler = optim.SGD([x], lr=0.25), compat.GradScaler("cpu")
    compat.backward(scaler.scale(compat.sum(x * x)))
    scaler.step(optimizer)
    assert values(x) == [[0.5, 1.5], [1, 2]]


def test_a_strided_gradient_and_one_with_a_graph():
    x = leaf([[1.0, 2.0], [3.0, 4.0]])
    optimizer, grad = optim.SGD([x], lr=1), compat.get_backend()._adapter.grad
    grad.set_gradient(x, compat.matrix_transpose(x * 1))
    optimizer.step()
    assert values(x) == [[0, -1], [1, 0]]
    optimizer.zero_grad(set_to_none=False)
    assert values(x.grad) == [[0, 0], [0, 0]]
    assert not compat.requires_grad(grad.gradient_of(x))


def rosenbrock(optimizer, x):
    def closure():
        optimizer.zero_grad()
        loss = (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum()
        loss.backward()
        return loss

    return closure


@pytest.mark.parametrize("options", [{"line_search_fn": "strong_wolfe"}, {"lr": 0.5}])
def test_lbfgs_reaches_the_minimum(options):
    x, frozen = leaf([-1.2, 1.0, 0.5]), compat.ones(2, dtype="float64")
    optimizer = optim.LBFGS([x, frozen], tolerance_change=1e-14, **options)
    for _ in range(12):
        optimizer.step(rosenbrock(optimizer, x))
    assert_close(x, [1, 1, 1], 1e-5)
    assert (values(frozen), compat.requires_grad(frozen)) == ([1, 1], False)


@pytest.mark.parametrize("iterations", [1, 4])
def test_lbfgs_resumes_from_native_torch_and_back(iterations):
    torch = native_torch()
    reference = torch.tensor([-1.2, 1.0, 0.5], dtype=torch.float64, requires_grad=True)
    theirs = torch.optim.LBFGS([reference], lr=0.5, max_iter=iterations, max_eval=50)
    theirs.step(rosenbrock(theirs, reference))
    x = leaf(reference.tolist())
    ours = optim.LBFGS([x])
    ours.load_state_dict(theirs.state_dict())
    for _ in range(2):
        ours.step(rosenbrock(ours, x))
        theirs.step(rosenbrock(theirs, reference))
        assert_close(x, reference.detach(), 1e-8)
        theirs.load_state_dict(copy.deepcopy(compat.convert(ours.state_dict(), "torch")))


@pytest.mark.parametrize("max_eval", [1, 2, 3, 6])
@pytest.mark.parametrize("lr", [1e-4, 1, 30])
def test_a_line_search_of_lbfgs_ends_with_max_eval(lr, max_eval):
    torch = native_torch()
    if "max_ls=" not in inspect.getsource(torch.optim.LBFGS):
        pytest.skip("this torch lets a line search overrun max_eval")
    reference = torch.tensor([-1.2, 1.0, 0.5], dtype=torch.float64, requires_grad=True)
    x = leaf(reference.tolist())
    options = {"lr": lr, "max_eval": max_eval, "line_search_fn": "strong_wolfe"}
    ours, theirs = optim.LBFGS([x], **options), torch.optim.LBFGS([reference], **options)
    for _ in range(3):
        ours.step(rosenbrock(ours, x))
        theirs.step(rosenbrock(theirs, reference))
        assert ours.state[x]["func_evals"] == theirs.state[reference]["func_evals"]
        assert_close(x, reference.detach(), 1e-8)


def test_a_copy_of_lbfgs_steps():
    optimizer = copy.deepcopy(optim.LBFGS([nn.Parameter(leaf([0.9, 0.9]))], max_iter=50))
    (x,) = optimizer.param_groups[0]["params"]
    optimizer.step(rosenbrock(optimizer, x))
    assert_close(x, [1, 1], 1e-3)


def stepped(name, *shapes):
    params = [leaf(np.ones(shape)) for shape in shapes]
    optimizer = getattr(optim, name)(params, **MAIN[name])
    compat.backward(sum(compat.sum(x) for x in params))
    optimizer.step()
    return optimizer


def test_a_loaded_or_copied_state_is_separate():
    source, target = stepped("Adam", 2), stepped("Adam", 2)
    target.load_state_dict(source.state_dict())
    twin = copy.deepcopy(source)
    source.step()
    steps = [float(o.state_dict()["state"][0]["step"]) for o in (source, target, twin)]
    assert steps == [2, 1, 1]
    assert_close(target.state_dict()["state"][0]["exp_avg"], [0.1, 0.1])


@pytest.mark.parametrize(
    ("other_run", "message"),
    [(("Adam", 3), "shape"), (("Adam", 2, 2), "groups of"), (("SGD", 2), "another optimizer")],
)
def test_a_state_that_does_not_fit_changes_nothing(other_run, message):
    optimizer = stepped("Adam", 2)
    with pytest.raises(ValueError, match=message):
        optimizer.load_state_dict(stepped(*other_run).state_dict())
    assert optimizer.param_groups[0]["lr"] == 0.01
    assert_close(optimizer.state_dict()["state"][0]["exp_avg"], [0.1, 0.1])


@pytest.mark.parametrize(
    ("mistake", "error"),
    [
        (lambda x: optim.SGD(x), TypeError),
        (lambda x: optim.SGD({x}), TypeError),
        (lambda x: optim.SGD(nn.Linear(1, 1)), TypeError),
        (lambda x: optim.SGD([]), ValueError),
        (lambda x: optim.SGD([x * 2]), ValueError),
        (lambda x: optim.SGD([x, x]), ValueError),
        (lambda x: optim.SGD([x], lr=float("nan")), ValueError),
        (lambda x: optim.SGD([x], nesterov=True), ValueError),
        (lambda x: optim.SGD([{"params": x, "learning_rate": 0.1}]), ValueError),
        (lambda x: optim.Adam([{"params": x, "betas": (1, 0.9)}]), ValueError),
        (lambda x: optim.Adam([x], differentiable=True), compat.UnsupportedError),
        (lambda x: optim.LBFGS([x]).step(), TypeError),
        (lambda x: optim.LBFGS([{"params": x}, {"params": leaf(1)}]), ValueError),
        (lambda x: optim.lr_scheduler.StepLR(x, 1), TypeError),
    ],
)
def test_a_mistake_raises_the_same_on_both(mistake, error):
    with pytest.raises(error):
        mistake(leaf([1.0]))


def test_a_user_writes_an_optimizer_once():
    class Sign(optim.Optimizer):
        def step(self):
            for group in self.param_groups:
                for x in group["params"]:
                    compat.assign(x, x - group["lr"] * compat.sign(x.grad))

    layer = nn.Linear(1, 1)
    optimizer = Sign(layer.named_parameters(), {"lr": 0.5})
    nn.init.zeros_(layer.bias)
    compat.backward(compat.sum(layer(compat.ones((3, 1)))))
    optimizer.step()
    assert values(layer.bias) == [-0.5]
    assert optimizer.state_dict()["param_groups"][0]["param_names"] == ["weight", "bias"]


def test_adagrad_starts_every_group_from_the_constructors_value():
    x = compat.ones(1, requires_grad=True)
    groups = [{"params": [x], "initial_accumulator_value": 5.0}]
    optimizer = compat.optim.Adagrad(groups, initial_accumulator_value=2.0)
    assert optimizer.state[x]["sum"].tolist() == [2.0]


def test_a_rate_of_several_numbers_is_refused():
    with pytest.raises(ValueError, match=r"one number, not a tensor of shape \(2,\)"):
        compat.optim.SGD([compat.ones(1, requires_grad=True)], lr=compat.ones(2))
