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


def test_torchs_tools_recognise_the_layers():
    nn = compat.nn
    model = nn.Sequential(nn.Conv2d(2, 2, 1), nn.BatchNorm2d(2))
    x = torch.rand(4, 2, 3, 3)
    torch.optim.swa_utils.update_bn([x], model)
    torch.testing.assert_close(model[1].running_mean, model[0](x).mean((0, 2, 3)))
    assert type(torch.nn.SyncBatchNorm.convert_sync_batchnorm(model)[1]) is torch.nn.SyncBatchNorm
    wide = nn.Conv2d(2, 2, 3).to(memory_format=torch.channels_last)
    assert not wide.weight.is_contiguous()
    assert nn.Linear(1, 1).to("meta").weight.is_meta
    assert nn.Linear(1, 1).to(torch.device("meta")).weight.is_meta


def test_torchs_load_hooks_see_every_key():
    utils, old = torch.nn.utils, {"0.weight_g": torch.ones(1, 1), "0.weight_v": torch.ones(1, 4)}
    model = compat.nn.Sequential(
        utils.parametrizations.weight_norm(compat.nn.Linear(4, 1, bias=False)),
        torch.nn.LazyLinear(1, bias=False),
    )
    model.load_state_dict({**old, "1.weight": torch.full((1, 1), 3.0)})
    assert model(torch.ones(4)).tolist() == [6]


def test_torchs_own_to_runs(monkeypatch):
    calls, own = [], torch.nn.Module.to
    monkeypatch.setattr(torch.nn.Module, "to", lambda *args: calls.append(args[1:]) or own(*args))
    assert compat.nn.Linear(1, 1).to("float64", compat.Device("cpu")).weight.dtype == torch.float64
    assert calls == [("cpu", torch.float64, False)]


def test_a_module_takes_dtypes_that_only_torch_has():
    model = compat.nn.Linear(2, 2).to(torch.float8_e4m3fn)
    assert model.weight.dtype == torch.float8_e4m3fn
    model.load_state_dict({key: torch.ones_like(x) for key, x in model.state_dict().items()})
    assert model.float().bias.tolist() == [1, 1]
