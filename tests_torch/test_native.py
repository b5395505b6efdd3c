"""compat beside native torch code."""

import torch

import compat


def test_a_native_model_trains_through_compat():
    model = torch.nn.Linear(2, 1)
    compat.backward(compat.sum(model(compat.ones((3, 2)))))
    assert model.bias.grad.tolist() == [3]
    compat.zero_grad(model.parameters())
    assert model.weight.grad is None


def test_torchs_own_defaults_do_not_leak_in():
    with torch.device("meta"):
        assert compat.device_of(compat.zeros(1)) == compat.Device("cpu")


def test_a_functions_graph_works_with_native_calls():
    class Double(compat.autograd.Function):
        forward = staticmethod(lambda ctx, x: x * 2)
        backward = staticmethod(lambda ctx, gradient: gradient * 2)

    assert torch.autograd.gradgradcheck(
        Double.apply, torch.rand(2, dtype=torch.float64, requires_grad=True)
    )
