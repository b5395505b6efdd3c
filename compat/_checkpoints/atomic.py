"""Replacing a file so that it is, at every moment, either wholly old or wholly new."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO


@contextmanager
def replacing(path: str) -> Iterator[IO[bytes]]:
    target = os.path.realpath(path)  # a link goes on pointing at the file
    exists = os.path.exists(target)
    if path.endswith(os.sep) or (exists and not os.path.isfile(target)):
        raise OSError("it is a folder or a device, not a file")
    if exists and not os.access(target, os.W_OK):
        raise OSError("it is read-only")
    folder, name = os.path.split(target)
    temporary = os.path.join(folder, f".{name[:40]}.{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            if exists:
                with suppress(OSError):  # not every file system has modes
                    shutil.copymode(target, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise
    with suppress(OSError):  # nor can every one sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
