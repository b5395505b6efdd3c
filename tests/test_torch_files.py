"""`compat.torch.save` and `load`, with real torch as the other reader and writer."""

import collections
import contextlib
import dataclasses
import enum
import importlib
import io
import os
import pickle
import types
import zipfile

import numpy as np
import pytest

import compat
import compat.torch as torch
from compat import nn
from compat._dtypes import CATEGORY
from tests.helpers import dtype_of, native_torch, paddle_before, values
from tests.test_foreign_files import archive, assert_loaded_or_refused, mutations

pytestmark = pytest.mark.usefixtures("compat_backend")


@dataclasses.dataclass
class Config:
    width: int


class Stage(enum.Enum):
    TRAIN = 1


def saved(api, obj, **options):
    api.save(obj, buffer := io.BytesIO(), **options)
    return io.BytesIO(buffer.getvalue())


def checkpoint(api):
    """Return what scripts save, made with `compat.torch` or with real torch."""
    make = compat.asarray if api is torch else api.tensor
    grid = np.arange(6.0).reshape(2, 3)
    tree = {name: make(grid, dtype=getattr(api, name)) for name in CATEGORY}
    parameter = (nn if api is torch else api.nn).Parameter(make(grid))
    parameter.role = "gain"
    return tree | {
        "strided": tree["float32"].T,
        "empty": make(np.zeros((0, 2))),
        "recorded": make(2.5, requires_grad=True),
        "parameter": parameter,
        "tied": tree["float64"].detach(),
        "small": (api.Size([2, 3]), api.device("cuda", 1), api.float16, collections.Counter([4])),
    }


@pytest.mark.parametrize("direction", ["ours", "to torch", "from torch", "from old torch"])
@pytest.mark.parametrize("weights_only", [None, False])
def test_a_checkpoint_keeps_its_values_and_types(direction, weights_only):
    writer = native_torch() if direction.startswith("from") else torch
    reader = native_torch() if direction == "to torch" else torch
    file = saved(writer, checkpoint(writer), _use_new_zipfile_serialization="old" not in direction)
    found, expected = reader.load(file, weights_only=weights_only), checkpoint(reader)
    small = found.pop("small")
    assert [(x, type(x)) for x in small] == [(x, type(x)) for x in expected.pop("small")]
    assert found.keys() == expected.keys()
    for x, y in zip(found.values(), expected.values(), strict=True):
        assert (values(x), dtype_of(x), x.shape, type(x)) == (
            values(y),
            dtype_of(y),
            y.shape,
            type(y),
        )
        assert compat.requires_grad(x) == compat.requires_grad(y)
    assert found["parameter"].role == "gain"
    assert compat.data_ptr(found["tied"]) == compat.data_ptr(found["float64"])


def test_torch_maps_our_file_and_compat_loads_it(tmp_path):
    torch.save({"a": compat.ones(3, dtype="uint8"), "b": compat.ones(5)}, path := tmp_path / "file")
    mapped = native_torch().load(path, mmap=True)["b"]
    assert (mapped.tolist(), mapped.data_ptr() % 64) == ([1] * 5, 0)
    assert values(compat.load(path)["b"]) == [1] * 5
    compat.save([compat.ones(1)], path)
    assert values(torch.load(path, "cpu", weights_only=False)[0]) == [1]


@pytest.mark.parametrize("writer", ["ours", "torch"])
def test_a_whole_module_needs_weights_only_false(writer):
    api, layers = (torch, nn) if writer == "ours" else (native_torch(), native_torch().nn)
    model = layers.Sequential(layers.Linear(2, 2), layers.ReLU(), layers.BatchNorm1d(2)).eval()
    model[1].spare = layers.TransformerEncoderLayer(2, 1, 2).requires_grad_(False)
    file = saved(api, {"model": model, "config": Config(2)})
    with pytest.raises(pickle.UnpicklingError, match="weights_only=False"):
        torch.load(file)
    file.seek(0)
    found = torch.load(file, weights_only=False)
    x = np.ones((1, 2), "float32")
    expected = values(model(compat.asarray(x) if api is torch else api.tensor(x)))
    np.testing.assert_allclose(values(found["model"](compat.asarray(x))), expected, atol=1e-6)
    assert (found["config"], len(list(found["model"].parameters()))) == (Config(2), 16)


class Eager:
    def __setstate__(self, state):
        os.mkdir(state["marker"])


