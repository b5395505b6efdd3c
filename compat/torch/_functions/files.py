"""`save` and `load`. Their machinery is imported at the first call."""

from __future__ import annotations

import pickle
from typing import Any

from compat._checkpoints import streams
from compat._checkpoints.errors import UnknownValue
from compat._devices.spec import CPU
from compat._errors import UnsupportedError
from compat._registry.selection import active_adapter
from compat._tree import map_tensors
from compat.torch._table import export


@export()
def save(
    obj: object,
    f: streams.File,
    pickle_module: Any = pickle,
    pickle_protocol: int = 2,
    _use_new_zipfile_serialization: bool = True,
    _disable_byteorder_record: bool = False,
) -> None:
    """Write anything that can be pickled, in torch's format. A path is replaced atomically."""
    from compat.torch._files import writing

    if pickle_module is not pickle:
        raise UnsupportedError("save works with the standard pickle module only. Leave it out.")
    with streams.writing(f) as stream:
        writing.write(stream, obj, pickle_protocol)


@export()
def load(
    f: streams.File,
    map_location: Any = None,
    pickle_module: Any = None,
    *,
    weights_only: bool | None = None,
    mmap: bool | None = None,
    **pickle_load_args: Any,
) -> Any:
    """Read a torch file, or any other that `compat.load` reads.

    A file can call only what `serialization.add_safe_globals` has named. `weights_only=False`
    also reads whole modules and plain objects of imported classes, and still runs no code.
    """
    from compat._checkpoints import formats, torch_file
    from compat._checkpoints.buffers import Destination, Request
    from compat.torch._files import objects, reading

    if weights_only and pickle_module is not None:
        raise RuntimeError("a pickle_module is for whole objects, which weights_only=True forbids")
    request = Request(active_adapter(), CPU)
    has_objects = weights_only is False or pickle_module is not None
    try:
        with streams.reading(f) as stream, streams.blaming_the_file():
            destination = Destination(request, streams.size_of(stream))
            if not torch_file.starts_with(streams.first_bytes(stream)):
                tree = formats.read_from(stream, destination, formats.folder_of(f))
                return map_tensors(lambda x: reading.placed(map_location, x, "cpu"), tree)
            contents = torch_file.contents_of(stream, destination)
            return objects.ObjectBuilder(map_location, contents, has_objects).read()
    except UnknownValue as error:
        raise UnknownValue(
            f"{error} For whole modules and plain objects, pass weights_only=False. If you trust "
            "the file, name anything else in serialization.add_safe_globals."
        ) from None
