"""`save` and `load` in compat's own format."""

import argparse
import collections
import dataclasses
import io
import json
import os
import pickle
import pkgutil
import resource
import signal
import threading
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import compat
from compat._checkpoints import atomic
from compat._dtypes import CATEGORY
from tests.helpers import dtype_of, needs_both, other, paddle_before, values

pytestmark = [pytest.mark.usefixtures("compat_backend"), pytest.mark.old_paddle_may_refuse]
FILES = Path(__file__).parent / "files"
Pair = collections.namedtuple("Pair", "left right")


@dataclasses.dataclass(frozen=True)
class Config:
    width: int
    rates: tuple


PLAIN = {
    1: (2, [3.5, None, True]),
    ("a", 2): {"text": 'é\n"\ud800', "big": -(2**200), "inf": float("-inf"), "z": 1 - 2j},
    "kinds": [b"\x00\xff", {1, 2}, Path("a/b"), compat.Device("cuda:1"), argparse.Namespace(a=1)],
    "classes": [Pair(1, ()), Config(3, (0.1,)), collections.OrderedDict(b=1, a=2)],
    "tensor": {"tensor": "not one"},
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a checkpoint"


def through(path, tree):
    compat.save(tree, path)
    return compat.load(path)


def every_tensor():
    grid = np.arange(6).reshape(2, 3)
    tree = {name: compat.asarray(grid, dtype=name) for name in CATEGORY}
    tree |= {"0-d": compat.asarray(2.5), "empty": compat.zeros((0, 3), dtype="int16")}
    z = compat.asarray([1 + 2j], dtype="complex128")
    return tree | {"strided": tree["float32"].T, "column": tree["int64"][:, 1], "conj": z.conj()}


def described(tree):
    return {key: (dtype_of(x), tuple(x.shape), values(x)) for key, x in tree.items()}


def test_every_kind_of_tensor_survives(path):
    assert described(through(path, every_tensor())) == described(every_tensor())


@needs_both
def test_the_other_framework_loads_it(path):
    compat.save(every_tensor(), path)
    expected = described(every_tensor())
    with compat.use_backend(other()) as backend:
        loaded = compat.load(path)
        assert {compat.backend_of(x) for x in loaded.values()} == {backend}
        assert described(loaded) == expected


def test_plain_values_keep_their_types(path):
    assert repr(through(path, PLAIN)) == repr(PLAIN)
    nan, dtype, array, scalar = through(
        path, [float("nan"), compat.float16, np.arange(4, dtype=">u2")[::-2], np.float32(0.1)]
    )
    assert (np.isnan(nan), dtype, repr(scalar)) == (True, compat.float16, repr(np.float32(0.1)))
    assert (array.dtype, array.tolist()) == (np.uint16, [3, 1])


def test_a_file_of_format_1_still_loads():
    tree = compat.load(FILES / "format-1.safetensors")
    assert described(tree.pop("tensors")) == described(every_tensor())
    first, second = tree.pop("tied")
    assert first is second
    assert tree.pop("classes")[0] == (1, ())
    assert tree == {key: value for key, value in PLAIN.items() if key != "classes"}


def test_the_first_releases_pickles_find_its_functions_and_result_types():
    functions, results = pickle.loads((FILES / "names.pickle").read_bytes())
    assert len(functions) > 300
    assert [name for name, f in functions.items() if f != pkgutil.resolve_name(name)] == []
    for fields, result in results:
        assert result._asdict() == {name: number for number, name in enumerate(fields)}


def test_a_run_that_the_first_release_pickled_goes_on_as_it_did(compat_backend):
    if paddle_before(3, 3):
        pytest.skip("this Paddle cannot pickle tensors")
    run, expected = pickle.loads((FILES / f"run-{compat_backend.name}.pickle").read_bytes())
    model, optimizer, schedule, generator = pickle.loads(run)
    for _ in range(3):
        optimizer.zero_grad()
        compat.backward(compat.sum(model[0].act(model(compat.randn((4, 3), generator=generator)))))
        optimizer.step()
        schedule.step()
    for x, weights in zip(model.parameters(), expected, strict=True):
        np.testing.assert_allclose(values(x), weights, atol=1e-3)


def test_a_class_that_cannot_be_found_loses_no_values(path):
    Local, LocalPair = dataclasses.make_dataclass("Local", ["a"]), collections.namedtuple("P", "b")
    with pytest.warns(compat.CompatWarning, match="loads as a dict"):
        fields, pair = through(path, [Local(1), LocalPair(2)])
    assert (fields, pair.b) == ({"a": 1}, 2)


def test_ties_survive_and_a_nested_tree_stores_them_once(path):
    x = compat.ones((100, 100), requires_grad=True)
    flat = through(path, {"a": x, "b": compat.detach(x), "part": x[0]})
    assert flat["a"] is flat["b"]
    assert not compat.requires_grad(flat["a"])
    assert set(safetensors.numpy.load_file(path)) == {"a", "b", "part"}
    nested = through(path, [x, {"b": compat.detach(x)}])
    assert nested[0] is nested[1]["b"]
    assert path.stat().st_size < 41_000


def test_keys_that_collide_stay_apart(path):
    one, two, three, four = map(compat.asarray, range(4))
    tree = through(path, {"a.b": one, "a": {"b": two}, "__metadata__": three, "": four})
    assert [int(x) for x in (tree["a.b"], tree["a"]["b"], tree["__metadata__"], tree[""])] == [
        0,
        1,
        2,
        3,
    ]


def test_the_library_reads_ours_and_we_read_its(path):
    compat.save({"w": compat.asarray([[1.0, 2.0]]), "n": compat.asarray(3)}, path)
    arrays = safetensors.numpy.load_file(path)
    assert {key: x.tolist() for key, x in arrays.items()} == {"w": [[1, 2]], "n": 3}
    safetensors.numpy.save_file({**arrays, "u": np.array([65535], "uint16")}, path)
    assert described(compat.load(path)) == {
        "n": ("int64", (), 3),
        "w": ("float32", (1, 2), [[1, 2]]),
        "u": ("int32", (1,), [65535]),
    }


def test_it_loads_to_a_device_and_saves_from_one(path, compat_device):
    compat.save([compat.asarray([1.0, 2.0], device=compat_device)], path)
    (x,) = compat.load(path, device=compat_device)
    assert (compat.device_of(x), values(x)) == (compat_device, [1, 2])
    with pytest.raises(compat.DeviceError):
        compat.load(path, device="cuda:99")


def test_a_device_that_refuses_a_dtype_is_no_damage_to_the_file(path, accelerator, monkeypatch):
    def refuse(*args):
        raise TypeError("Cannot convert a MPS Tensor to float64 dtype")

    compat.save([compat.ones(1, dtype="float64")], path)
    monkeypatch.setattr(compat.get_backend()._adapter.devices, "move", refuse)
    with pytest.raises(compat.DeviceError, match="float64"):
        compat.load(path, device=accelerator)


def test_random_states_survive(path):
    if paddle_before(3, 0):
        pytest.xfail("its generators' states are opaque before Paddle 3.0")
    generator = compat.Generator(1)
    compat.manual_seed(0)
    state, position = through(path, [compat.get_rng_state(), generator.get_state()])
    first = values(compat.rand(3)), values(compat.rand(3, generator=generator))
    compat.set_rng_state(state)
    generator.set_state(position)
    assert (values(compat.rand(3)), values(compat.rand(3, generator=generator))) == first


def nest(depth, width=1):
    tree = 0
    for _ in range(depth):
        tree = [tree] * width
    return tree


def test_what_cannot_be_saved_is_named_and_the_old_file_stays(path, monkeypatch):
    monkeypatch.setattr("compat._checkpoints.encoding.MAX_VALUES", 1000)
    assert through(path, nest(100)) == nest(100)
    cycle = []
    cycle.append(cycle)
    for tree, message in [
        ({"m": [compat.nn.ReLU()]}, r"tree\['m'\]\[0\] is a ReLU.*state_dict"),
        ({compat.ones(1): 1}, "as a key"),
        (np.array(["a"]), "plain numbers"),
        (cycle, "contains itself"),
        (nest(101), "100 levels"),
        (nest(60, 2), "values at most"),
    ]:
        with pytest.raises(compat.CheckpointError, match=message):
            compat.save(tree, path)
    assert compat.load(path) == nest(100)
    assert os.listdir(path.parent) == [path.name]


def test_bad_paths(path):
    with pytest.raises(FileNotFoundError, match="no such file"):
        compat.load(path)
    with pytest.raises(compat.CheckpointError, match="folder does not exist"):
        compat.save(1, path / "inner")
    for call in (compat.load, lambda folder: compat.save(1, folder)):
        with pytest.raises(compat.CheckpointError, match="is a folder"):
            call(path.parent)
    with pytest.raises(TypeError, match="path of a file"):
        compat.save(path, {"swapped": "arguments"})


def test_a_link_and_a_mode_are_kept(path):
    compat.save(1, path)
    path.chmod(0o640)
    link = path.with_name("latest")
    link.symlink_to(path)
    compat.save(2, link)
    assert (link.is_symlink(), compat.load(path), path.stat().st_mode & 0o777) == (True, 2, 0o640)


def test_a_full_disk_leaves_the_old_file(path):
    compat.save("old", path)

    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))
        with pytest.raises(
            compat.CheckpointError, match=r"too large\. An older file there is unch"
        ):
            compat.save(bytes(2**21), path)

    assert in_a_child(fill_the_disk) == 0
    assert (compat.load(path), os.listdir(path.parent)) == ("old", [path.name])