@pytest.mark.parametrize("kind", ["call", "ours", "class", "state", "rebuild", "getattr", "value"])
def test_no_option_lets_a_file_run_code(kind, tmp_path):
    marker = str(tmp_path / "ran")
    eager = Eager()
    eager.marker = marker
    calls = {
        "call": (os.mkdir, (marker,)),
        "ours": (compat.save, ([], marker)),
        "class": (io.FileIO, (marker, "w")),
        "rebuild": (
            native_torch()._tensor._rebuild_from_type_v2,
            (compat.save, 0, ([], marker), {}),
        ),
        "getattr": (getattr, (Config, "__init__")),
    }
    payload = type("Payload", (), {"__reduce__": lambda self: calls[kind]})()
    file = saved(torch, {"state": eager, "value": Config(os.mkdir)}.get(kind, payload))
    with pytest.raises(pickle.UnpicklingError, match="never runs code"):
        torch.load(file, weights_only=False)
    assert not os.path.exists(marker)


class Options(dict):
    def __setitem__(self, key, value):
        raise AssertionError("a method of the program ran")


class Tree:
    @dataclasses.dataclass(frozen=True)
    class Leaf:
        size: int

    __slots__ = ("children", "parent")


def objects(api):
    """Return a whole training run, and a program's own values."""
    if paddle_before(3, 3):
        pytest.skip("an older Paddle's tensors take no attributes")
    layer = api.nn.TransformerEncoderLayer(2, 1, 2, activation="gelu")
    layer.spare = api.relu, api.nn.functional.silu, api.nn.Tanh
    optimizer = api.optim.Adam(layer.parameters())
    tree = Tree()
    tree.parent = tree
    tree.children = collections.defaultdict(list, {Tree.Leaf(1): [Stage.TRAIN, Options(a=b"")]})
    (tagged := api.ones(2)).tag = np.float32
    schedule = api.optim.lr_scheduler.StepLR(optimizer, 1, 0.5)
    return layer, optimizer, schedule, tree, tagged, api.max(tagged, 0), api.Generator()


@pytest.mark.filterwarnings("ignore:Detected call of")
@pytest.mark.parametrize("protocol", [2, 4])
@pytest.mark.parametrize("writer", ["ours", "torch"])
def test_whole_objects_keep_their_ties_and_cycles(writer, protocol):
    api = torch if writer == "ours" else native_torch()
    file = saved(api, original := objects(api), pickle_protocol=protocol)
    layer, optimizer, schedule, tree, tagged, best, generator = torch.load(file, weights_only=False)
    assert layer.spare == (torch.relu, torch.nn.functional.silu, nn.Tanh)
    assert tuple(layer(torch.ones(3, 1, 2)).shape) == (3, 1, 2)
    assert [*map(id, optimizer.param_groups[0]["params"])] == [*map(id, layer.parameters())]
    schedule.step()
    assert optimizer.param_groups[0]["lr"] == 0.0005
    assert (tree.parent, tree.children, tree.children[0]) == (
        tree,
        original[3].children | {0: []},
        [],
    )
    assert type(tree.children[Tree.Leaf(1)][1]) is Options
    assert (tagged.tag, values(best.values)) == (np.float32, 1)
    expected = api.rand(3, generator=original[-1])
    assert values(torch.rand(3, generator=generator)) == values(expected)


@pytest.mark.parametrize("module", ["", ".nn.functional", ".special", ".linalg", ".fft"])
def test_every_function_can_be_pickled(module):
    namespace = vars(importlib.import_module(f"compat.torch{module}"))
    for name, function in namespace.items():
        if isinstance(function, types.FunctionType) and name[0] != "_":
            assert pickle.loads(pickle.dumps(function)) is function


class Launcher:
    """A class of the program's, which acts when it is made or looped over."""

    def __init__(self, marker):
        os.mkdir(marker)

    def __iter__(self):
        return iter([os.mkdir(self.marker)])


def reducing_to(*recipe):
    return type("Payload", (), {"__reduce__": lambda self: recipe})()


