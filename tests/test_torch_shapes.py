"""What the table does not show of torch's functions on shapes: attributes, sharing, mistakes."""

import numpy as np
import pytest

import compat
import compat.torch as torch
from compat.torch._table import ATTRIBUTES, METHODS
from tests.helpers import paddle_before


@pytest.fixture(autouse=True)
def current_backend(compat_backend):
    if paddle_before(3, 3):
        pytest.skip("compat.torch is for Paddle 3.3 and later")


@pytest.mark.parametrize(
    ("name", "shape", "reference"),
    [
        ("T", (2, 3, 4), np.transpose),
        ("mT", (2, 3, 4), lambda x: x.swapaxes(1, 2)),
        ("H", (2, 3), lambda x: x.T.conj()),
        ("mH", (2, 3, 4), lambda x: x.swapaxes(1, 2).conj()),
    ],
)
def test_transposes(name, shape, reference):
    array = np.random.default_rng(0).random(shape) * (1 + 2j)
    found = ATTRIBUTES[name].get(torch.tensor(array))
    np.testing.assert_array_equal(compat.to_numpy(found), reference(array))


def test_arrays_are_shared_or_copied():
    array = np.zeros(1)
    tensors = [make(array) for make in (torch.from_numpy, torch.as_tensor, torch.tensor)]
    array[0] = 1
    assert [x.item() for x in tensors] == [1, 1, 0]


def test_tensors_in_a_list_count_as_numbers():
    x = torch.tensor([torch.ones(1, requires_grad=True), torch.zeros(1, 1), 2])
    assert (x.tolist(), x.dtype, compat.requires_grad(x)) == ([1, 0, 2], torch.float32, False)


def test_the_gradient_of_as_strided_scatter():
    x, source = torch.ones(4, requires_grad=True), torch.ones(2, requires_grad=True)
    y = torch.as_strided_scatter(x, source, (2,), (2,), 1)
    found = compat.grad(y, [x, source], torch.arange(1.0, 5.0))
    assert [g.tolist() for g in found] == [[1, 0, 3, 0], [2, 4]]


def test_as_strided_follows_the_layout():
    x = torch.t(torch.reshape(torch.arange(6), (2, 3)))
    assert torch.as_strided(x, (2, 2), (1, 3)).tolist() == [[0, 3], [1, 4]]
    with pytest.raises(compat.UnsupportedError, match="no element of its input"):
        torch.as_strided(torch.select(x, 0, 0), (2,), (1,))


# Each is an expression over m, a 2 x 3 matrix.
MISTAKES = """
    gather(m, 1, tensor([[-1]])); gather(m, 1, tensor([[3]])); gather(m, 1, zeros(3, 1, dtype=long))
    index_select(m, 0, tensor([-1])); scatter(m, 0, tensor([[2]]), 1.0); take(m, tensor([6]))
    scatter_add(m, 0, zeros(1, 4, dtype=long), ones(1, 4)); scatter(m, 0, tensor([[0]]), m > 0)
    index_add(m, 0, tensor([0]), m); index_add(m, 0, tensor([0, 2]), m); masked_fill(m, m, 0)
    masked_fill(m, m > 0, ones(1)); masked_scatter(m, m > 0, ones(5)); put(m, tensor([0]), m)
    scatter_reduce(m, 0, tensor([[0]]), m, "median"); slice_scatter(m, ones(3), 0, 0, 1)
    view(m, 4); view(m, -1, -1); expand(m, 3, 3); expand(m, -1, 2, 3); repeat(m, 2); t(m[None])
    transpose(m, 0, 2); flatten(m, 1, 0); unflatten(m, 1, (2, 2)); narrow(m, 1, 2, 2)
    select(m, 0, 2); unfold(m, 1, 4, 1); chunk(m, 0); hsplit(m, 2); diagonal(m, 0, 1, 1)
    zeros(); zeros(2, -1); arange(3, 1); tensor([m]); zeros(1, layout=sparse_coo); diag(m[None])
"""


@pytest.mark.parametrize(
    "expression", [text.strip() for text in MISTAKES.strip().replace("\n", ";").split(";")]
)
def test_mistake(expression):
    names = {**METHODS, **vars(torch), "long": torch.long, "sparse_coo": torch.sparse_coo}
    with pytest.raises(RuntimeError) as caught:
        eval(expression, {**names, "m": torch.ones(2, 3)})
    assert "Hint:" not in str(caught.value)  # a message of ours, not one from Paddle's C++


@pytest.mark.parametrize("count", [2, 3, 4])
def test_a_scattered_product_of_zeros_has_its_mixed_derivative(count):
    """The product of 5, 2 and some zeros, differentiated once by each zero, is 10."""
    with compat.autograd.higher_order():
        zeros = [torch.zeros(1, requires_grad=True) for _ in range(count)]
        factors = torch.cat([*zeros, torch.full((1,), 2.0)])
        index = torch.zeros(count + 1, dtype=torch.int64)
        y = torch.scatter_reduce(torch.full((1,), 5.0), 0, index, factors, "prod")
        for zero in zeros:
            (y,) = compat.grad(compat.sum(y), [zero], create_graph=True)
    assert y.item() == pytest.approx(10)


def test_linspace_is_truncated_to_torchs_integers():
    real = pytest.importorskip("torch")
    for steps in range(300):  # as the time steps of a diffusion model are made
        found = compat.astype(torch.linspace(0, 999, steps), "int64")
        assert found.tolist() == real.linspace(0, 999, steps).long().tolist()
