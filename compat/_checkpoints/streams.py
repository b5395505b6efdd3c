"""Opens a path or a user's file object for a checkpoint, and words what goes wrong."""

from __future__ import annotations

import errno
import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, TypeAlias, cast

from compat._checkpoints.errors import DamagedFile, ForbiddenFile, MissingFile
from compat._errors import CheckpointError, CompatError, CompatWarning
from compat._memory.oom import is_oom

File: TypeAlias = str | os.PathLike[str] | IO[bytes]
_CHUNK = 2**24


def path_of(file: object, method: str) -> str | None:
    """Return the path that `file` is, or `None` for a binary file object that has `method`."""
    if isinstance(file, (str, bytes, os.PathLike)):
        return os.path.expanduser(os.fsdecode(file))
    if isinstance(file, io.TextIOBase):
        raise TypeError(f"a checkpoint is binary. Open the file with the mode '{method[0]}b'.")
    if not hasattr(file, method):
        raise TypeError(
            f"expected the path of a file, or a binary file object, not {type(file).__name__}"
        )
    if getattr(file, "closed", False):
        raise ValueError("the file object is closed")
    return None


class _Sink:
    """Writes all that it is given, which an unbuffered file or a socket may not."""

    def __init__(self, file: Any) -> None:
        self._file = file

    def write(self, data: Any) -> int:
        rest = whole = memoryview(data)
        while rest:
            written = self._file.write(bytes(rest[:_CHUNK]))
            if written is None and isinstance(self._file, io.RawIOBase):
                raise BlockingIOError(errno.EAGAIN, "it is not a blocking file")
            rest = rest[_CHUNK if written is None else written :]
        return len(whole)

    def flush(self) -> None:
        if hasattr(self._file, "flush"):
            self._file.flush()


@contextmanager
def writing(file: File) -> Iterator[IO[bytes]]:
    from compat._checkpoints import atomic

    path = path_of(file, "write")
    try:
        if path is None:
            yield cast("IO[bytes]", sink := _Sink(file))
            sink.flush()
        else:
            with atomic.replacing(path) as stream:
                yield stream
    except OSError as error:
        if path is None:
            raise CheckpointError(f"cannot save to the file object: {error!r}.") from error
        if isinstance(error, FileNotFoundError):
            message = f"cannot save {path!r}: its folder does not exist. Create it."
            raise MissingFile(message) from error
        raise (ForbiddenFile if isinstance(error, PermissionError) else CheckpointError)(
            f"cannot save {path!r}: {error.strerror or error}. An older file there is unchanged."
        ) from error


class _Rest(io.RawIOBase):
    """What is left of a file that can seek, as a file of its own. Closing it leaves that open."""

    def __init__(self, file: Any) -> None:
        self._file, self._start = file, file.tell()

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._file.seek(offset + self._start * (whence == os.SEEK_SET), whence)
        return int(self._file.tell() - self._start)

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(min(len(buffer), _CHUNK))
        buffer[: len(data)] = data
        return len(data)


def _open(file: Any, path: str | None) -> IO[bytes]:
    if path is not None:
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise CheckpointError(
                "it is a folder or a device. Name a file, or the index of a sharded checkpoint"
            )
        return open(path, "rb")
    if not getattr(file, "seekable", lambda: hasattr(file, "seek"))():
        return io.BytesIO(file.read())
    return io.BufferedReader(_Rest(file))


@contextmanager
def reading(file: File) -> Iterator[IO[bytes]]:
    """Yield a file that starts at 0 and can seek. Any `CheckpointError` gains its name."""
    path = path_of(file, "read")
    try:
        with blaming_the_file():
            stream = _open(file, path)
        with stream:
            yield stream
    except CheckpointError as error:
        name = "the file object" if path is None else repr(path)
        raise type(error)(f"cannot load {name}: {str(error).rstrip('.')}.") from error.__cause__


@contextmanager
def blaming_the_file() -> Iterator[None]:
    """Turn whatever a parser trips over into a `CheckpointError`: damage shows as any error."""
    try:
        yield
    except Exception as error:
        if isinstance(error, (CompatError, CompatWarning, ImportError)) or is_oom(error):
            raise
        if isinstance(error, FileNotFoundError):
            raise MissingFile("there is no such file") from error
        if isinstance(error, PermissionError):
            raise ForbiddenFile("permission to read it is denied. Check its mode") from error
        if isinstance(error, io.UnsupportedOperation):
            raise CheckpointError("it is not open for reading") from error
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise CheckpointError(error.strerror) from error
        cause = f"it is damaged or truncated ({str(error)[:200]}). Get a fresh copy"
        raise DamagedFile(cause) from error


def first_bytes(stream: IO[bytes]) -> bytes:
    start = stream.read(32)
    stream.seek(0)
    return start


def size_of(stream: IO[bytes]) -> int:
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    return size
