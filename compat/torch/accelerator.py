"""The accelerator of this machine, whatever its kind."""

from compat._devices import accelerators
from compat.torch import _types
from compat.torch._modules import complete


def current_accelerator(check_available: bool = False) -> _types.device | None:
    """Return the kind of accelerator that is present, or `None`."""
    kind = accelerators.best_device().type
    return None if kind == "cpu" else _types.device(kind)


def is_available() -> bool:
    """Return whether an accelerator is present."""
    return current_accelerator() is not None


__getattr__ = complete(__name__)
