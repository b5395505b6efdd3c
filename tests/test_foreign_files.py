"""`load` on the frameworks' own files, and on files that are damaged or hostile.

`tests/files/make.py` wrote the samples with each framework's own `save`.
"""

import collections
import datetime
import enum
import io
import json
import os
import pickle
import random
import types
import zipfile
from pathlib import Path, PurePosixPath
from unittest import mock

import numpy as np
import pytest
import safetensors.numpy

import compat
from tests.helpers import dtype_of, native_torch, run_script, values

pytestmark = [pytest.mark.usefixtures("compat_backend"), pytest.mark.old_paddle_may_refuse]
FILES = Path(__file__).parent / "files"
TORCH = ["zip.pt", "stream.pt"]
PADDLE = ["protocol-2.pdparams", "protocol-4.pdparams"]
SAMPLES = [*TORCH, *PADDLE, "nested.pdparams", "format-1.safetensors"]
GRID = np.arange(6).reshape(2, 3)


@pytest.fixture(params=["path", "file object"])
def load_bytes(request, tmp_path):
    def load(content, **options):
        if request.param == "file object":
            return compat.load(io.BytesIO(content), **options)
        (tmp_path / "file").write_bytes(content)
        return compat.load(tmp_path / "file", **options)

    return load


@pytest.mark.parametrize("name", TORCH + PADDLE)
def test_tensors_are_read_by_content(name, load_bytes):
    tree = load_bytes((FILES / name).read_bytes())
    for dtype in ("bool", "uint8", "int64", "float16", "bfloat16", "float64", "complex64"):
        assert dtype_of(tree[dtype]) == dtype
        assert values(tree[dtype]) == (GRID > 0 if dtype == "bool" else GRID).tolist()
    assert (values(tree["0-d"]), tuple(tree["empty"].shape)) == (2.5, (0, 3))
    assert values(tree["transposed"]) == GRID.T.tolist()
    assert not any("@@" in key for key in tree)


@pytest.mark.parametrize("name", TORCH)
def test_torchs_views_ties_and_plain_values(name):
    tree = compat.load(FILES / name)
    assert (values(tree["column"]), values(tree["expanded"])) == ([1, 4], [[0, 1, 2]] * 2)
    assert (values(tree["conj"]), values(tree["parameter"])) == ([1 - 2j], [1, 1])
    assert tree["tied"] is tree["float64"]
    plain = tree["plain"]
    assert (plain["args"].lr, plain["array"].tolist(), plain[3]) == (
        0.1,
        GRID.tolist(),
        (b"\xff", {1}),
    )
    assert (plain["dtype"], plain["size"], plain["best"]) == (compat.float16, (2, 3), 0.5)


def test_paddles_nested_tensors():
    tree = compat.load(FILES / "nested.pdparams")
    assert (values(tree[0]["x"]), tree[1]) == (GRID.tolist(), ("epoch", 3))


def test_the_installed_framework_saves_and_we_load(compat_backend, tmp_path):
    native, path = compat_backend.native, str(tmp_path / "file")
    layer = native.nn.Linear(2, 3)
    native.save(layer.state_dict(), path)
    expected = {key: values(x) for key, x in layer.state_dict().items()}
    assert {key: values(x) for key, x in compat.load(path).items()} == expected


def test_reading_imports_no_second_framework(compat_backend):
    compat.load(FILES / TORCH[0])  # here, an old Paddle may refuse
    run_script(f"""
        import sys, compat
        compat.set_backend({compat_backend.name!r})
        for name in {SAMPLES[:-1]!r}:
            compat.load({str(FILES)!r} + "/" + name)
        assert len({{"torch", "paddle"}} & set(sys.modules)) == 1
    """)


def archive(pickled, compression=zipfile.ZIP_STORED, **others):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as file:
        for name, content in {"data.pkl": pickled, **others}.items():
            file.writestr(f"archive/{name}", content)
    return buffer.getvalue()


def parts_of_the_sample():
    with zipfile.ZipFile(FILES / "zip.pt") as file:
        parts = {name.partition("/")[2]: file.read(name) for name in file.namelist()}
    return parts.pop("data.pkl"), parts


def test_an_archive_that_was_compressed_again(load_bytes):
    pickled, parts = parts_of_the_sample()
    assert values(load_bytes(archive(pickled, zipfile.ZIP_DEFLATED, **parts))["column"]) == [1, 4]


@pytest.mark.parametrize("wrap", [bytes, archive])
@pytest.mark.parametrize("protocol", [2, 4])
def test_code_in_a_file_is_not_run(wrap, protocol, load_bytes, tmp_path):
    marker = str(tmp_path / "ran")
    for call in [(os.mkdir, (marker,)), (eval, (f"open({marker!r}, 'w')", {"data": 1}))]:
        payload = type("Payload", (), {"__reduce__": lambda self, call=call: call})()
        for tree in ({"x": payload}, np.array([payload])):
            with pytest.raises(compat.CheckpointError, match="never runs code"):
                load_bytes(wrap(pickle.dumps(tree, protocol)))
            with pytest.warns(compat.CompatWarning, match="placeholders"), fresh_warnings():
                load_bytes(wrap(pickle.dumps(tree, protocol)), skip_unknown=True)
    assert not os.path.exists(marker)


