"""Mixed precision."""

import math
import warnings

import pytest

import compat
from tests.helpers import dtype_of, values


def test_autocast_narrows_or_warns(compat_device):
    x = compat.ones((2, 2), device=compat_device)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(2):
            with compat.autocast(compat_device, "bfloat16"):
                inside = compat.matmul(x, x)
                with compat.autocast(compat_device, enabled=False):
                    assert dtype_of(compat.matmul(x, x)) == "float32"
    outcome = (dtype_of(inside), [(w.category, w.filename) for w in caught])
    assert outcome in [("bfloat16", []), ("float32", [(compat.CompatWarning, __file__)])]
    assert dtype_of(compat.matmul(x, x)) == "float32"


def optimizer_for(backend, device):
    start = compat.ones(2, device=device)
    if backend.name == "torch":
        weight = backend.native.nn.Parameter(start)
        return weight, backend.native.optim.SGD([weight], 0.25)
    weight = backend.native.base.framework.EagerParamBase.from_tensor(start)
    return weight, backend.native.optimizer.SGD(0.25, [weight])


def test_the_scaler_skips_overflows_and_grows(compat_backend, compat_device, capfd):
    weight, optimizer = optimizer_for(compat_backend, compat_device)
    scaler = compat.GradScaler(compat_device, init_scale=8, growth_interval=2)
    history = []
    for factor in (1, math.inf, 1, 1):
        compat.zero_grad(weight)
        compat.backward(scaler.scale(compat.sum(weight * factor)))
        scaler.step(optimizer)
        scaler.update()
        history.append((values(weight)[0], scaler.get_scale()))
    assert history == [(0.75, 8), (0.75, 4), (0.5, 4), (0.25, 8)]
    state = {
        "scale": 8,
        "growth_factor": 2,
        "backoff_factor": 0.5,
        "growth_interval": 2,
        "_growth_tracker": 0,
    }
    assert scaler.state_dict() == state
    assert capfd.readouterr().out == ""


def test_unscaling_happens_once(compat_backend):
    weight, optimizer = optimizer_for(compat_backend, "cpu")
    scaler = compat.GradScaler("cpu")
    compat.backward(scaler.scale(compat.sum(weight)))
    scaler.unscale_(optimizer)
    assert values(weight.grad) == [1, 1]
    with pytest.raises(RuntimeError, match="already"):
        scaler.unscale_(optimizer)


def test_a_disabled_scaler_does_nothing(compat_backend):
    scaler, loss = compat.GradScaler(enabled=False), compat.ones(())
    assert scaler.scale(loss) is loss
    assert (scaler.get_scale(), scaler.state_dict(), scaler.is_enabled()) == (1, {}, False)
