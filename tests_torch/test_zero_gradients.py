"""torch gives some gradients of zeros no memory. They must still read and write as zeros."""

import pytest

import compat
from tests.helpers import leaf, values


@pytest.fixture
def x():
    return leaf([1.0, -2.0])


def total_slope(x):
    return compat.sum(compat.grad(compat.sum(compat.abs(x)), x, create_graph=True)[0])


def test_that_of_sign_is_an_ordinary_tensor(x):
    compat.backward(compat.sum(compat.sign(x)))
    assert x.grad.tolist() == [0, 0]


def test_one_from_grad_can_be_read_and_written(x):
    (curvature,) = compat.grad(total_slope(x), x)
    assert curvature.tolist() == [0, 0]
    compat.assign(curvature, 1)
    assert values(curvature) == [1, 1]


def test_one_from_backward_can_be_converted_and_saved(x, tmp_path):
    compat.backward(total_slope(x))
    compat.save([x.grad], tmp_path / "gradient")
    assert values(x.grad) == values(compat.load(tmp_path / "gradient")[0]) == [0, 0]
