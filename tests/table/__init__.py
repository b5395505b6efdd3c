"""One row for each tensor function: how to draw its arguments, and what NumPy says it gives."""

from tests.table import extensions, layers, standard  # noqa: F401
from tests.table.rows import ROWS, Draw

__all__ = ["ROWS", "Draw"]
