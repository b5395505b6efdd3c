"""Loads each backend once, and remembers why one failed."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

from compat._errors import BackendError, UnsupportedError
from compat._registry.overrides import Overrides, collect
from compat._registry.probe import DISTRIBUTIONS, FRAMEWORKS, is_framework, is_imported, probe

if TYPE_CHECKING:
    from compat._contract import Adapter

_ALIASES = {"pytorch": "torch", "paddlepaddle": "paddle"}
_OLDEST = {"torch": (2, 6), "paddle": (2, 6)}

lock = threading.RLock()
loaded: dict[str, Backend] = {}
on_load: list[Callable[[Backend], None]] = []
registered: dict[str, Callable[[], object]] = {}
_failures: dict[str, Exception] = {}


class Backend:
    """A loaded framework. Get one from `get_backend` or `backend_of`."""

    name: str
    """"torch", "paddle", or a name given to `register_backend`."""
    version: str
    native: ModuleType
    """The framework's own module."""
    reason: str
    """Why it was chosen."""

    def __init__(self, name: str, adapter: Adapter) -> None:
        self.name = name
        self.native = adapter.native
        self.version = str(getattr(adapter.native, "__version__", "unknown"))
        self.reason = "its tensors were passed to compat"
        self._adapter = adapter
        self._overrides: Overrides = (
            collect(import_module(f"compat.backends.{name}.overrides"))
            if name in FRAMEWORKS
            else import_module("compat._ops.optional_kernels").overrides_of(adapter)
        )

    def _has(self, topic: str, name: str) -> bool:
        try:
            getattr(getattr(self._adapter, topic), name)
        except UnsupportedError:
            return False
        return True

    def __repr__(self) -> str:
        return f"<compat backend {self.name} {self.version}>"


class _Partial:
    """A third-party adapter or one of its topics: what it lacks raises `UnsupportedError`."""

    def __init__(self, backend: str, target: object, topic: str = "") -> None:
        self._backend, self._target, self._topic = backend, target, topic

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if not self._topic and name.islower() and name != "native":
            return _Partial(self._backend, getattr(self._target, name, None), name)
        if hasattr(self._target, name):
            return getattr(self._target, name)
        if not self._topic:
            return None if name == "native" else ()
        raise UnsupportedError(
            f"the {self._backend} backend has no {self._topic}.{name}. "
            "Add it to the adapter, or use another backend."
        )


def _normalize(name: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a backend name is a string such as 'torch', not {name!r}")
    key = "".join(name.split()).lower()
    return _ALIASES.get(key, key)


def known_name(name: str, source: str = "backend") -> str:
    """Return the registry's spelling of `name`, or raise with the valid choices."""
    key = _normalize(name)
    choices = (*FRAMEWORKS, *registered)
    if key in choices:
        return key
    from difflib import get_close_matches

    hint = "".join(f" Did you mean {near!r}?" for near in get_close_matches(key, choices, 1))
    raise BackendError(f"unknown {source} {name!r}. Choose one of: {', '.join(choices)}.{hint}")


def register_backend(name: str, loader: Callable[[], object]) -> None:
    """Add a third framework.

    `loader` is called on first use and returns the adapter: an object with `native` (the
    framework's module), `TYPES` (its tensor classes) and a namespace per topic. What the
    adapter lacks raises `UnsupportedError` when it is needed.
    """
    key = _normalize(name)
    if not callable(loader):
        raise TypeError(f"loader must be a function that returns the adapter, not {loader!r}")
    with lock:
        if not key or key in FRAMEWORKS or key in registered:
            raise BackendError(f"the backend name {name!r} is empty or taken. Choose another.")
        registered[key] = loader


def available_backends() -> tuple[str, ...]:
    """Return the names of the frameworks found. Imports nothing, so a broken one is listed too."""
    found = (name for name in FRAMEWORKS if name in loaded or probe(name).found)
    return (*found, *registered)


def imported_backends() -> list[Backend]:
    """Return a backend for each framework that this process has imported."""
    for name in FRAMEWORKS:
        if name not in loaded and name not in _failures and is_imported(name):
            load(name)
    return list(loaded.values())


def load(name: str) -> Backend:
    with lock:
        if name not in loaded:
            loaded[name] = Backend(name, _load_adapter(name))
            for callback in on_load:
                callback(loaded[name])
        return loaded[name]


def _load_adapter(name: str) -> Adapter:
    # A second import of a half-imported framework blames the wrong thing, or crashes.
    if name not in _failures:
        if name in FRAMEWORKS and (problem := probe(name).problem):
            raise BackendError(f"cannot use {name}: {problem}", name=name)
        try:
            if name in registered:
                return cast("Adapter", _Partial(name, registered[name]()))
            return _import_adapter(name)
        except Exception as error:
            _failures[name] = error
    cause = _failures[name]
    raise BackendError(
        f"{name} is installed but failed to load ({type(cause).__name__}: {cause}). "
        f"{_remedy(name, cause)}, or choose another backend with COMPAT_BACKEND.",
        name=name,
    ) from cause


def _import_adapter(name: str) -> Adapter:
    import_module(f"compat.backends._import_{name}")
    framework = sys.modules[name]
    if not is_framework(name, framework):
        raise ImportError(f"{framework.__file__} is not the framework, and may be hiding it")
    if (0, 0) < release(framework.__version__) < _OLDEST[name]:
        oldest = ".".join(map(str, _OLDEST[name]))
        raise ImportError(f"compat needs {name} {oldest} or later, not {framework.__version__}")
    return cast("Adapter", import_module(f"compat.backends.{name}"))


def release(version: str) -> tuple[int, int]:
    """Return the major and minor numbers. Paddle built from source says (0, 0)."""
    major, minor = version.split(".")[:2]
    return int(major), int(minor)


def _remedy(name: str, cause: Exception) -> str:
    if isinstance(cause, ModuleNotFoundError) and cause.name:
        missing = cause.name.partition(".")[0]
        if missing != name:
            return f"Install the missing package {missing!r}"
    if isinstance(cause, OSError) and str(cause.filename).startswith(os.path.expanduser("~/.")):
        return f"Make {cause.filename} writable, or set HOME to a folder that is"
    if name in registered:
        return "Repair its loader"
    return f"Reinstall it (pip install --force-reinstall {DISTRIBUTIONS[name]})"
