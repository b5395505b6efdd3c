"""`torch.autograd.profiler`. Its blocks run their code, and record nothing."""

from __future__ import annotations

from contextlib import ContextDecorator
from typing import Any

from typing_extensions import Self

from compat.torch import _missing, _modules


class _Block(ContextDecorator):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        pass


class record_function(_Block):
    """A label for a profiler."""


class emit_nvtx(_Block):
    """Labels for NVIDIA's profiler."""


class emit_itt(_Block):
    """Labels for Intel's profiler."""


class profile(_Block):
    """A profiled block, whose results cannot be asked for."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise _missing.unsupported(f"torch.autograd.profiler.profile.{name}")


__getattr__ = _modules.complete(__name__)
