"""What torch libraries do with modules. Each program runs on real torch, and gives the answer."""

import copy
import dataclasses
import pickle
import warnings
from collections import OrderedDict
from importlib import import_module

import numpy as np
import pytest

import compat
from tests.helpers import native_torch, paddle_before

pytestmark = pytest.mark.usefixtures("compat_backend")
PROGRAMS = []


def program(function):
    PROGRAMS.append(function)
    return function


def plain(value):
    if compat.is_tensor(value):
        return np.round(compat.to_numpy(value).astype("float64"), 4).tolist()
    if isinstance(value, dict):
        return [(key, plain(x)) for key, x in value.items()]
    return [plain(x) for x in value] if isinstance(value, (list, tuple)) else value


def outcome(function):
    try:
        return function()
    except (AttributeError, KeyError, RuntimeError, TypeError, ValueError) as error:
        return type(error).__name__


@program
def names_that_paddle_uses(torch, nn):
    names = ["_transform", "full_name", "_dtype", "sublayers", "backward", "full", "astype"]
    names += ["_built", "_helper", "_sub_layers", "float16", "_backend", "_full_name", "load_dict"]
    seen = [[hasattr(nn.Module(), name) for name in ("_dtype", "_built", "backward")]]
    for make in (
        nn.ReLU,
        lambda: nn.Parameter(torch.ones(1)),
        lambda: nn.Buffer(torch.ones(1)),
        list,
    ):
        model, members = nn.Linear(1, 1), {name: make() for name in names}
        for name, member in members.items():
            setattr(model, name, member)
        seen.append([getattr(model, name) is member for name, member in members.items()])
        twin = copy.deepcopy(model).double().eval()
        twin.load_state_dict(model.state_dict())
        seen += [twin.state_dict(), twin(torch.ones(1, dtype=torch.float64))]
    return seen, list(nn.ModuleDict({name: nn.ReLU() for name in names}))


@program
def attributes(torch, nn):
    model = nn.Module()
    model.a, model.b = nn.Buffer(torch.ones(1), persistent=False), nn.Buffer(torch.ones(1))
    model.a = model.b = model.c = torch.zeros(1)
    model.d = nn.ReLU()
    model.d = nn.Parameter(torch.ones(1))
    model.set_submodule("e", nn.Sequential(nn.ReLU()))
    model.set_submodule("e.0", nn.Tanh(), strict=True)
    mistakes = [
        lambda: model.set_submodule("e.1", nn.Tanh(), strict=True),
        lambda: model.set_submodule("c", nn.Tanh()),
        lambda: model.get_buffer("c"),
        lambda: model.register_buffer("c", None),
        lambda: model.add_module("train", None),
        lambda: nn.Module(1),
        model.get_extra_state,
    ]
    private = {name for name in vars(model) if name not in ("c", "training")}
    return model.state_dict(), repr(model), list(map(outcome, mistakes)), sorted(private)


@program
def a_class_and_its_instances(torch, nn):
    class Mixin:
        def __init__(self):
            self.mixed = True

        def full_name(self):
            return "mine"

    class Counted(nn.Module, Mixin):
        count, call_super_init = 0, True

        def __init__(self):
            super(self.__class__, self).__init__()
            type(self).count += 1

        def train(self, mode=True):
            return super(type(self), self).train(mode)

    @dataclasses.dataclass(eq=False)
    class Data(nn.Module):
        width: int

        def __post_init__(self):
            super().__init__()
            self.layer = nn.Linear(self.width, 1)

    first, _, layer = Counted().eval(), Counted(), nn.Linear(1, 1)
    kinds = type(layer) == nn.Linear, type(layer) in {nn.Linear}, layer.__class__ != nn.Linear  # noqa: E721
    kinds += (pickle.loads(pickle.dumps(type(layer))) is nn.Linear,)
    data = copy.deepcopy(Data(2))
    return Counted.count, first.mixed, first.training, first.full_name(), kinds, data.state_dict()


@program
def forward_hooks(torch, nn):
    class Power(nn.Module):
        def forward(self, x, power=1):
            return x**power

    model, calls = Power(), []
    model.register_forward_pre_hook(lambda m, a, k: (a, {"power": 2}), with_kwargs=True)
    model.register_forward_pre_hook(lambda m, a: a[0] + 1, prepend=True)
    model.register_forward_hook(lambda m, a, k, y: calls.append((a, k, y)), with_kwargs=True)
    model.register_forward_hook(lambda m, a, y: calls.append(y), always_call=True, prepend=True)
    with torch.nn.modules.module.register_module_forward_hook(lambda m, a, y: -y):
        results = [model(2)]
    results += [model(2), outcome(lambda: model("text")), copy.deepcopy(model)(3)]
    return results, calls, len(model._forward_hooks), len(model._forward_hooks_with_kwargs)


