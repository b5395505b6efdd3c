"""Tells a checkpoint's format by its content, and reads it."""

from __future__ import annotations

import json
import os
from pathlib import PureWindowsPath
from typing import IO, Any

from compat._checkpoints import decoding, paddle_file, safetensors_file, streams, torch_file
from compat._checkpoints.buffers import Destination, Request
from compat._checkpoints.errors import DamagedFile, MissingFile
from compat._errors import CheckpointError

_FOREIGN = {
    b"version https://git-lfs": "it is a Git LFS pointer. Run git lfs pull",
    b"\x1f\x8b": "it is compressed with gzip. Unpack it",
    b"\x93NUMPY": "it is a NumPy file. Use numpy.load",
    b"<": "it looks like a web page, which a failed download leaves. Download it again",
}
_INFERENCE_WEIGHTS = (
    "it holds the weights of a Paddle inference program (.pdiparams), whose names are in the "
    "program. Load that with paddle.jit.load, and save its state_dict() with paddle.save"
)


def read(file: streams.File, request: Request, *, is_shard: bool = False) -> Any:
    with streams.reading(file) as stream, streams.blaming_the_file():
        destination = Destination(request, streams.size_of(stream))
        return read_from(stream, destination, None if is_shard else folder_of(file))


def read_from(stream: IO[bytes], destination: Destination, folder: str | None) -> Any:
    """Read an open file. If it is an index, its shards are in `folder`."""
    start = streams.first_bytes(stream)
    # First, because its length field may begin like any other format.
    if start[8:9] == b"{" and start[4:8] == bytes(4):
        return decoding.decode(safetensors_file.Reader(stream, destination))
    if torch_file.starts_with(start):
        return torch_file.read(stream, destination)
    if start[:1] == b"\x80" and start[1:2] in (b"\x02", b"\x03", b"\x04", b"\x05"):
        return paddle_file.read(stream, destination)
    if start.lstrip().startswith(b"{"):
        return _read_shards(stream, folder, destination)
    if len(start) < 10:
        raise DamagedFile("it is empty or truncated. Get a fresh copy")
    # Two versions and a count, all zero, and then the description of a tensor.
    if start[:16] == bytes(16) and start[20:21] == b"\x08":
        raise CheckpointError(_INFERENCE_WEIGHTS)
    hints = [hint for magic, hint in _FOREIGN.items() if start.startswith(magic)]
    raise DamagedFile(hints[0] if hints else "it is no safetensors, torch or Paddle checkpoint")


def folder_of(file: streams.File) -> str | None:
    name = streams.path_of(file, "read") or getattr(file, "name", None)
    return os.path.dirname(name) if isinstance(name, str) else None


def _read_shards(index: IO[bytes], folder: str | None, destination: Destination) -> dict[str, Any]:
    if destination.file_size > safetensors_file.MAX_HEADER:
        raise CheckpointError("it is JSON, and too large to be an index of shards")
    shard_of = json.load(index).get("weight_map")
    if not isinstance(shard_of, dict):
        raise CheckpointError("it is JSON, but no index of shards: it has no 'weight_map'")
    if folder is None:
        raise CheckpointError(
            "it is an index of shards. Give load its path, to find them beside it"
        )
    keys_in: dict[str, list[str]] = {}
    for key, shard in shard_of.items():
        keys_in.setdefault(_inside(folder, shard), []).append(key)
    if missing := [path for path in keys_in if not os.path.exists(path)]:
        raise MissingFile(f"its shard {missing[0]!r} is missing. Get all of the shards")
    destination.require_room(sum(map(os.path.getsize, keys_in)), passing=True)
    found = dict.fromkeys(shard_of)
    for path, keys in keys_in.items():
        tensors = read(path, destination.request, is_shard=True)
        for key in keys:
            if not isinstance(tensors, dict) or key not in tensors:
                raise DamagedFile(f"its shard {path!r} lacks {key!r}. They are not of one save")
            found[key] = tensors[key]
    return found


def _inside(folder: str, shard: str) -> str:
    """Return the path of a shard. It may be a link, as in the caches of model hubs."""
    name = PureWindowsPath(shard)  # which knows both kinds of separator
    if name.anchor or ".." in name.parts:
        raise CheckpointError(f"it names the shard {shard[:100]!r}, which is outside its folder")
    return os.path.join(folder or os.curdir, *name.parts)
