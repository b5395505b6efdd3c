"""`load` on the frameworks' own files, and on files that are damaged or hostile.

`tests/files/make.py` wrote the samples with each framework's own `save`.
"""

import io
import json
import os
import pickle
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest

import compat
from tests.helpers import dtype_of, run_script, values

pytestmark = [pytest.mark.usefixtures("compat_backend"), pytest.mark.old_paddle_may_refuse]
FILES = Path(__file__).parent / "files"
TORCH = ["zip.pt", "stream.pt"]
PADDLE = ["protocol-2.pdparams", "protocol-4.pdparams"]
SAMPLES = [*TORCH, *PADDLE, "nested.pdparams", "format-1.safetensors"]
GRID = np.arange(6).reshape(2, 3)


@pytest.fixture
def load_bytes(tmp_path):
    def load(content):
        (tmp_path / "file").write_bytes(content)
        return compat.load(tmp_path / "file")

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
    assert not os.path.exists(marker)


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


@pytest.mark.filterwarnings("ignore::compat.CompatWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("name", [*SAMPLES, "the pickle inside zip.pt"])
def test_fuzzed_files_load_or_raise_checkpoint_error(name, load_bytes):
    rng, refused = random.Random(name), 0
    original, parts = (
        ((FILES / name).read_bytes(), None) if name in SAMPLES else parts_of_the_sample()
    )
    rounds = int(os.environ.get("COMPAT_TEST_EXAMPLES", 12)) * 20
    for _ in range(rounds):
        content = bytearray(original)
        for _ in range(rng.choice([1, 1, 2, 8])):
            at, source = rng.randrange(len(content)), rng.randrange(len(content))
            piece = rng.choice([rng.randbytes(1), b"\xff" * 4, b"9", content[source : source + 9]])
            content[at : at + rng.choice([len(piece)] * 4 + [0, 5])] = piece
        try:
            load_bytes(content if parts is None else archive(content, **parts))
        except compat.CheckpointError:
            refused += 1
    assert refused > rounds / 10
