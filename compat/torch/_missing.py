"""Stands for a name that torch has and compat lacks, so that only its use fails."""

from __future__ import annotations

import linecache
import sys
from functools import cache
from types import FrameType, FunctionType
from typing import Any, NoReturn

from compat._errors import UnsupportedError

_OUT_OF_SCOPE = {
    ("fx", "export", "onnx"): "tracing to a graph",
    ("jit",): "TorchScript",
    ("utils.cpp_extension", "ops", "classes"): "a C++ extension built against libtorch",
    ("ao", "quant", "nn.quant", "nn.qat", "nn.intrinsic", "qint", "quint"): "quantization",
    ("distributed.rpc", "distributed.fsdp", "distributed.tensor"): "RPC, FSDP or DTensor",
    ("sparse", "Tensor.to_sparse", "Tensor.sparse"): "a sparse layout",
}


def unsupported(path: str) -> UnsupportedError:
    """Return the error for using `path`, such as "torch.fx.Graph"."""
    for prefixes, topic in _OUT_OF_SCOPE.items():
        if path.removeprefix("torch.").startswith(prefixes):
            return UnsupportedError(
                f"{path} is {topic}, which compat leaves out. Run this part on torch itself."
            )
    return UnsupportedError(
        f"torch has {path}, but compat does not. Write this part with other functions, or run it "
        "on torch itself. `python -m compat check` lists every such name in a package."
    )


def _is_importing(frame: FrameType | None) -> bool:
    """Whether `frame` runs on behalf of the top level of a module that is being imported."""
    while frame is not None and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return bool(frame and getattr(frame.f_globals.get("__spec__"), "_initializing", False))


def _is_decorating(frame: FrameType, args: tuple[object, ...]) -> bool:
    line = linecache.getline(frame.f_code.co_filename, frame.f_lineno, frame.f_globals)
    takes_definition = len(args) == 1 and isinstance(args[0], (FunctionType, type))
    return takes_definition or line.lstrip().startswith("@")


class Missing(type):
    """A class that can be imported, annotated with and subclassed, and raises at any use."""

    _torch_path: str

    def __call__(cls, *args: object, **kwargs: object) -> Any:
        # What a module makes or decorates as it is imported is often never used, so it too waits.
        frame, name = sys._getframe(1), cls.__name__
        is_class = name[0].isupper() and name.isidentifier()
        if _is_importing(frame) and (is_class or _is_decorating(frame, args)):
            return missing(f"{cls._torch_path}()")
        raise unsupported(cls._torch_path)

    def __getattr__(cls, name: str) -> Missing:
        if name.startswith("__") or not is_missing(cls):
            raise AttributeError(f"type object {cls.__name__!r} has no attribute {name!r}")
        return missing(f"{cls._torch_path}.{name}")

    def __getitem__(cls, parameters: object) -> Missing:
        return cls

    def __bool__(cls) -> bool:
        if is_missing(cls) and not cls._torch_path.endswith("()"):  # it may stand for a flag
            raise unsupported(cls._torch_path)
        return True

    def __iter__(cls) -> NoReturn:
        raise unsupported(cls._torch_path)

    def __repr__(cls) -> str:
        return f"<{cls._torch_path}, which compat lacks>" if is_missing(cls) else super().__repr__()


def _accept_keywords(cls: type, **keywords: object) -> None:
    """An `__init_subclass__` for whatever keywords the real class takes."""


def _base_for(name: str) -> type:
    """An `except` clause, a warning filter or a check of a decorator needs the right base."""
    if name.endswith("GraphModule"):
        from compat._models.module import Module

        return Module
    if name.endswith("Warning"):
        return Warning
    return Exception if name.endswith(("Error", "Exception")) else object


@cache
def missing(path: str) -> Missing:
    module, _, name = path.rpartition(".")
    members = {"_torch_path": path, "__module__": module, "__init_subclass__": _accept_keywords}
    return Missing(name, (_base_for(name),), members)


def is_missing(value: Any) -> bool:
    """Whether `value` is such a stand-in itself, and not a user's subclass of one."""
    return type(value) is Missing and "_torch_path" in vars(value)
