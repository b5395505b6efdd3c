"""The functions of `compat.torch` against real torch."""

import contextlib
import os
import random

import pytest

from compat._registry import overrides
from tests.helpers import native_torch, paddle_before
from tests.table import TORCH_ROWS, Draw
from tests.table.against_torch import check_gradients_like_torch, check_like_torch

SEEDS = range(int(os.environ.get("COMPAT_TEST_EXAMPLES", 3)))


@pytest.fixture
def row(compat_backend, name):
    native_torch()
    if paddle_before(3, 3):
        pytest.skip("compat.torch is for Paddle 3.3 and later")
    return TORCH_ROWS[name]


@pytest.mark.parametrize("name", TORCH_ROWS)
def test_values(row):
    compared = 0
    for dtype in row.dtypes:
        for seed in SEEDS:
            arguments = row.draw(Draw(random.Random(f"{seed}{dtype}"), dtype, special=row.special))
            for mode in (contextlib.nullcontext, overrides.disabled):
                with mode():
                    compared += check_like_torch(row, arguments, dtype)
    assert compared, "torch refused every draw"


@pytest.mark.parametrize("name", [name for name, row in TORCH_ROWS.items() if row.gradient])
def test_gradients(row):
    for dtype in sorted({"float64", "complex128"} & set(row.dtypes)):
        for seed in SEEDS:
            arguments = row.draw(Draw(random.Random(seed), dtype, smooth=True))
            for mode in (contextlib.nullcontext, overrides.disabled):
                with mode():
                    check_gradients_like_torch(row, arguments, dtype)
