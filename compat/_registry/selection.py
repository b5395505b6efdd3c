"""Chooses the active backend: the one used by functions that take no tensor."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from compat._errors import BackendError
from compat._registry import dispatch, overrides
from compat._registry.loading import Backend, available_backends, known_name, load, lock
from compat._registry.probe import FRAMEWORKS, is_imported, probe

if TYPE_CHECKING:
    from compat._contract import Adapter

Follower = Callable[[Mapping[str, Any] | None], None]

_active: Backend | None = None
_followers: list[Follower] = []


def follow(follower: Follower) -> None:
    """Tell `follower` the active backend's dtypes by name, now and at each change of backend."""
    with lock:
        if follower not in _followers:
            _followers.append(follower)
            follower(_active_dtypes())


def _active_dtypes() -> Mapping[str, Any] | None:
    if _active is None or not _active._has("dtypes", "BY_NAME"):
        return None
    return _active._adapter.dtypes.BY_NAME


def _set_active(backend: Backend | None) -> None:
    global _active
    _active = backend
    for follower in _followers:
        follower(_active_dtypes())


def get_backend() -> Backend:
    """Return the active backend, choosing and loading one on first use.

    The order is `set_backend`, the variable `COMPAT_BACKEND`, the only framework already
    imported, the only one installed, and then torch.

    Raises:
        BackendError: if there is no framework, or the chosen one is broken.
    """
    backend = _active
    if backend is not None:
        return backend
    with lock:
        return _active or _activate(*choose())


def active_adapter() -> Adapter:
    backend = _active
    return (get_backend() if backend is None else backend)._adapter


def set_backend(name: str) -> Backend:
    """Load the framework `name` and make it active in the whole process.

    Case and spaces are ignored, and "pytorch" and "paddlepaddle" are understood.
    """
    return _activate(known_name(name), "set_backend asked for it")


@contextmanager
def use_backend(name: str) -> Iterator[Backend]:
    """Make the framework `name` active in the whole process until the block ends."""
    with lock:
        previous = _active
        reason = previous.reason if previous else ""
        backend = _activate(known_name(name), "use_backend asked for it")
    try:
        yield backend
    finally:
        if previous is None:
            _set_active(None)
            overrides.install(backend._overrides, active=False)
        else:
            _activate(previous.name, reason)


def choose() -> tuple[str, str]:
    """Return the name that first use would load, and why."""
    asked = os.environ.get("COMPAT_BACKEND", "")
    if asked.strip():
        return known_name(asked, "COMPAT_BACKEND"), "COMPAT_BACKEND asked for it"
    imported = [name for name in FRAMEWORKS if is_imported(name)]
    if len(imported) == 1:
        return imported[0], "it is the only framework already imported"
    installed = available_backends()
    if len(installed) == 1:
        return installed[0], "it is the only framework installed"
    if installed:
        return installed[0], f"it is the default among {', '.join(installed)}"
    problems = "".join(f"\n  {name}: {probe(name).problem}" for name in FRAMEWORKS)
    raise BackendError(f"compat needs PyTorch or PaddlePaddle, and found neither.{problems}")


def _activate(name: str, reason: str) -> Backend:
    with lock:
        backend = load(name)
        backend.reason = reason
        dispatch.prefer(backend._adapter)
        overrides.install(backend._overrides, active=True)
        _set_active(backend)
        return backend
