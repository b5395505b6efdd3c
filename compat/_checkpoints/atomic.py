"""Replacing a file so that it is, at every moment, either wholly old or wholly new.

The new file has no name while it is written, where the system allows that, so a killed save leaves
nothing. Elsewhere it has a hidden name and a lock, and the next save in that folder clears it away.
"""

from __future__ import annotations

import os
import platform
import stat
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import IO

if sys.platform != "win32":
    import fcntl

_SUFFIX = f".{zlib.crc32(platform.node().encode()):08x}.compat-tmp"
# Some network file systems show no locks of other machines, whose files get this long to finish.
_ABANDONED_AFTER = 3600


@contextmanager
def replacing(path: str) -> Iterator[IO[bytes]]:
    target = os.path.realpath(path)  # a link goes on pointing at the file
    old = os.stat(target) if os.path.exists(target) else None
    if path.endswith(os.sep) or (old and not stat.S_ISREG(old.st_mode)):
        raise OSError("it is a folder or a device, not a file")
    if old and not os.access(target, os.W_OK):
        raise OSError("it is read-only")
    folder, name = os.path.split(target)
    _remove_abandoned(folder)
    temporary = os.path.join(folder, f".{name[:40]}.{os.urandom(6).hex()}{_SUFFIX}")
    try:
        unnamed = _open_unnamed(folder)
        with unnamed or _open_named(temporary) as file:
            if old:
                _copy_rights(old, file.fileno())
            yield file
            file.flush()
            os.fsync(file.fileno())
            if sys.platform == "win32":  # which renames no open file
                file.close()
            if unnamed:
                _link_over(file, temporary, target)
            else:
                os.replace(temporary, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise
    with suppress(OSError), _opened(folder) as descriptor:  # not every system syncs a folder
        os.fsync(descriptor)


@contextmanager
def _opened(path: str) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0))
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _lock(descriptor: int, wait: bool) -> None:
    if sys.platform != "win32":  # there, an open file cannot be removed anyway
        fcntl.flock(descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_SH | fcntl.LOCK_NB)


def _open_unnamed(folder: str) -> IO[bytes] | None:
    if not hasattr(os, "O_TMPFILE") or not os.path.isdir("/proc/self/fd"):
        return None
    try:
        descriptor = os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666)
    except OSError:
        return None
    with suppress(OSError):
        _lock(descriptor, wait=True)
    return open(descriptor, "wb")


def _link_over(file: IO[bytes], temporary: str, target: str) -> None:
    """No system call links over a file, so that takes two. A kill between them leaves a name."""
    with _opened("/proc/self/fd") as descriptors:  # with a folder, `link` follows symbolic links
        try:
            os.link(str(file.fileno()), target, src_dir_fd=descriptors)
        except FileExistsError:
            os.link(str(file.fileno()), temporary, src_dir_fd=descriptors)
            os.replace(temporary, target)


def _open_named(name: str) -> IO[bytes]:
    while True:
        file = open(name, "xb")  # noqa: SIM115
        with suppress(OSError):
            _lock(file.fileno(), wait=True)
        if os.path.exists(name):  # or else another save took it for abandoned before the lock
            return file
        file.close()


def _copy_rights(old: os.stat_result, descriptor: int) -> None:
    """Keep the group, the owner and the mode, each as far as this user and file system may."""
    if sys.platform != "win32":
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):
                os.fchown(descriptor, owner, group)
        with suppress(OSError):
            os.fchmod(descriptor, stat.S_IMODE(old.st_mode))


def _remove_abandoned(folder: str) -> None:
    with suppress(OSError):
        for name in [name for name in os.listdir(folder) if name.endswith(".compat-tmp")]:
            with suppress(OSError):
                _remove_if_abandoned(os.path.join(folder, name))


def _remove_if_abandoned(path: str) -> None:
    if path.endswith(_SUFFIX) or time.time() - os.stat(path).st_mtime > _ABANDONED_AFTER:
        with nullcontext(-1) if sys.platform == "win32" else _opened(path) as descriptor:
            _lock(descriptor, wait=False)
            os.unlink(path)
