"""One row for each tensor function: how to draw its arguments, and what it must give."""

from importlib import import_module
from pkgutil import iter_modules

from tests.table.rows import ROWS, TORCH_ROWS, Draw

__all__ = ["ROWS", "TORCH_ROWS", "Draw"]

for _module in iter_modules(__path__):
    if _module.name != "orders":  # it reads the finished table
        import_module(f"{__name__}.{_module.name}")
