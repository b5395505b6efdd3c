"""Under `paddle.jit`, adopted code gives its eager result or an error."""

import copy
import importlib
import sys

import numpy as np
import pytest

import compat
from compat._adopt import importing
from tests.adoption.running import require_paddle

SOURCE = """
import torch
from torch import nn

def pieces(x): return (x * 2).split(1)[0].sum()
def through_an_alias(x):
    y = x * 1; z = y; y += 1
    return z.sum()
def through_a_view(x):
    y = x * 1; v = y[:, 1]; v *= 3; y[0, 0] = 5; y[y > 2] = 0
    return y + v.sum()
def by_size(x): return x.max(1).values / x.shape[0]
def by_value(x): return x * 2 if x.sum() > 12 else x
def into_its_input(x): return x.add_(1)
columns = lambda x: x.split(1, 1)[0]

class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.mix = nn.LayerNorm(4), nn.Linear(4, 12)
    def forward(self, x):
        q, k, v = self.mix(self.norm(x)).chunk(3, dim=-1)
        y = (q @ k.transpose(-1, -2) * 0.5).softmax(-1) @ v
        y += x
        return y.relu_()
block = Block()
"""
REFUSED = {
    "bytecode": set(),
    "source": {"by_value", "into_its_input"},
    "any batch": {"by_value", "into_its_input", "by_size", "pieces", "through_a_view"},
}
NAMES = [*sorted(REFUSED["any batch"]), "through_an_alias", "columns", "block"]


@pytest.fixture
def module(tmp_path, monkeypatch):
    require_paddle()
    (tmp_path / "traced.py").write_text(SOURCE)
    monkeypatch.setenv("MIN_GRAPH_SIZE", "0")
    with compat.use_backend("paddle"):
        loaded = importlib.util.module_from_spec(
            importing.spec_for("traced", str(tmp_path / "traced.py"))
        )
        monkeypatch.setitem(sys.modules, "traced", loaded)
        loaded.__loader__.exec_module(loaded)
        yield loaded


def batch(size):
    return compat.asarray(np.arange(size * 4, dtype="float32").reshape(size, 4) / 7)


@pytest.mark.parametrize("mode", REFUSED)
@pytest.mark.parametrize("name", NAMES)
def test_to_static(module, name, mode):
    paddle, eager = compat.get_backend().native, getattr(module, name)
    spec = [paddle.static.InputSpec([None, 4])] if mode == "any batch" else None
    traced = paddle.jit.to_static(copy.deepcopy(eager), spec, full_graph=mode != "bytecode")
    if name in REFUSED[mode]:
        with pytest.raises((compat.UnsupportedError, TypeError)):
            traced(batch(3))
    for size in () if name in REFUSED[mode] else (3, 5, 6):
        np.testing.assert_allclose(
            traced(batch(size)).numpy(), eager(batch(size)).numpy(), 1e-5, 1e-6
        )


def test_a_saved_model(module, tmp_path):
    paddle, path = compat.get_backend().native, str(tmp_path / "model")
    expected = module.block(batch(5)).numpy()
    paddle.jit.save(module.block, path, [paddle.static.InputSpec([None, 4])])
    np.testing.assert_allclose(paddle.jit.load(path)(batch(5)).numpy(), expected, 1e-5, 1e-6)
