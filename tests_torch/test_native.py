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


def test_an_optimizer_is_torchs_own_kind():
    x, steps = compat.nn.Parameter(compat.ones(1)), []
    optimizer = compat.optim.SGD([x], lr=1.0)
    assert isinstance(optimizer, torch.optim.Optimizer)
    optimizer.register_step_post_hook(lambda *_: steps.append(x.item()))
    schedule = torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.5)
    x.grad = compat.ones(1)
    for _ in range(3):
        optimizer.step()
        schedule.step()
    assert steps == [0, -0.5, -0.75]
