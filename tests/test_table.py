"""Every tensor function against NumPy or real torch, and against finite differences."""

import inspect

import pytest

import compat
from tests.helpers import native_torch, paddle_before
from tests.table import ROWS, TORCH_ROWS, passes

ALL = [*ROWS.values(), *TORCH_ROWS.values()]
DIFFERENTIABLE = [row for row in ALL if row.gradient and "float64" in row.dtypes]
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


@pytest.fixture
def row(compat_backend, request):
    if request.param.name in TORCH_ROWS:
        native_torch()
        if paddle_before(3, 3):
            pytest.skip("compat.torch is for Paddle 3.3 and later")
    return request.param


def over(rows):
    return pytest.mark.parametrize("row", rows, indirect=True, ids=lambda row: row.name)


@over(ALL)
def test_values(row):
    passes.values(row)


@over([row for row in ALL if "float32" in row.dtypes])
def test_long_tensors_with_nan(row):
    passes.long_tensors_with_nan(row)


@over([row for row in ALL if row.gradient])
def test_first_order(row):
    passes.first_order(row)


@over(DIFFERENTIABLE)
def test_gradient_by_each_result(row):
    passes.gradient_by_each_result(row)


@over(DIFFERENTIABLE)
def test_empty_inputs(row):
    passes.empty_inputs(row)


@over([row for row in DIFFERENTIABLE if {"float16", "bfloat16"} & set(row.dtypes)])
def test_narrow_gradients(row):
    passes.narrow_gradients(row)


@over(DIFFERENTIABLE)
def test_every_order(row):
    passes.every_order(row)


@over(DIFFERENTIABLE)
def test_right_or_refused_outside_the_mode(row):
    passes.right_or_refused_outside_the_mode(row)
