"""Every tensor function against NumPy and finite differences."""

import inspect
import random

import pytest
from hypothesis import given, strategies as st

import compat
from tests.helpers import old_paddle_may_refuse
from tests.table import ROWS, Draw
from tests.table.checks import check_derivatives, check_values

# These make tensors from other data, or return none. Their tests are in files of their own.
TESTED_ELSEWHERE = {"creation", "random", "datatypes", "checks"}
CONVERSIONS = {
    "assign",
    "data_ptr",
    "device",
    "from_dlpack",
    "from_numpy",
    "to_numpy",
    "fft.fftfreq",
    "fft.rfftfreq",
}
DIFFERENTIABLE = [name for name, row in ROWS.items() if row.gradient]


def test_every_function_has_a_row():
    namespaces = {
        "": compat,
        "linalg.": compat.linalg,
        "fft.": compat.fft,
        "nn.functional.": compat.nn.functional,
    }
    functions = {
        prefix + name
        for prefix, namespace in namespaces.items()
        for name, value in inspect.getmembers(namespace)
        if inspect.isfunction(value)
        and value.__module__.startswith(("compat._ops", "compat._ops.linalg", "compat._ops.nn"))
        and value.__module__.rpartition(".")[2] not in TESTED_ELSEWHERE
    }
    assert functions - CONVERSIONS - set(ROWS) == set()
    assert len(functions) > 200


@pytest.mark.parametrize("name", ROWS)
@given(source=st.randoms(use_true_random=False))
def test_values_shapes_and_dtypes(compat_backend, name, source):
    row = ROWS[name]
    # One drawing serves every dtype, so that none is left to chance.
    seed = source.getrandbits(32)
    for dtype in row.dtypes:
        with old_paddle_may_refuse():
            check_values(row, Draw(random.Random(f"{seed}{dtype}"), dtype, special=row.special))


@pytest.mark.parametrize("name", DIFFERENTIABLE)
@given(source=st.randoms(use_true_random=False))
def test_gradients(compat_backend, name, source):
    row = ROWS[name]
    for dtype in sorted({"float64", "complex128"} & set(row.dtypes)):
        with old_paddle_may_refuse():
            check_derivatives(row, Draw(source, dtype, smooth=True))