@program
def backward_hooks(torch, nn):
    model, calls = nn.Sequential(nn.Linear(2, 2), nn.Tanh(), nn.Linear(2, 1)), []
    for layer in model:
        layer.register_full_backward_hook(lambda m, into, out: calls.append(plain([into, out])))
    model[2].register_full_backward_pre_hook(lambda m, out: (out[0] * 2,))
    model[1].register_full_backward_hook(lambda m, into, out: (into[0] + 1,))
    compat.backward(model(torch.ones(1, 2)).sum())
    return calls, [x.grad for x in model.parameters()]


@program
def state_hooks_and_versions(torch, nn):
    calls = []

    class Renamed(nn.Linear):
        _version = 3

        def _save_to_state_dict(self, destination, prefix, keep_vars):
            super()._save_to_state_dict(destination, prefix, keep_vars)
            destination[prefix + "old"] = destination.pop(prefix + "bias")

        def _load_from_state_dict(self, state, prefix, metadata, *rest):
            calls.append(metadata.get("version"))
            state[prefix + "bias"] = state.pop(prefix + "old") + 1
            super()._load_from_state_dict(state, prefix, metadata, *rest)

    model = nn.Sequential(Renamed(1, 1), nn.BatchNorm1d(1))
    model[0].register_state_dict_pre_hook(lambda m, prefix, keep: calls.append(prefix))
    model.register_state_dict_post_hook(lambda m, state, *_: state.update(note=torch.ones(1)))
    model[1].register_load_state_dict_pre_hook(lambda m, state, *_: calls.append(list(state)))
    state = copy.deepcopy(model.state_dict())
    refused = outcome(lambda: model.load_state_dict(state))
    del calls[1:]  # compat refuses before any hook runs
    model.register_load_state_dict_post_hook(lambda m, keys: keys.unexpected_keys.clear())
    loaded = repr(model.load_state_dict(state))
    return refused, loaded, calls, state, state._metadata, model[0].bias


@program
def casts(torch, nn):
    class Anchored(nn.BatchNorm1d):
        def _apply(self, fn):
            self.anchor = fn(self.anchor)
            return super()._apply(fn)

    inner = Anchored(2)
    inner.anchor = torch.ones(1)
    model = nn.Sequential(nn.Conv2d(1, 1, 1), inner)
    before = model.state_dict()
    model.to("cpu", torch.float64, memory_format=torch.contiguous_format)
    tensors = [inner.anchor, before["0.weight"], *model.state_dict().values()]
    tensors += [*nn.BatchNorm1d(1).type(torch.float16).to_empty(device="cpu").buffers()]
    return [compat.to_numpy(x).dtype.name for x in tensors]


@program
def parameter_subclasses(torch, nn):
    class Tagged(nn.Parameter):
        def __new__(cls, data, requires_grad=True, tag="none"):
            made = super().__new__(cls, data, requires_grad)
            made.tag = tag
            return made

    layer = nn.Linear(2, 1)
    layer.weight = Tagged(torch.ones(1, 2), tag="mine")
    compat.backward(layer.double()(torch.ones(2, dtype=torch.float64)).sum())
    members = layer.weight, layer.bias, copy.deepcopy(layer).weight
    kinds = [(isinstance(x, Tagged), isinstance(x, nn.Parameter)) for x in members]
    return kinds, layer.weight.tag, layer.weight.grad


@program
def initializing_views(torch, nn):
    layer = nn.LSTM(2, 2)
    for gate in torch.chunk(layer.weight_hh_l0, 4):
        nn.init.orthogonal_(gate)
    nn.init.constant_(torch.narrow(layer.bias_ih_l0, 0, 2, 2), 1)
    return layer.state_dict(), vars(layer.weight_hh_l0)


@program
def lazy_layers(torch, nn):
    model = nn.Sequential(nn.LazyLinear(2), nn.LazyBatchNorm1d())
    twin, weight = nn.Sequential(copy.deepcopy(model[0]), nn.LazyBatchNorm1d()), model[0].weight
    waited = isinstance(weight, nn.UninitializedParameter), model[0].has_uninitialized_params()
    x = torch.rand(3, 4)
    model(x)
    twin.load_state_dict(model.state_dict())
    became = isinstance(model[0], nn.LazyLinear), isinstance(weight, nn.UninitializedParameter)
    return (
        waited,
        became,
        weight is model[0].weight,
        twin.eval()(x),
        pickle.loads(pickle.dumps(twin[0])).bias,
    )


