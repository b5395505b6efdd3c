"""compat as a guest in a process with Paddle."""

import paddle
import pytest

import compat
from tests.helpers import run_script

ON_PADDLE = {"env": {"COMPAT_BACKEND": "paddle"}}


def test_the_import_leaves_signals_logging_and_environment():
    code = """
        import logging, os, signal, compat
        signal.signal(signal.SIGTERM, lambda *_: print("handled"))
        def state():
            root = logging.getLogger()
            variables = map(os.environ.get, ("OMP_NUM_THREADS", "CUSTOM_DEVICE_ROOT"))
            return root.handlers[:], root.level, *variables
        before = state()
        compat.ones(1)
        assert state() == before
        os.kill(os.getpid(), signal.SIGTERM)
        import scipy.special  # which crashes after a bare import of Paddle 2.6
    """
    assert run_script(code, "-W", "error::UserWarning", **ON_PADDLE) == "handled"


def test_the_torch_proxy_is_not_taken_for_torch():
    if not hasattr(paddle, "enable_compat"):
        pytest.xfail("this Paddle has no torch proxy")
    code = """
        import paddle, pytest, compat
        paddle.enable_compat()
        for _ in "before", "after":
            assert compat.available_backends() == ("paddle",)
            with pytest.raises(compat.BackendError, match="proxy"):
                compat.set_backend("torch")
            import torch
        with compat.no_grad():
            print(compat.get_backend().name, compat.backend_of(compat.exp(torch.ones([1]))).name)
    """
    assert run_script(code) == "paddle paddle"


def test_static_mode_is_explained():
    paddle.enable_static()
    try:
        with pytest.raises(compat.BackendError, match="disable_static"):
            compat.asarray([1.0])
    finally:
        paddle.disable_static()


def test_a_native_layer_trains_through_compat():
    layer = paddle.nn.Linear(2, 1)
    compat.backward(compat.sum(layer(compat.ones((3, 2)))))
    assert layer.bias.grad.tolist() == [3]
    compat.zero_grad(layer.parameters())
    assert layer.weight.grad is None


def test_an_integer_result_takes_no_gradient():
    assert not compat.requires_grad(paddle.argsort(compat.ones(2, requires_grad=True)))
