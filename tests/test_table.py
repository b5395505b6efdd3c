"""Every tensor function against NumPy or real torch, and against finite differences."""

import inspect
from importlib import import_module

import pytest

from compat.torch._names import names_in
from compat.torch._table import METHODS
from tests.helpers import current_torch, native_torch, paddle_before
from tests.table import ROWS, TORCH_ROWS, passes
from tests.table.elsewhere import WITHOUT_A_ROW

ALL = [*ROWS.values(), *TORCH_ROWS.values()]
DIFFERENTIABLE = [row for row in ALL if row.gradient and "float64" in row.dtypes]
NAMESPACES = ("", ".linalg", ".fft", ".nn.functional")
# torch 2.6 lacks the first three, and does not broadcast the first operand of the others.
NEW_IN_TORCH = ("grouped_mm", "linear_cross_entropy", "_foreach_clone", "isclose", "allclose")


def public_functions():
    """Yield the path and the function of each, in whatever file it is defined."""
    for path in (*NAMESPACES, *(f".torch{name}" for name in (*NAMESPACES, ".special"))):
        for name, value in vars(import_module(f"compat{path}")).items():
            is_helper = path.startswith(".torch") and name not in names_in(path[1:])
            if inspect.isfunction(value) and not name.startswith("_") and not is_helper:
                yield f"compat{path}.{name}", value
    for name, value in METHODS.items():
        yield f"Tensor.{name}", value


def test_every_function_has_a_row():
    # A row also stands for aliases, and for the method and the in-place form that are derived.
    covered = {inspect.unwrap(row.function()) for row in ALL}
    lacking = [path for path, f in public_functions() if inspect.unwrap(f) not in covered]
    names = {path.rpartition(".")[2] for path in lacking}
    assert [path for path in lacking if path.rpartition(".")[2] not in WITHOUT_A_ROW] == []
    assert WITHOUT_A_ROW - names == set(), "these have a row, or are gone"


@pytest.fixture
def row(compat_backend, request):
    if request.param.name in TORCH_ROWS:
        current_torch() if request.param.name.endswith(NEW_IN_TORCH) else native_torch()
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
