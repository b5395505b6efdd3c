"""What surrounds an optimizer's step: checks, hooks, older states and other people's subclasses."""

import copy
import inspect
import pickle

import numpy as np
import pytest

import compat
from compat import nn, optim
from compat.optim import swa_utils
from compat.torch.optim import optimizer as helpers
from tests.helpers import assert_close, current_torch, leaf, native_torch, paddle_before, values

pytestmark = [pytest.mark.usefixtures("compat_backend"), pytest.mark.old_paddle_may_refuse]
NAMES = [name for name in optim.__all__ if name[0].isupper() and name != "Optimizer"]
ELEMENTWISE = [name for name in NAMES if name not in ("LBFGS", "Muon", "Adafactor")]


def with_gradient(shape, dtype="float32"):
    x = nn.Parameter(compat.ones(shape, dtype=dtype))
    compat.backward(compat.sum(x))
    return x


@pytest.mark.parametrize("name", NAMES)
def test_an_optimizer_has_torchs_signature_and_on_torch_its_class(name, compat_backend):
    torch = current_torch()
    ours, theirs = (
        [(p.name, p.kind, p.default) for p in inspect.signature(cls).parameters.values()]
        for cls in (getattr(optim, name), getattr(torch.optim, name))
    )
    assert ours == theirs
    optimizer = getattr(optim, name)([with_gradient((2, 2))])
    for same in (optimizer, pickle.loads(pickle.dumps(optimizer))):
        assert isinstance(same, getattr(torch.optim, name)) == (
            compat.get_backend().name == "torch"
        )
    assert repr(optimizer) == repr(getattr(torch.optim, name)([torch.ones(2, 2)]))


@pytest.mark.parametrize("name", ELEMENTWISE)
@pytest.mark.parametrize("size", [0, 1])
def test_a_gradient_of_another_shape_is_refused(name, size):
    if not size and paddle_before(3, 3):
        pytest.skip("it takes an empty gradient for none")
    fitting, x = with_gradient(2), with_gradient(4096)

    def step():
        x.grad = compat.ones(size)
        getattr(optim, name)([fitting, x]).step()

    with pytest.raises(RuntimeError, match=r"shape|size"):
        step()
    assert set(values(x)) == set(values(fitting)) == {1}


@pytest.mark.parametrize("name", ELEMENTWISE)
def test_the_state_of_a_parameter_that_grew_is_refused(name):
    x = with_gradient((2, 4))
    optimizer = getattr(optim, name)([x], **({"momentum": 0.9} if name == "SGD" else {}))
    optimizer.step()
    optimizer.zero_grad()
    x.data = compat.ones((50_000, 4))
    compat.backward(compat.sum(compat.set_requires_grad(x, True)))
    with pytest.raises(RuntimeError, match=r"shape|size"):
        optimizer.step()


@pytest.mark.parametrize("name", ELEMENTWISE)
@pytest.mark.parametrize("shape", [(), (0, 3)])
def test_a_parameter_without_axes_or_elements_steps_as_in_torch(name, shape):
    torch = native_torch()
    x, reference = with_gradient(shape), torch.ones(shape, requires_grad=True)
    reference.sum().backward()
    for optimizer in getattr(optim, name)([x]), getattr(torch.optim, name)([reference]):
        optimizer.step()
        optimizer.step()
    assert_close(x, reference.detach(), 1e-6)


@pytest.mark.parametrize("beta2", [0.999, 0.999999, 1 - 1e-9])
def test_adams_first_step_is_the_rate_for_any_beta2(beta2):
    x = with_gradient(3)
    optim.Adam([x], lr=1, betas=(0.9, beta2)).step()
    assert_close(x, [0, 0, 0], 2e-6)


def test_a_state_from_an_older_torch_loads():
    x = with_gradient(2)
    adam = optim.Adam([x], maximize=True)
    moments = {"step": 1, "exp_avg": np.full(2, 0.1), "exp_avg_sq": np.full(2, 0.001)}
    group = {"params": [7], "lr": 0.5, "betas": (0.9, 0.999), "eps": 1e-8, "weight_decay": 0}
    adam.load_state_dict({"state": {7: moments}, "param_groups": [group]})
    adam.step()
    assert_close(x, [0.5, 0.5], 1e-5)
    sgd = optim.SGD([x], lr=0.25, momentum=0.9, dampening=0.5)
    sgd.load_state_dict({**sgd.state_dict(), "state": {0: {"momentum_buffer": None}}})
    sgd.step()
    assert_close(x, [0.25, 0.25], 1e-5)


