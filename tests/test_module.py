"""`Module`: its members, modes, casts, copies and state."""

import abc
import copy
import pickle

import numpy as np
import pytest

import compat
from compat import nn
from tests.helpers import (
    ROOT,
    assert_close,
    dtype_of,
    needs_both,
    other,
    paddle_before,
    run_script,
    values,
)

pytestmark = pytest.mark.usefixtures("compat_backend")


class Tied(nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = nn.Parameter(compat.ones(()))
        self.first, self.norm, self.second = nn.Linear(3, 3), nn.BatchNorm1d(3), nn.Linear(3, 3)
        self.second.weight = self.first.weight
        self.register_buffer("counts", compat.arange(3))
        self.register_buffer("cache", compat.ones(3), persistent=False)
        self.norm.register_buffer("shared", self.cache, persistent=False)
        self.plain = compat.zeros(3)

    def forward(self, x):
        return self.second(self.norm(self.first(x))) * self.scale


NORM_KEYS = ["weight", "bias", "running_mean", "running_var", "num_batches_tracked"]
KEYS = ["scale", "counts", "first.weight", "first.bias", *[f"norm.{key}" for key in NORM_KEYS]]
KEYS += ["second.weight", "second.bias"]


def batch(dtype="float32"):
    return compat.astype(compat.randn((4, 3), generator=compat.Generator(0)), dtype)


def snapshot(model):
    return {key: values(x) for key, x in model.state_dict().items()}


def test_a_class_is_defined_without_a_framework_and_built_on_the_active_one(compat_backend):
    run_script(f"""
        import sys, compat
        class Net(compat.nn.Module):
            pass
        assert not {{"torch", "paddle", "numpy"}} & set(sys.modules)
        nn = compat.set_backend({compat_backend.name!r}).native.nn
        assert isinstance(Net(), getattr(nn, "Layer", None) or nn.Module)
    """)


def test_members_are_listed_as_in_torch():
    model = Tied()
    assert list(model.state_dict()) == KEYS
    assert [name for name, _ in model.named_parameters()] == [
        *["scale", "first.weight", "first.bias", "norm.weight", "norm.bias", "second.bias"]
    ]
    assert len(list(model.named_parameters(remove_duplicate=False))) == 7
    assert [name for name, _ in model.named_parameters("m", recurse=False)] == ["m.scale"]
    assert [name for name, _ in model.named_buffers(recurse=False)] == ["counts", "cache"]
    assert [name for name, _ in model.named_modules()] == ["", "first", "norm", "second"]
    assert next(model.parameters()) is model.get_parameter("scale")
    assert model.get_submodule("norm") is list(model.children())[1]
    assert model.get_buffer("norm.shared") is model.cache
    assert isinstance(model.scale, nn.Parameter)
    assert not isinstance(model.plain, nn.Parameter)
    assert "(first): Linear(in_features=3, out_features=3, bias=True)" in repr(model)
    with pytest.raises(AttributeError, match="running_mean"):
        model.get_parameter("norm.running_mean")


def test_a_state_dict_is_detached_but_not_copied():
    model = Tied()
    state = model.state_dict()
    assert not any(map(compat.requires_grad, state.values()))
    compat.assign(state["scale"], 5)
    assert values(model.scale) == 5
    assert model.state_dict(prefix="m.", keep_vars=True)["m.scale"] is model.scale


def test_train_and_eval_reach_overrides():
    class AlwaysOff(nn.Dropout):
        def train(self, mode=True):
            return super().train(False)

    model = nn.Sequential(nn.Sequential(nn.Dropout(), AlwaysOff()))
    assert [m.training for m in model.eval().modules()] == [False] * 4
    assert [m.training for m in model.train().modules()] == [True, True, True, False]
    with pytest.raises(ValueError, match="mode"):
        model.train("eval")


@pytest.mark.parametrize(
    "cast",
    [
        lambda m: m.double(),
        lambda m: m.to(compat.float64),
        lambda m: m.to("cpu", np.float64),
        lambda m: m.to(dtype="float64"),
        lambda m: m.to(batch("float64")),
    ],
)
def test_a_cast_keeps_integers_ties_identity_and_gradients(cast):
    model = Tied()
    weight = model.first.weight
    compat.backward(compat.sum(model(batch()) ** 2))
    before = compat.to_numpy(weight.grad)
    assert cast(model) is model
    assert model.first.weight is weight is model.second.weight
    assert model.cache is model.norm.shared
    floats = (weight, weight.grad, model.cache, model.norm.running_var)
    assert {dtype_of(x) for x in floats} == {"float64"}
    assert {dtype_of(model.counts), dtype_of(model.norm.num_batches_tracked)} == {"int64"}
    assert dtype_of(model.plain) == "float32"
    compat.backward(compat.sum(model(batch("float64")) ** 2))
    assert dtype_of(weight.grad) == "float64"
    assert_close(weight.grad, 2 * before, 1e-4)


def test_a_module_moves_and_trains(compat_device):
    model = Tied().to(compat_device)
    assert {compat.device_of(x) for x in model.state_dict().values()} == {compat_device}
    compat.backward(compat.sum(model.first(compat.to_device(batch(), compat_device))))
    assert compat.device_of(model.first.bias.grad) == compat_device
    assert values(model.cpu().first.bias.grad) == [4, 4, 4]


def test_a_bad_move_changes_nothing():
    model = Tied()
    with pytest.raises(compat.DeviceError):
        model.to("cuda:99", "float64")
    with pytest.raises(TypeError, match="floating"):
        model.to(compat.int32)
    assert dtype_of(model.scale) == "float32"


@pytest.mark.parametrize("how", ["deepcopy", "pickle"])
def test_a_copy_is_separate_and_keeps_ties_and_flags(how):
    if how == "pickle" and paddle_before(3, 3):
        pytest.skip("this Paddle cannot pickle tensors")
    model = Tied().eval()
    model.norm.requires_grad_(False)
    twin = copy.deepcopy(model) if how == "deepcopy" else pickle.loads(pickle.dumps(model))
    assert type(twin) is type(model)
    assert snapshot(twin) == snapshot(model)
    assert twin.first.weight is twin.second.weight
    assert not twin.training
    assert all(isinstance(x, nn.Parameter) for x in twin.parameters())
    compat.backward(compat.sum(twin(batch())))
    assert [x.grad is None for x in twin.parameters()] == [False] * 3 + [True] * 2 + [False]
    compat.assign(twin.scale, 7)
    assert (values(model.scale), model.scale.grad) == (1, None)


def test_a_pickle_names_no_private_module():
    assert b"compat._" not in pickle.dumps(nn.Sequential(nn.ReLU()))


def test_loading_casts_and_takes_arrays():
    model, source = Tied(), Tied().double()
    state = source.state_dict()
    state["scale"] = np.float16(3)
    state["first.bias"] = np.arange(6.0)[::-2]
    assert model.load_state_dict(state) == ([], [])
    assert dtype_of(model.first.weight) == "float32"
    assert_close(model.second.weight, values(source.first.weight), 1e-7)
    assert (values(model.scale), values(model.first.bias)) == (3, [5, 3, 1])
    assert compat.requires_grad(model.scale)


def test_a_mismatch_names_every_key_and_changes_nothing():
    model = Tied()
    before, state = snapshot(model), Tied().state_dict()
    del state["counts"], state["norm.bias"]
    state.update({"extra": 1, "first.bias": compat.ones(4), "scale": "big"})
    with pytest.raises(RuntimeError) as caught:
        model.load_state_dict(state)
    assert all(key in str(caught.value) for key in ("counts", "norm.bias", "extra", "(4,)", "str"))
    with pytest.raises(RuntimeError, match="size mismatch"):
        model.load_state_dict(state, strict=False)
    with pytest.raises(RuntimeError, match="Missing"):
        model.load_state_dict({})
    assert snapshot(model) == before
    keys = model.load_state_dict({"scale": compat.asarray(2.0), "other": 0}, strict=False)
    # A state without versions may be from before batch norm counted its batches.
    assert keys == ([key for key in KEYS[1:] if "num_batches" not in key], ["other"])
    assert snapshot(model) == {**before, "scale": 2}


def test_assign_takes_the_tensors_themselves():
    layer, state = nn.Linear(2, 2), nn.Linear(2, 2, dtype="float64").state_dict()
    layer.load_state_dict(state, assign=True)
    assert compat.data_ptr(layer.weight) == compat.data_ptr(state["weight"])
    assert isinstance(layer.weight, nn.Parameter)
    assert compat.requires_grad(layer.weight)


def test_extra_state_is_saved_and_loaded():
    class Noted(nn.Module):
        note = None

        def get_extra_state(self):
            return {"note": self.note}

        def set_extra_state(self, state):
            self.note = state["note"]

    model = nn.Sequential(Noted())
    model.load_state_dict({"0._extra_state": {"note": "kept"}})
    assert dict(model.state_dict()) == {"0._extra_state": {"note": "kept"}}


@needs_both
def test_the_other_framework_gives_weights_but_no_members():
    with compat.use_backend(other()):
        foreign = Tied()
    model = Tied()
    model.load_state_dict(foreign.state_dict())
    assert snapshot(model) == snapshot(foreign)
    assert nn.is_module(foreign)
    for hold in (
        lambda: setattr(model, "child", foreign),
        lambda: setattr(model, "extra", foreign.scale),
        lambda: model.register_buffer("extra", foreign.counts),
        lambda: nn.ModuleList([foreign]),
    ):
        with pytest.raises(TypeError, match=f"belongs to {other()}"):
            hold()
    assert compat.backend_of(copy.deepcopy(foreign).scale).name == other()


@needs_both
def test_a_seed_gives_the_same_weights_on_both():
    compat.manual_seed(3)
    here = snapshot(Tied())
    with compat.use_backend(other()):
        compat.manual_seed(3)
        assert snapshot(Tied()) == here
        assert snapshot(Tied()) != here


def test_the_random_state_covers_initial_weights():
    compat.manual_seed(0)
    state = compat.get_rng_state()
    first = snapshot(Tied())
    compat.set_rng_state(state)
    assert snapshot(Tied()) == first


def test_native_layers_nest_both_ways(compat_backend):
    native = compat_backend.native.nn
    inner = Tied()
    model = nn.Sequential(native.Sequential(inner, native.Linear(3, 3)), native.Dropout(0.5))
    assert nn.is_module(model[1])
    assert not nn.is_module(len)
    assert list(model.state_dict()) == [f"0.0.{key}" for key in KEYS] + ["0.1.weight", "0.1.bias"]
    assert list(model[0].state_dict()) == [key[2:] for key in model.state_dict()]
    assert len(list(model[0].parameters())) == len(list(model.parameters())) == 8
    model.eval().double()
    assert not inner.training
    assert values(model(batch("float64"))) == values(model[0](batch("float64")))
    twin = copy.deepcopy(model)
    compat.assign(twin[0][1].bias, 9)
    model.load_state_dict(twin.state_dict())
    assert values(model[0][1].bias) == [9] * 3
    model[0].to(dtype=compat.float32)
    assert (dtype_of(inner.scale), dtype_of(inner.counts)) == ("float32", "int64")
    if not paddle_before(3, 3):
        restored = pickle.loads(pickle.dumps(model))
        assert all(isinstance(x, nn.Parameter) for x in restored.parameters())
        assert all(map(compat.requires_grad, restored.parameters()))


def test_hooks_replace_inputs_and_outputs():
    layer = nn.Identity()
    before = layer.register_forward_pre_hook(lambda module, args: (args[0] + 1,))
    layer.register_forward_hook(lambda module, args, output: output * 10)
    assert layer(1) == 20
    before.remove()
    assert layer(1) == 10


def test_zero_grad_gives_none_or_zeros():
    layer = nn.Linear(3, 1)
    compat.backward(compat.sum(layer(batch())))
    layer.zero_grad(set_to_none=False)
    assert values(layer.bias.grad) == [0]
    layer.zero_grad()
    assert layer.bias.grad is None


def test_ordinary_class_features_work():
    registered, calls = [], []

    class Base(nn.Module, abc.ABC):
        def __init_subclass__(cls):
            registered.append(cls.__name__)

        @abc.abstractmethod
        def forward(self): ...

    class Concrete(Base):
        value = property(lambda self: None, lambda self, value: calls.append(value))

        def forward(self):
            return 1

    with pytest.raises(TypeError, match="abstract"):
        Base()
    Concrete().value = 4
    assert (registered, calls, type(Concrete()).__name__) == (["Concrete"], [4], "Concrete")


@pytest.mark.parametrize(
    ("mistake", "error"),
    [
        (lambda m: setattr(m, "scale", compat.ones(())), TypeError),
        (lambda m: setattr(m, "first", 3), TypeError),
        (lambda m: setattr(m, "counts", 3), TypeError),
        (lambda m: setattr(m, "train", nn.ReLU()), KeyError),
        (lambda m: m.register_buffer("a.b", compat.ones(1)), KeyError),
        (lambda m: m.register_buffer("scale", compat.ones(1)), KeyError),
        (lambda m: m.register_buffer("array", np.ones(1)), TypeError),
        (lambda m: m.register_parameter("plain_one", compat.ones(1)), TypeError),
        (lambda m: m.add_module("function", len), TypeError),
        (lambda m: m.missing, AttributeError),
        (lambda m: m.load_state_dict("model.pt"), TypeError),
        (lambda m: nn.Module()(), NotImplementedError),
        (lambda m: setattr(Tied.__new__(Tied), "early", m), AttributeError),
        (lambda m: nn.Parameter([1.0]), TypeError),
        (lambda m: nn.Parameter(compat.arange(2)), compat.GradError),
    ],
)
def test_a_mistake_raises_the_same_on_both(mistake, error):
    with pytest.raises(error):
        mistake(Tied())


def test_containers():
    a, b, c = nn.Linear(1, 1), nn.ReLU(), nn.Tanh()
    for sequence in (nn.Sequential(a, b), nn.ModuleList([a, b])):
        sequence.insert(0, c)
        assert (list(sequence), sequence[-1], list(sequence[1:])) == ([c, a, b], b, [a, b])
        assert list(sequence.state_dict()) == ["1.weight", "1.bias"]
        del sequence[0]
        sequence += [b]
        assert (len(sequence), next(iter(sequence.state_dict()))) == (3, "0.weight")
        with pytest.raises(IndexError):
            sequence[3]
    table = nn.ModuleDict({"z": a, "y": b})
    assert (list(table), table["y"], "z" in table, table.pop("z")) == (["z", "y"], b, True, a)
    assert nn.Sequential({"act": b}).act is b
    weights = nn.ParameterList([compat.ones(2), a.bias])
    assert [x is a.bias for x in weights.parameters()] == [False, True]
    assert weights[-1] is weights[1:][0] is a.bias


def test_functional_call_differentiates_and_restores():
    model, x = Tied().eval(), batch()
    before = snapshot(model)
    factor = compat.asarray(2.0, requires_grad=True)
    y = nn.functional_call(model, {"first.weight": compat.eye(3) * factor}, (x,))
    # The weight is tied: y = f * (f * x + b) / sqrt(1 + eps) + c.
    slope = np.sum(4 * compat.to_numpy(x) + compat.to_numpy(model.first.bias)) / np.sqrt(1 + 1e-5)
    assert_close(compat.grad(compat.sum(y), factor)[0], slope, 1e-5)
    with pytest.raises(ValueError, match="shape"):
        nn.functional_call(model, {"first.bias": compat.ones(9)}, x)
    assert snapshot(model) == before
    assert isinstance(model.first.bias, nn.Parameter)
    for params, options, message in [
        ({"frist.bias": x}, {}, "no parameter or buffer 'frist.bias'"),
        ({"first.weight": x, "second.weight": x + 1}, {}, "tied"),
        ({"scale": factor}, {"strict": True}, "lacks"),
    ]:
        with pytest.raises(ValueError, match=message):
            nn.functional_call(model, params, x, **options)


def test_integers_never_become_floating_weights_in_silence():
    class Renaming(nn.Linear):
        def _load_from_state_dict(self, state, prefix, *rest):
            state[prefix + "weight"] = state.pop(prefix + "old")
            super()._load_from_state_dict(state, prefix, *rest)

    bits = np.array([[16320]], "uint16")
    for layer, key in ((nn.Linear(1, 1, False), "weight"), (Renaming(1, 1, False), "old")):
        with pytest.raises(RuntimeError, match="weight holds float32, and was given int32"):
            layer.load_state_dict({key: bits})
    with pytest.warns(compat.CompatWarning, match="running_var holds float32"):
        nn.BatchNorm1d(1).load_state_dict({"running_var": np.array([2])}, strict=False)


def test_indexing_a_long_container_does_not_walk_it():
    class Unwalkable(dict):
        def __iter__(self):
            raise AssertionError("the whole table was read")

    layers = [nn.Identity() for _ in range(100)]
    named = nn.Sequential({f"layer{i}": layer for i, layer in enumerate(layers)})
    for container in (named, nn.Sequential(*layers), nn.ModuleList(layers)):
        assert container[0] is layers[0]
        container._modules = Unwalkable(container._modules)
        assert [container[i] for i in range(-100, 100)] == layers * 2
    model = nn.Sequential(*layers)
    assert model[-1] is layers[-1]
    del model[0]
    model.tail = layers[0]
    assert (model[0], model[-1]) == (layers[1], layers[0])


def test_a_pickle_of_the_first_release_still_works(compat_backend):
    if paddle_before(3, 3):
        pytest.skip("this Paddle cannot pickle tensors")
    stored = ROOT / "tests" / "files" / f"module-{compat_backend.name}.pickle"
    model, x, expected = pickle.loads(stored.read_bytes())
    assert_close(model[0](compat.asarray(x)), expected, 1e-6)
    assert len(model[1]) == 1
    assert "padding_mode=reflect" in repr(copy.deepcopy(model))
    model.register_full_backward_hook(print)
    assert model.double().load_state_dict(model.state_dict()) == ([], [])


def test_a_paddle_models_weights_load_into_the_like_model():
    paddle = (
        pytest.importorskip("paddle")
        if "paddle" in compat.available_backends()
        else pytest.skip("needs Paddle")
    )
    native = paddle.nn
    pairs = [
        (native.Linear(4, 4), nn.Linear(4, 4)),
        (native.BatchNorm1D(3), nn.BatchNorm1d(3)),
        (native.InstanceNorm1D(3), nn.InstanceNorm1d(3, affine=True)),
        (native.PReLU(3), nn.PReLU(3)),
        (native.LayerNorm([3, 4]), nn.LayerNorm([3, 4])),
        (
            native.TransformerEncoderLayer(4, 2, 4),
            nn.TransformerEncoderLayer(4, 2, 4, batch_first=True),
        ),
        (native.GRU(4, 2, 2), nn.GRU(4, 2, 2, batch_first=True)),
    ]
    theirs, ours = native.Sequential(*[a for a, _ in pairs]), nn.Sequential(*[b for _, b in pairs])
    rng = np.random.default_rng(0)
    for x in theirs.parameters():
        x.set_value(rng.uniform(0.2, 1, x.shape).astype("float32"))
    for layer in theirs.sublayers():
        layer.training = False
    assert nn.load_paddle_state(ours.eval(), theirs.state_dict()) == ([], [])
    x = rng.standard_normal((2, 3, 4)).astype("float32")
    for layer, like in pairs:
        expected, found = layer(paddle.to_tensor(x)), like(compat.asarray(x))
        assert_close(found[0], expected[0].numpy(), 1e-4)
