"""`save` and `load`."""

from __future__ import annotations

import errno
import os
import stat
from typing import IO, Any

from compat._checkpoints.errors import MissingFile
from compat._devices.placement import default_device, place_for
from compat._devices.spec import Device
from compat._errors import CheckpointError, CompatError, CompatWarning
from compat._memory.oom import is_oom
from compat._registry.selection import active_adapter
from compat._typing import DeviceLike

_FOREIGN = {
    b"version https://git-lfs": "it is a Git LFS pointer. Run git lfs pull",
    b"\x1f\x8b": "it is compressed with gzip. Unpack it",
    b"\x93NUMPY": "it is a NumPy file. Use numpy.load",
    b"<": "it looks like a web page, which a failed download leaves. Download it again",
}


def _as_path(path: str | os.PathLike[str]) -> str:
    if not isinstance(path, (str, bytes, os.PathLike)):
        raise TypeError(f"expected the path of a file, not {type(path).__name__}")
    return os.path.expanduser(os.fsdecode(path))


def save(tree: object, path: str | os.PathLike[str]) -> None:
    """Write a tree of tensors and plain values to `path`, for either framework to load.

    The file is safetensors. It replaces an old one atomically, so a crash or a full disk leaves
    that whole.

    Raises:
        CheckpointError: for a value that cannot be stored, or a file that cannot be written.
    """
    from compat._checkpoints import atomic, encoding, safetensors_file

    name = _as_path(path)
    try:
        contents = encoding.Encoder(tree)
        with atomic.replacing(name) as file:
            safetensors_file.write(file, contents.metadata, contents.tensors)
    except FileNotFoundError as error:
        raise MissingFile(f"cannot save {name!r}: its folder does not exist. Create it.") from error
    except OSError as error:
        raise CheckpointError(
            f"cannot save {name!r}: {error.strerror or error}. An older file there is unchanged."
        ) from error


def load(path: str | os.PathLike[str], *, device: DeviceLike = None) -> Any:
    """Return the tree in the file `path`, with tensors of the active framework on `device`.

    It reads what `save`, `torch.save` and `paddle.save` write, and any safetensors file, whichever
    frameworks are installed. It never runs code from a file. The tensors take no gradients.

    Raises:
        CheckpointError: for a file that is missing, damaged, foreign or too large.
    """
    from compat._checkpoints.buffers import Destination

    name, adapter = _as_path(path), active_adapter()
    target = default_device() if device is None else Device(device)
    place_for(adapter, target)  # an absent device is no fault of the file
    try:
        facts = os.stat(name)
        if not stat.S_ISREG(facts.st_mode):
            raise CheckpointError("it is a folder or a device. Name a file")
        with open(name, "rb") as file:
            return _read(file, Destination(adapter, target, os.fstat(file.fileno()).st_size))
    except FileNotFoundError as error:
        raise MissingFile(f"cannot load {name!r}: there is no such file.") from error
    except CheckpointError as error:
        raise CheckpointError(f"cannot load {name!r}: {error}.") from error.__cause__
    except Exception as error:
        if isinstance(error, (CompatError, CompatWarning, ImportError)) or is_oom(error):
            raise
        # Damage shows as any error at all, wherever a parser first trips over it.
        unreadable = isinstance(error, OSError) and error.errno not in (None, errno.EINVAL)
        cause = str(error) if unreadable else f"it is damaged or truncated ({str(error)[:200]})"
        raise CheckpointError(f"cannot load {name!r}: {cause}. Get a fresh copy.") from error


def _read(file: IO[bytes], destination: Any) -> Any:
    from compat._checkpoints import decoding, paddle_file, safetensors_file, torch_file

    start = file.read(32)
    file.seek(0)
    # First, because its length field may begin like any other format.
    if start[8:9] == b"{" and start[4:8] == bytes(4):
        return decoding.decode(safetensors_file.Reader(file, destination))
    if start.startswith(b"PK\x03\x04"):
        return torch_file.read_archive(file, destination)
    if start[:1] == b"\x80" and start[1:2] in (b"\x02", b"\x03", b"\x04", b"\x05"):
        reader = torch_file.read_stream if torch_file.MAGIC in start else paddle_file.read
        return reader(file, destination)
    if len(start) < 10:
        raise CheckpointError("it is empty or truncated. Get a fresh copy")
    hints = [hint for magic, hint in _FOREIGN.items() if start.startswith(magic)]
    raise CheckpointError(hints[0] if hints else "it is no safetensors, torch or Paddle checkpoint")