def fresh_warnings():
    return mock.patch("compat._errors._warned", set())


HARMLESS = [
    datetime.datetime(2020, 1, 2, 3, tzinfo=datetime.timezone.utc),
    {datetime.date(2020, 1, 2): datetime.time(3), frozenset([1]): datetime.timedelta(1, 2)},
    [collections.deque([1, 2], 3), collections.Counter("aab"), range(1, 9, 2), slice(None, 3)],
    [bytearray(b"\xff"), bytearray(), types.SimpleNamespace(a=1), PurePosixPath("a/b")],
    [np.dtype("f4"), np.array(["cat", "é"]), np.str_("a"), np.array([1, "a", None], object)],
]


@pytest.mark.parametrize("wrap", [bytes, archive])
@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_harmless_values_are_read(wrap, protocol, load_bytes):
    assert repr(load_bytes(wrap(pickle.dumps(HARMLESS, protocol)))) == repr(HARMLESS)


class Stage(enum.Enum):
    TRAIN = 1


class Settings(dict):
    pass


UNKNOWN = {"w": np.ones(2), Stage.TRAIN: Settings(a=1), "rest": [Settings, "abc".upper]}


@pytest.mark.parametrize("protocol", [2, 4])
def test_unknown_values_can_be_skipped(protocol, load_bytes):
    with pytest.raises(compat.CheckpointError, match="skip_unknown"):
        load_bytes(pickle.dumps(UNKNOWN, protocol))
    with pytest.warns(compat.CompatWarning, match="Settings.*Stage") as seen, fresh_warnings():
        tree = load_bytes(pickle.dumps(UNKNOWN, protocol), skip_unknown=True)
    assert (len(seen), values(tree["w"])) == (1, [1, 1])
    assert tree["rest"][0].name.endswith("test_foreign_files.Settings")


def test_what_torchs_safe_loader_reads(load_bytes, request):
    torch = native_torch()
    key, buffer = torch.ones(1), io.BytesIO()
    torch.serialization.set_crc32_options(False)
    request.addfinalizer(lambda: torch.serialization.set_crc32_options(True))
    lacking = [torch.eye(2).to_sparse(), torch.ones(1).to(torch.float8_e5m2)]
    torch.save([{key: bytearray(b"a")}, *lacking], buffer)
    with pytest.warns(compat.CompatWarning, match="float8_e5m2.*sparse"), fresh_warnings():
        mapping, *_ = load_bytes(buffer.getvalue(), skip_unknown=True)
    assert [(values(key), value) for key, value in mapping.items()] == [([1], b"a")]


def test_uint16_is_bfloat16_only_where_paddle_wrote_it(load_bytes):
    bits = np.array([0x3FC0, 50256], "uint16")
    assert values(load_bytes(pickle.dumps({"x": bits}))["x"]) == [0x3FC0, 50256]
    assert values(load_bytes(safetensors.numpy.save({"x": bits}))["x"]) == [0x3FC0, 50256]
    named = type("Named", (), {"__reduce__": lambda self: (tuple, (("name", bits),))})()
    for content in (
        pickle.dumps({"x": named}),
        safetensors.numpy.save({"x": bits}, {"format": "np"}),
    ):
        assert values(load_bytes(content)["x"]) == [1.5, -832]


def write_index(folder, **shard_of):
    (folder / "index.json").write_text(json.dumps({"metadata": {}, "weight_map": shard_of}))
    return folder / "index.json"


def test_shards_of_any_format_load_by_their_index(tmp_path):
    compat.save({"b": compat.ones(2), "a": compat.zeros(1)}, tmp_path / "one")
    (tmp_path / "two").symlink_to(FILES / "zip.pt")
    index = write_index(tmp_path, a="one", column="two", b="./one")
    with open(index, "rb") as file:
        for tree in (compat.load(index), compat.load(file)):
            found = [(key, values(x)) for key, x in tree.items()]
            assert found == [("a", [0]), ("column", [1, 4]), ("b", [1, 1])]


@pytest.mark.parametrize(
    ("shard", "message"),
    [
        ("../outer", "outside its folder"),
        ("inner/..\\..\\outer", "outside its folder"),
        (str(FILES / "zip.pt"), "outside its folder"),
        ("absent", "shard .* is missing"),
        ("one", "lacks 'column'"),
        ("index.json", "index of shards"),
        (3, "damaged"),
    ],
)
def test_a_bad_index_is_refused(shard, message, tmp_path):
    compat.save({"column": compat.ones(1)}, tmp_path / "outer")
    (folder := tmp_path / "model").mkdir()
    compat.save({}, folder / "one")
    with pytest.raises(compat.CheckpointError, match=message):
        compat.load(write_index(folder, column=shard))