@pytest.mark.parametrize("finish", [float, lambda loss: compat.reshape(loss, (1,))])
def test_lbfgs_takes_any_number_from_its_closure(finish):
    x = leaf([3.0])
    optimizer = optim.LBFGS([x], line_search_fn="strong_wolfe")

    def closure():
        optimizer.zero_grad()
        compat.backward(loss := compat.sum((x - 1) * (x - 1)))
        return finish(compat.detach(loss))

    assert values(compat.asarray(optimizer.step(closure))) in (4, [4])
    assert_close(x, [1], 1e-6)


class Counting(optim.SGD):
    def step(self, closure=None):
        self.state["calls"] = self.state.get("calls", 0) + 1
        return super().step(closure)


def test_hooks_run_once_and_in_torchs_order():
    optim.SGD([with_gradient(1)]).step()
    optimizer, seen = Counting([with_gradient(1)]), []

    def note(name, result=None):
        return lambda *_: seen.append(name) or result

    with (
        helpers.register_optimizer_step_post_hook(note("global")),
        optimizer.register_step_pre_hook(note("before", ((optimizer,), {"closure": lambda: 5}))),
        optimizer.register_step_post_hook(note("after")),
    ):
        assert optimizer.step() == 5
    assert optimizer.step() is None
    assert sorted(seen) == ["after", "before", "global"]
    assert seen[0] == "before"
    seen.clear()
    optimizer.register_state_dict_pre_hook(note("second"))
    optimizer.register_state_dict_pre_hook(note("first"), prepend=True)
    optimizer.register_state_dict_post_hook(lambda _, state: {"inner": state})
    optimizer.register_load_state_dict_pre_hook(lambda _, state: state["inner"])
    optimizer.register_load_state_dict_post_hook(note("loaded"))
    optimizer.load_state_dict(optimizer.state_dict())
    assert seen == ["first", "second", "loaded"]
    assert optimizer.state["calls"] == 2


class Signum(optim.Optimizer):
    """Written in the way that optimizers for torch are."""

    def __init__(self, params, lr=helpers.required):
        super().__init__(params, {"lr": lr, "differentiable": False})

    def __setstate__(self, state):
        super().__setstate__(state)
        for group in self.param_groups:
            group.setdefault("added later", True)

    @helpers._use_grad_for_differentiable
    def step(self):
        self._cuda_graph_capture_health_check()
        for group in self.param_groups:
            for x in group["params"]:
                state = self.state[x]
                state["step"] = state.get("step", 0) + 1
                state["nested"] = {"signs": [compat.sign(x.grad)]}
                compat.assign(x, x - group["lr"] * state["nested"]["signs"][0])


def test_a_subclass_keeps_its_own_kind_of_state():
    with pytest.raises(ValueError, match="lr"):
        Signum([with_gradient(1)])
    group = {"params": with_gradient(2), "lr": 0.5}
    source = Signum([group, {"params": [], "lr": 1}])
    source.step()
    assert source.param_groups[0] is group
    assert values(group["params"][0]) == [0.5, 0.5]
    target = Signum([{"params": (x := with_gradient(2, "float64"))}, {"params": []}], lr=0.1)
    target.load_state_dict(source.state_dict())
    assert type(target.state[x]["step"]) is int
    assert target.state[x]["nested"]["signs"][0].dtype == x.dtype
    assert target.param_groups[0]["added later"]
    assert copy.deepcopy(target).state_dict()["state"][0]["step"] == 1


@pytest.mark.parametrize("kind", ["swa", "ema"])
def test_averaged_weights_and_their_statistics_are_torchs(kind):
    def run(api, utils):
        model = api.nn.Sequential(api.nn.BatchNorm1d(2))
        function = getattr(utils, f"get_{kind}_multi_avg_fn")(*[0.75] * (kind == "ema"))
        average = utils.AveragedModel(model, multi_avg_fn=function)
        for value in (1.0, 4.0, 2.0):
            api.nn.init.constant_(model[0].weight, value)
            average.update_parameters(model)
        batches = np.arange(24, dtype="float32").reshape(3, 4, 2) ** 2
        utils.update_bn([(api.asarray(batch), None) for batch in batches], average.eval())
        assert not average.training
        return average.state_dict()

    torch = native_torch()
    found, expected = run(compat, swa_utils), run(torch, torch.optim.swa_utils)
    assert found.keys() == expected.keys()
    for key in found:
        assert_close(found[key], expected[key], 1e-5)