def in_a_child(work):
    if not (child := os.fork()):
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


@pytest.mark.parametrize("unnamed_files", [True, False])
@pytest.mark.parametrize("moment", ["fsync", "replace"])
def test_a_killed_save_leaves_the_old_file_and_no_litter(path, monkeypatch, unnamed_files, moment):
    if not unnamed_files:
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    compat.save("old", path)

    def be_killed():
        setattr(os, moment, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
        compat.save("new", path)

    assert in_a_child(be_killed) == -signal.SIGKILL
    assert compat.load(path) == "old"
    compat.save("next", path.with_name("other"))
    assert sorted(os.listdir(path.parent)) == [path.name, "other"]


def test_a_save_leaves_another_that_is_under_way_alone(path, monkeypatch):
    monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    with atomic.replacing(str(path)) as file:
        compat.save("quick", path)
        compat.save("slow", file)
    assert compat.load(path) == "slow"


@pytest.mark.skipif(os.geteuid(), reason="only root can give a file away")
def test_the_owner_is_kept(path):
    compat.save(1, path)
    os.chown(path, 1234, 4321)
    compat.save(2, path)
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 4321)


def test_a_file_that_may_not_be_read_is_not_called_damaged(path):
    compat.save(1, path)
    compat.load(path)
    path.chmod(0)

    def load_as_a_user():
        if not os.geteuid():
            os.seteuid(65534)
        with pytest.raises(PermissionError, match="permission to read it is denied"):
            compat.load(path)

    assert in_a_child(load_as_a_user) == 0


