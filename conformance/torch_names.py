"""Write the list of torch's names that `compat.torch` ships: python -m conformance.torch_names

Each line is a module, less the leading "torch", and its names. `name=place` is an object whose
home is elsewhere. A `*` stands for any name or submodule, in the parts of torch that are private.
"""

import pkgutil
import sys
import warnings
from collections import defaultdict
from importlib import import_module
from inspect import isroutine
from pathlib import Path
from types import ModuleType

import torch

TARGET = Path(__file__).parents[1] / "compat" / "torch" / "_names.txt"
LISTED_THOUGH_PRIVATE = {"torch._C", "torch._utils", "torch._tensor", "torch.utils._pytree"}
# Large, and out of scope as a whole: a wrong name in there need not be told from a right one.
UNLISTED_BELOW = ("torch.ao.", "torch.distributed.", "torch.fx.", "torch.onnx.", "torch.export.")


def is_listed(name):
    is_private = name.rpartition(".")[2].startswith("_") or name.startswith(UNLISTED_BELOW)
    return name in LISTED_THOUGH_PRIVATE or not is_private


def walk(name):
    """Yield the name of each module, with the module if its names are to be listed."""
    try:
        module = import_module(name) if is_listed(name) else None
    except Exception:  # it needs a package that torch does not install
        module = None
    yield name, module
    if module is not None:
        on_disk = {found.name for found in pkgutil.iter_modules(vars(module).get("__path__", []))}
        loaded = {key.rpartition(".")[2] for key in sys.modules if key.rpartition(".")[0] == name}
        for child in sorted((on_disk | loaded) - {"__main__"}):
            yield from walk(f"{name}.{child}")


def own_names(name, module):
    """Yield what a module holds, less the modules, and the objects of other packages."""
    for key in sorted({*dir(module), *vars(module), *vars(type(module))}):
        value = vars(module).get(key, object())  # getattr would run lazy ones
        origin = getattr(value, "__module__", None)
        is_foreign = isinstance(origin, str) and not origin.startswith("torch")
        is_offered = name in ("torch", "torch.types") or key in vars(module).get("__all__", ())
        if is_foreign and callable(value) and not is_offered and key[0] != "_":
            continue
        if not key.startswith("__") and not isinstance(value, ModuleType):
            yield key, value


def home(value, places):
    """Choose the shortest path, among those that lead to where `value` was defined."""
    origin = f"{getattr(value, '__module__', '')}."
    return min(
        places,
        key=lambda place: (
            not origin.startswith(f"{place[0]}."),
            "._" in place[0],
            place[0].count("."),
            not isroutine(value) or place[1] != value.__name__,
        ),
    )


def main():
    warnings.simplefilter("ignore")
    modules = dict(walk("torch"))
    contents = {
        name: dict(own_names(name, module))
        for name, module in modules.items()
        if module is not None
    }
    places = defaultdict(list)
    for name, values in contents.items():
        for key, value in values.items():
            places[id(value)].append((name, key))

    def entry(name, key, value):
        has_identity = callable(value) or type(value).__module__.startswith("torch")
        where, alias = home(value, places[id(value)]) if has_identity else (name, key)
        return key if where == name else f"{key}={where.removeprefix('torch')}.{alias}"

    lines = [f"version {torch.__version__.partition('+')[0]}"]
    lines.append(" ".join(["Tensor", *dir(torch.Tensor)]))
    for name in modules:
        entries = [entry(name, *item) for item in contents.get(name, {}).items()]
        lines.append(" ".join([name[5:] or ".", *(entries if name in contents else "*")]))
    TARGET.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