@pytest.mark.parametrize("kind", ["extend", "set", "deque", "loop in a state", "base", "bomb"])
def test_a_file_cannot_have_its_values_called(kind, tmp_path):
    marker = str(tmp_path / "ran")
    (loop := object.__new__(Launcher)).marker = marker
    trap = types.SimpleNamespace(append=Launcher, __setstate__=Launcher)
    payload = {
        "set": reducing_to(set, (loop,)),
        "deque": reducing_to(collections.deque, (loop,)),
        "loop in a state": reducing_to(
            nn.Conv1d._blank, (compat.get_backend().name,), {"kernel_size": (1,), "padding": loop}
        ),
        "base": reducing_to(
            compat.optim.SGD._blank, (), {"param_groups": [], "_compat_base": trap}
        ),
        "bomb": reducing_to(set, (range(2**60),)),
    }.get(kind)
    content = saved(torch, payload).getvalue()
    if kind == "extend":  # Python's unpickler would call the namespace's own `append`
        pickled = pickle.dumps(trap, 2)[:-1] + pickle.dumps(marker, 2)[2:-1] + pickle.APPEND
        content = archive(pickled + pickle.STOP)
    with pytest.raises(compat.CheckpointError):
        torch.load(io.BytesIO(content), weights_only=False)
    assert not os.path.exists(marker)


@pytest.mark.filterwarnings("ignore::Warning")
@pytest.mark.parametrize("protocol", [2, 4])
def test_fuzzed_objects_load_or_raise_checkpoint_error(protocol):
    def load(content):
        with contextlib.suppress(compat.DeviceError):  # a damaged name of a device
            torch.load(io.BytesIO(content), weights_only=False)

    layer, *rest = objects(torch)
    with zipfile.ZipFile(saved(torch, [layer.norm1, *rest[2:5]], pickle_protocol=protocol)) as file:
        parts = {name.partition("/")[2]: file.read(name) for name in file.namelist()}
    pickled = parts.pop("data.pkl")
    assert_loaded_or_refused(load, (archive(p, **parts) for p in mutations(pickled, protocol)))


def test_only_the_classes_that_a_program_names_are_made(tmp_path):
    marker = str(tmp_path / "ran")
    payload = type("Payload", (), {"__reduce__": lambda self: (os.mkdir, (marker,))})()
    with torch.serialization.safe_globals([Config, Stage]):
        assert torch.load(saved(torch, [Config(3), Stage.TRAIN])) == [Config(3), Stage.TRAIN]
        with pytest.raises(pickle.UnpicklingError, match="mkdir"):
            torch.load(saved(torch, Config(payload)), weights_only=True)
    with pytest.raises(pickle.UnpicklingError, match="Config"):
        torch.load(saved(torch, Config(3)))
    assert not os.path.exists(marker)


def test_a_whole_module_loads_if_all_its_classes_are_named():
    model, x = nn.Sequential(nn.Linear(2, 3), nn.Tanh()), compat.ones((1, 2))
    with torch.serialization.safe_globals([nn.Sequential, nn.Linear]):
        with pytest.raises(pickle.UnpicklingError, match="Tanh"):
            torch.load(saved(torch, model))
        with torch.serialization.safe_globals([nn.Tanh]):
            assert values(torch.load(saved(torch, model))(x)) == values(model(x))
            for other, name in [(Config(3), "Config"), (os.mkdir, "mkdir"), (compat.save, "save")]:
                with pytest.raises(pickle.UnpicklingError, match=name):
                    torch.load(saved(torch, [model, other]))


def test_a_layers_activation_is_named_by_torchs_spelling():
    model, x = nn.TransformerEncoderLayer(2, 1, 3).eval(), compat.ones((1, 1, 2))
    with torch.serialization.safe_globals({type(module) for module in model.modules()}):
        with pytest.raises(pickle.UnpicklingError, match="relu"):
            torch.load(saved(torch, model))
        with torch.serialization.safe_globals([torch.nn.functional.relu]):
            assert values(torch.load(saved(torch, model))(x)) == values(model(x))


@pytest.mark.parametrize(
    "map_location",
    ["cpu", torch.device("cpu"), {"cuda:77": "cpu"}, lambda storage, location: storage],
)
def test_map_location_brings_tensors_from_an_absent_device(map_location, monkeypatch):
    monkeypatch.setattr("compat.torch._files.writing.device_of", lambda x: "cuda:77")
    file = saved(torch, compat.ones(2))
    assert values(torch.load(file, map_location)) == [1, 1]
    file.seek(0)
    with pytest.raises(RuntimeError, match="map_location"):
        torch.load(file)


def test_a_failed_save_leaves_the_old_file(tmp_path):
    torch.save("old", path := tmp_path / "file")
    with pytest.raises((pickle.PicklingError, AttributeError)):
        torch.save([compat.ones(1), lambda: None], path)
    assert (torch.load(path), os.listdir(tmp_path)) == ("old", ["file"])
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(RuntimeError, match="damaged"):
        torch.load(path, weights_only=False)