class Trickle(io.RawIOBase):
    """Like a pipe: it cannot seek, and moves a few bytes at a time."""

    def __init__(self):
        self.held = bytearray()

    def write(self, data):
        self.held += bytes(data)[:7]
        return min(len(data), 7)

    def readinto(self, buffer):
        part = self.held[: min(len(buffer), 7)]
        buffer[: len(part)] = part
        del self.held[: len(part)]
        return len(part)


def test_file_objects(path):
    expected = described(every_tensor())
    with open(path, "w+b") as file:
        for stream in (file, io.BytesIO()):
            stream.write(b"a header of the user's")
            start = stream.tell()
            compat.save(every_tensor(), file=stream)
            stream.seek(start)
            assert described(compat.load(file=stream)) == expected
            assert not stream.closed
        with pytest.raises(compat.CheckpointError, match="empty"):
            compat.load(io.BytesIO())
    compat.save(every_tensor(), pipe := Trickle())
    assert described(compat.load(pipe)) == expected
    with pytest.raises(TypeError, match="'wb'"):
        compat.save(1, io.StringIO())
    with open(path, "ab") as file, pytest.raises(compat.CheckpointError, match="not open for read"):
        compat.load(file)


def test_a_reader_sees_whole_files_while_another_thread_saves(path):
    trees = [compat.full(size, size) for size in (10, 5000)]
    compat.save(trees[0], path)
    writer = threading.Thread(target=lambda: [compat.save(trees[i % 2], path) for i in range(40)])
    writer.start()
    while writer.is_alive():
        found = values(compat.load(path))
        assert found == [len(found)] * len(found)


def test_a_newer_format_and_edited_tensors_are_refused(path):
    tensors = {"a": np.ones(1), "added": np.ones(1)}
    for version, message in [("2", "Upgrade compat"), ("1", "not those that its metadata lists")]:
        metadata = {"compat.version": version, "compat.tree": json.dumps({"tensor": "a"})}
        safetensors.numpy.save_file(tensors, path, metadata)
        with pytest.raises(compat.CheckpointError, match=message):
            compat.load(path)
