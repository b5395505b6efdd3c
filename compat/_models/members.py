"""What a module may hold, and finding it by name."""

from __future__ import annotations

from typing import Any

from compat._models.parameter import backend_of_module, is_parameter
from compat._registry.dispatch import backend_of, is_tensor
from compat._registry.loading import loaded

_TABLES = {"parameter": "_parameters", "buffer": "_buffers", "module": "_modules"}


def admit(module: Any, name: str, value: object) -> None:
    """Check an attribute that is being set."""
    if is_tensor(value):
        if is_parameter(value):
            _require_fit(module, name, backend_of(value).name)
    elif callable(value):
        if isinstance(value, loaded[module._compat_backend]._adapter.modules.Native):
            _require_fit(module, name, module._compat_backend)
        elif other := backend_of_module(value):
            _require_fit(module, name, other.name)


def admit_as(kind: str, module: Any, name: str, value: object) -> None:
    """Check a parameter, buffer or module that is being registered."""
    table = getattr(module, _TABLES[kind], None)
    if table is None:
        raise AttributeError(f"call super().__init__() before adding a {kind}")
    if not isinstance(name, str):
        raise TypeError(f"the name of a {kind} must be a string, not {type(name).__name__}")
    if not name or "." in name:
        raise KeyError(f"the name of a {kind} cannot be empty or hold a dot, as {name!r} does")
    if name not in table and hasattr(module, name):
        raise KeyError(f"the attribute {name!r} exists already. Choose another name.")
    if value is None:
        return
    if kind == "module":
        backend = backend_of_module(value)
    else:
        fits = is_parameter(value) if kind == "parameter" else is_tensor(value)
        backend = backend_of(value) if fits else None
    if backend is None:
        wanted = "tensor" if kind == "buffer" else kind.title()
        raise TypeError(f"the {kind} {name!r} must be a {wanted}, not {type(value).__name__}")
    _require_fit(module, name, backend.name)


def _require_fit(module: Any, name: str, backend: str) -> None:
    kind = type(module)
    if backend != module._compat_backend:
        raise TypeError(
            f"this {kind.__name__} is a {module._compat_backend} module, and {name!r} belongs to "
            f"{backend}. Build both under one backend, and copy weights with load_state_dict."
        )
    if "_parameters" not in module.__dict__:
        raise AttributeError(f"call super().__init__() before setting {name!r}")
    if hasattr(kind, name):
        # Both frameworks would store it, and then give the class's own attribute in its place.
        raise KeyError(
            f"{kind.__name__} has an attribute {name!r} on {backend} already. Choose another name."
        )


def owner_of(module: Any, path: str) -> tuple[Any, str]:
    """Return the module that holds the last part of a dotted name, and that part."""
    *parents, name = path.split(".")
    for parent in parents:
        module = getattr(module, parent, None)
    return module, name


def find(kind: str, module: Any, path: str) -> Any:
    if kind == "module" and not path:
        return module
    owner, name = owner_of(module, path)
    found = getattr(owner, name, None)
    if backend_of_module(found) if kind == "module" else name in getattr(owner, _TABLES[kind], ()):
        return found
    raise AttributeError(f"{type(module).__name__} has no {kind} {path!r}")
