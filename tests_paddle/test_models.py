"""compat's modules under Paddle's own tools, and in adopted code."""

import paddle
import pytest

import compat
from compat import nn
from tests.helpers import assert_close, paddle_before, run


@pytest.fixture(autouse=True)
def _on_a_current_paddle(_on_paddle):
    if paddle_before(3, 3):
        pytest.skip("needs Paddle 3.3")


def test_a_module_has_the_methods_of_a_layer():
    model, outputs = nn.Sequential(nn.Linear(3, 2), nn.BatchNorm1d(2)), []
    assert paddle.summary(model, (2, 3))["total_params"] == (3 + 1) * 2 + 2 * 2
    assert model.sublayers() == list(model)
    assert not list(model.parameters(include_sublayers=False))
    model.set_state_dict({**model.state_dict(), "0.bias": compat.ones(2)})
    model[0].register_forward_post_hook(lambda layer, args, y: outputs.append(y.tolist()))
    model(compat.zeros((2, 3)))
    assert outputs == [[[1, 1], [1, 1]]]


def test_a_model_exports_for_any_batch_size(tmp_path):
    layers = nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.Flatten(), nn.Linear(8, 1)
    model, x = nn.Sequential(*layers).eval(), compat.randn((3, 1, 4, 4))
    path = str(tmp_path / "model")
    paddle.jit.save(model, path, input_spec=[paddle.static.InputSpec([None, 1, 4, 4])])
    assert_close(paddle.jit.load(path)(x), compat.to_numpy(model(x)), 1e-5)


def test_adopted_code_sees_nothing_of_a_layer(tmp_path):
    (tmp_path / "script.py").write_text(
        "from torch import nn\n"
        "layer = nn.Linear(1, 1)\n"
        "names = 'full_name', 'sublayers', '_transform', '_helper', '_sub_layers', 'astype'\n"
        "print(any(hasattr(layer, name) for name in names), type(layer) is nn.Linear)\n"
    )
    result = run("-m", "compat", "run", "--backend", "paddle", tmp_path / "script.py")
    assert result.stdout.split() == ["False", "True"], result.stderr