def header(**entries):
    text = json.dumps(entries).encode()
    return len(text).to_bytes(8, "little") + text


def doubled_key():
    return b"\x80\x02})" + b"q\x00h\x00\x86" * 80 + b"Ns."


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"epoch,loss\n1,0.5\n", "no safetensors, torch or Paddle"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"<!DOCTYPE html>", "web page"),
        (b'{"model_type": "bert"}', "no 'weight_map'"),
        (bytes(16) + b"\x04\0\0\0\x08\x05\x10\x01\0\0\x80?", "inference program"),
        (archive(b"", **{"constants.pkl": b""}), "TorchScript"),
        (b"\xff\xff\xff\x7f\0\0\0\0{}", "header claims"),
        (header(x={"dtype": "F32", "shape": [2**40], "data_offsets": [0, 2**42]}), "truncated"),
        (header(x={"dtype": "F8_E5M2", "shape": [1], "data_offsets": [0, 1]}) + b"0", "F8_E5M2"),
        (header(x={"dtype": "U8", "shape": [1] * 10, "data_offsets": [0, 1]}) + b"0", "9 axes"),
        (header(__metadata__={"compat.version": "1", "compat.tree": "[" * 10**5}), "damaged"),
        (b"\x80\x04\x8e" + (2**60).to_bytes(8, "little"), "truncated"),
        (b"\x80\x02)" + b"\x85" * 10**5 + b".", "nested"),
        (b"\x80\x02]q\x00h\x00a.", "contains itself"),
        (doubled_key(), "as a key"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(content, message, load_bytes):
    with pytest.raises(compat.CheckpointError, match=message):
        load_bytes(content)


def test_a_file_that_needs_too_much_memory_is_refused(monkeypatch):
    with pytest.raises(compat.CheckpointError, match="times its size"):
        compat.load(FILES / "bomb.pt")
    monkeypatch.setattr("compat._devices.host.free_and_total", lambda: (100, 100))
    for name in SAMPLES:
        with pytest.raises(compat.CheckpointError, match="GiB of memory"):
            compat.load(FILES / name)


@pytest.mark.parametrize("name", SAMPLES)
def test_every_truncation_is_noticed(name, load_bytes):
    content = (FILES / name).read_bytes()
    for length in [*range(0, len(content), 37), len(content) - 1]:
        with pytest.raises(compat.CheckpointError):
            load_bytes(content[:length])


def mutations(original, seed):
    rng = random.Random(seed)
    for _ in range(int(os.environ.get("COMPAT_TEST_EXAMPLES", 12)) * 10):
        content = bytearray(original)
        for _ in range(rng.choice([1, 1, 2, 8])):
            at, source = rng.randrange(len(content)), rng.randrange(len(content))
            piece = rng.choice([rng.randbytes(1), b"\xff" * 4, b"9", content[source : source + 9]])
            content[at : at + rng.choice([len(piece)] * 4 + [0, 5])] = piece
        yield bytes(content)


def assert_loaded_or_refused(load, contents):
    refused = []
    for content in contents:
        try:
            load(content)
            refused.append(False)
        except compat.CheckpointError:
            refused.append(True)
    assert sum(refused) > len(refused) / 10


ignoring_warnings = pytest.mark.filterwarnings("ignore::Warning")


@ignoring_warnings
@pytest.mark.parametrize("name", SAMPLES)
def test_fuzzed_files_load_or_raise_checkpoint_error(name, load_bytes, request):
    assert_loaded_or_refused(load_bytes, mutations((FILES / name).read_bytes(), request.node.name))


@ignoring_warnings
@pytest.mark.parametrize("skip_unknown", [False, True])
def test_fuzzed_pickles_load_or_raise_checkpoint_error(skip_unknown):
    def load(content):
        compat.load(io.BytesIO(content), skip_unknown=skip_unknown)

    pickled, parts = parts_of_the_sample()
    assert_loaded_or_refused(load, (archive(p, **parts) for p in mutations(pickled, skip_unknown)))
    for protocol in (2, 5):
        pickled = pickle.dumps([HARMLESS, UNKNOWN], protocol)
        assert_loaded_or_refused(load, mutations(pickled, skip_unknown))


def test_a_fuzzed_index_loads_or_raises_checkpoint_error(tmp_path):
    def load(content):
        index.write_bytes(content)
        compat.load(index)

    compat.save({"a": compat.ones(1), "b": compat.ones(1)}, tmp_path / "shard")
    index = write_index(tmp_path, a="shard", b="shard")
    assert_loaded_or_refused(load, mutations(index.read_bytes(), 0))
