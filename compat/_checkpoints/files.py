"""`save` and `load`."""

from __future__ import annotations

from typing import Any

from compat._checkpoints import streams
from compat._checkpoints.streams import File
from compat._devices.placement import default_device, place_for
from compat._devices.spec import Device
from compat._errors import warn_once
from compat._registry.selection import active_adapter
from compat._typing import DeviceLike


def _one_file(path: File | None, file: File | None) -> File:
    if path is not None and file is None:
        return path
    if file is not None and path is None:
        return file
    raise TypeError("expected the path of a file, or a binary file object, exactly once")


def save(tree: object, path: File | None = None, *, file: File | None = None) -> None:
    """Write a tree of tensors and plain values, for either framework to load.

    `path`, also called `file`, is a path or a binary file object. The format is safetensors. A
    path is replaced atomically, so a crash or a full disk leaves the old file whole.

    >>> import io
    >>> compat.save({"weight": compat.ones(2), "epoch": 3}, buffer := io.BytesIO())
    >>> compat.load(io.BytesIO(buffer.getvalue()))["epoch"]
    3

    Raises:
        CheckpointError: for a value that cannot be stored, or a file that cannot be written.
    """
    from compat._checkpoints import encoding, safetensors_file

    with streams.writing(_one_file(path, file)) as stream:
        contents = encoding.Encoder(tree)
        safetensors_file.write(stream, contents.metadata, contents.tensors)


def load(
    path: File | None = None,
    *,
    device: DeviceLike = None,
    skip_unknown: bool = False,
    file: File | None = None,
) -> Any:
    """Return the tree in a file, with tensors of the active framework on `device`.

    `path`, also called `file`, is a path or a binary file object. It may hold what `save`,
    `torch.save` or `paddle.save` wrote, any safetensors, or the index of a sharded checkpoint,
    whichever frameworks are installed. No code from a file ever runs. The tensors take no
    gradients.

    With `skip_unknown`, a value that compat does not read, such as an object of a user's class,
    becomes a placeholder whose `name` says what it was, and one warning lists them.

    Raises:
        CheckpointError: for a file that is missing, damaged, foreign or too large.
    """
    from compat._checkpoints import formats
    from compat._checkpoints.buffers import Request

    target = default_device() if device is None else Device(device)
    place_for(active_adapter(), target)  # an absent device is no fault of the file
    request = Request(active_adapter(), target, set() if skip_unknown else None)
    source = _one_file(path, file)
    tree = formats.read(source, request)
    if request.skipped:
        name = streams.path_of(source, "read") or "the file object"
        warn_once(f"{name} holds {sorted(request.skipped)[:20]}, which were loaded as placeholders")
    return tree
