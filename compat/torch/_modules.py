"""Gives `compat.torch` all of torch's module paths and names, on top of the files that it has."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any

from compat.torch import _markers, _names
from compat.torch._missing import missing

# The import system asks this entry of a `__path__` last. It names no folder, and unlike a finder
# on `sys.meta_path` it is never asked about another package.
_REST_OF_TORCH = os.path.join(os.path.dirname(os.path.abspath(__file__)), "<the rest of torch>")

# In a part of torch that compat lacks, the answer to each of these is no.
_ASKING_FOR_WHAT_IS_ABSENT = frozenset(
    "is_available is_initialized is_traceable_wrapper_subclass is_fake is_fx_tracing "
    "is_fx_symbolic_tracing is_batchedtensor is_gradtrackingtensor "
    "is_functorch_wrapped_tensor is_legacy_batchedtensor is_in_torch_dispatch_mode "
    "is_compiling is_exporting is_dynamo_supported has_triton has_triton_package "
    "can_use_flash_attention is_macos_or_newer kineto_available _profiler_enabled "
    "is_built _is_compiled is_ninja_available".split()
)


class _RestOfTorch:
    """Finds and makes the modules that torch has and that are no file here."""

    def find_spec(self, name: str, target: object = None) -> ModuleSpec | None:
        if not _names.is_module(name.removeprefix("compat.")):
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        namespace = vars(module)
        namespace["__getattr__"] = complete(module.__name__)
        # Libraries search `vars(torch.nn.modules.activation)` and its kin for classes.
        for name, home in _names.names_in(module.__name__.removeprefix("compat.")).items():
            where, _, alias = home.rpartition(".")
            if alias in getattr(sys.modules.get(f"compat.{where}"), "__dict__", ()):
                namespace[name] = vars(sys.modules[f"compat.{where}"])[alias]


def make_picklable(module_name: str) -> None:
    """Name after a module each of its functions that pickle would not find: the wrappers."""
    namespace = vars(sys.modules[module_name])
    for key, f in namespace.items():
        if isinstance(f, FunctionType) and not key.startswith("_"):
            home = getattr(sys.modules.get(f.__module__), "__dict__", {})
            if home.get(f.__qualname__) is not f and f.__module__.startswith("compat."):
                own = f.__name__
                f.__module__ = module_name
                f.__qualname__ = own if namespace.get(own) is f else key


def complete(module_name: str) -> Callable[[str], Any]:
    """Open a module to torch's submodules, and return its `__getattr__` for torch's other names."""
    namespace = vars(sys.modules[module_name])
    make_picklable(module_name)
    sys.path_importer_cache.setdefault(_REST_OF_TORCH, _RestOfTorch())
    namespace["__path__"] = [*namespace.get("__path__", ()), _REST_OF_TORCH]
    module = module_name.removeprefix("compat.")

    def __getattr__(name: str) -> Any:
        path, home = f"{module}.{name}", _names.names_in(module).get(name)
        if home is None and _names.is_listed_module(path):
            return import_module(f"compat.{path}")
        if path == "torch.torch":  # torch imports itself, and code comes to rely on it
            return sys.modules[module_name]
        if name == "__all__":
            return [key for key in _names.names_in(module) if not key.startswith("_")]
        if home is None and (name.startswith("__") or not _names.is_open(module)):
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        if home in (None, path):
            return _markers.never if name in _ASKING_FOR_WHAT_IS_ABSENT else missing(path)
        where, _, alias = home.rpartition(".")
        return getattr(import_module(f"compat.{where}"), alias)

    return __getattr__
