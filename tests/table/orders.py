"""Which rows have derivatives."""

import random

from tests.table import ROWS, Draw
from tests.table.rows import results_of


def _kinds(row):
    """Return the kinds of dtype that the row gives for real input."""
    draws = (row.draw(Draw(random.Random(seed), "float64", smooth=True)) for seed in range(4))
    return {
        getattr(y, "dtype", bool).kind
        for call in draws
        for y in results_of(row.expected(*call))
        if hasattr(y, "dtype")
    }


DIFFERENTIABLE = [
    name
    for name, row in ROWS.items()
    if row.gradient and "float64" in row.dtypes and _kinds(row) & {"f", "c"}
]