@program
def containers(torch, nn):
    steps = nn.Sequential(OrderedDict(a=nn.ReLU(), b=nn.Tanh(), c=nn.ReLU()))
    steps[-1] = nn.SiLU()
    listed = nn.ModuleList([nn.ReLU(), nn.ReLU()]) + nn.ModuleList([nn.Sequential(nn.Tanh())] * 2)
    table = nn.ParameterDict({"z": torch.ones(1), "y": nn.Parameter(torch.ones(2, 3)), "x": 4})
    table.setdefault("w", torch.zeros(1))
    mixed = nn.ParameterList([torch.ones(2), "text"])
    shown = map(repr, [steps[1:] + steps, steps * 2, listed, listed[1:3], table, mixed])
    return [*shown, table.popitem(), list(table | table.copy()), table.state_dict(), len(mixed)]


@program
def reparametrizations(torch, nn):
    utils, seen = nn.utils, []
    for norm, remove in [
        (utils.weight_norm, utils.remove_weight_norm),
        (utils.spectral_norm, utils.remove_spectral_norm),
        (utils.parametrizations.weight_norm, utils.parametrize.remove_parametrizations),
        (utils.parametrizations.spectral_norm, utils.parametrize.remove_parametrizations),
    ]:
        for layer in (norm(nn.Conv1d(2, 3, 2)), norm(nn.ConvTranspose1d(2, 3, 2))):
            x = torch.rand(2, 3)
            compat.backward(layer(x).sum() + layer(2 * x).sum())
            seen += plain([layer.state_dict(), [x.grad for x in layer.parameters()], repr(layer)])
            seen += plain([remove(layer, "weight").state_dict(), repr(layer)])
    layer = utils.parametrizations.weight_norm(nn.Linear(2, 2))
    layer.load_state_dict(utils.weight_norm(nn.Linear(2, 2)).state_dict())
    return seen, layer.weight


@program
def orthogonal_weights(torch, nn):
    seen = []
    for sizes, how in [((3, 3), None), ((2, 4), None), ((4, 2), "cayley")]:
        layer = nn.utils.parametrizations.orthogonal(nn.Linear(*sizes).double(), "weight", how)
        optimizer = torch.optim.SGD(layer.parameters(), lr=0.1)
        compat.backward(layer(torch.rand(sizes[0], dtype=torch.float64)).sum())
        optimizer.step()
        seen += [layer.weight, layer.state_dict()]
    return seen


@program
def parametrizing(torch, nn):
    class Doubled(nn.Module):
        calls = 0

        def forward(self, x):
            self.calls += 1
            return x * 2

        def right_inverse(self, x):
            return x / 2

    parametrize, layer, step = nn.utils.parametrize, nn.Linear(2, 1), Doubled()
    weight = layer.weight
    for name, module in (("weight", step), ("weight", Doubled()), ("bias", nn.Tanh())):
        parametrize.register_parametrization(layer, name, module)
    layer.weight = torch.ones(1, 2)
    with parametrize.cached():
        seen = plain([layer.weight, layer.weight, layer.state_dict(), copy.deepcopy(layer).bias])
    refused = outcome(lambda: setattr(layer, "bias", torch.ones(1)))
    parametrize.remove_parametrizations(layer, "weight", leave_parametrized=False)
    return seen, refused, layer.weight is weight, layer.state_dict(), repr(layer), step.calls > 0


@program
def whole_model_helpers(torch, nn):
    utils, model = nn.utils, nn.Sequential(nn.Conv1d(2, 2, 1, bias=False), nn.BatchNorm1d(2))
    utils.vector_to_parameters(torch.rand(8), model.parameters())
    x = torch.rand(3, 2, 2)
    compat.backward((model(x) * x).sum())
    utils.clip_grad_value_(model.parameters(), 0.5)
    norm = utils.get_total_norm([x.grad for x in model.parameters()], 1.0)
    utils.clip_grads_with_norm_(model.parameters(), 0.1, norm)
    skipped = utils.skip_init(nn.Linear, 3, 2)
    fused = utils.fuse_conv_bn_eval(*model.eval())
    gradients = utils.parameters_to_vector([x.grad for x in model.parameters()])
    return norm, gradients, fused(x), list(skipped.weight.shape), torch.rand(1)


@program
def packed_sequences(torch, nn):
    rnn, seen = nn.utils.rnn, []
    rows = [torch.rand(n, 2, requires_grad=True) for n in (2, 4, 1, 4)]
    packed = rnn.pack_sequence(rows, enforce_sorted=False)
    for layer, start in [
        (nn.LSTM(2, 3, 2, bidirectional=True), (torch.rand(4, 4, 3), torch.rand(4, 4, 3))),
        (nn.GRU(2, 3), None),
    ]:
        output, state = layer(rnn.pack_sequence(rows, enforce_sorted=False), start)
        padded, lengths = rnn.pad_packed_sequence(output, True, -1.0, total_length=5)
        compat.backward(padded.sum() + state[0].sum())
        seen += plain([padded, lengths, state, [x.grad for x in [*rows, *layer.parameters()]]])
    refused = outcome(lambda: rnn.pack_sequence(rows))
    left = rnn.pad_sequence([torch.arange(2), torch.arange(0)], padding_side="left")
    return seen, tuple(packed), rnn.unpack_sequence(packed), refused, left


@program
def recurrent_layers_that_are_partly_frozen(torch, nn):
    seen = []
    for kind in (nn.LSTM, nn.GRU, nn.RNN):
        for pick in (lambda y, state: y, lambda y, state: state[-1]):
            layer = copy.deepcopy(kind(2, 3, 2))
            compat.set_requires_grad(layer.weight_hh_l0, False)
            compat.backward(pick(*layer.eval()(torch.rand(4, 2, 2))).sum())
            seen.append([x.grad for x in layer.parameters()])
        x = torch.rand(4, 2, 2, requires_grad=True)
        seen.append(compat.grad(layer(x)[0].sum(), x))
    seen.append(str(nn.RNN(1, 1, 1, "relu")(torch.full((1, 1), np.nan))[0].item()))
    wrong_state = outcome(lambda: nn.GRU(2, 3)(torch.rand(4, 2, 2), torch.rand(1, 5, 3)))
    seen.append(outcome(lambda: nn.GRU(2, 3).double()(torch.rand(4, 2, 2))))
    return seen, wrong_state, outcome(lambda: nn.GRU(2, 3)(torch.rand(4, 2, 7)))


@program
def an_encoder_in_inference(torch, nn):
    encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(4, 2, 8, batch_first=True), 2).eval()
    masks = [[False, False, True], [False, True, True]], [[True, False, False], [False] * 3]
    with torch.no_grad():
        return [encoder(torch.rand(2, 3, 4), src_key_padding_mask=torch.tensor(m)) for m in masks]


@program
def private_paths(torch, nn):
    def at(path):
        module, _, name = path.rpartition(".")
        return getattr(import_module(f"{nn.__name__}.{module}"), name)

    kinds = ["batchnorm._BatchNorm", "batchnorm._NormBase", "instancenorm._InstanceNorm"]
    kinds += ["conv._ConvNd", "loss._Loss", "dropout._DropoutNd", "lazy.LazyModuleMixin"]
    layers = [nn.SyncBatchNorm(1), nn.InstanceNorm1d(1), nn.LazyConv1d(1, 1), nn.BCELoss()]
    found = [[isinstance(x, at(f"modules.{kind}")) for kind in kinds] for x in layers]
    state = OrderedDict([("module.a", 1), ("b", 2)])
    at("modules.utils.consume_prefix_in_state_dict_if_present")(state, "module.")
    fans = at("init._calculate_fan_in_and_fan_out")(torch.empty(2, 3, 4))
    classes = at("utils.weight_norm.WeightNorm").__name__, at("parameter.Parameter") is nn.Parameter
    return found, state, fans, at("modules.utils._pair")(3), classes, callable(nn.utils.weight_norm)


def assert_same(found, expected):
    if isinstance(expected, (list, tuple)):
        assert len(found) == len(expected)
        for a, b in zip(found, expected, strict=True):
            assert_same(a, b)
    else:
        assert found == (
            pytest.approx(expected, abs=2e-4) if isinstance(expected, float) else expected
        )


@pytest.mark.parametrize("run", PROGRAMS)
def test_a_program_gives_what_it_gives_on_torch(run):
    torch, results = native_torch(), []
    if paddle_before(3, 3) or torch.__version__ < "2.13":
        pytest.skip("compat.torch follows torch 2.13, on Paddle 3.3")
    for space in (import_module("compat.torch"), torch):
        space.manual_seed(0)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            results.append(plain(run(space, space.nn)))
    assert_same(*results)
