"""compat under `paddle.jit.to_static`."""

import sys
import textwrap

import pytest

from tests import compiled
from tests.helpers import ROOT, paddle_before, run, run_script


@pytest.fixture(autouse=True)
def trace_every_graph(monkeypatch):
    if paddle_before(3, 3):
        pytest.xfail("tracing is supported from Paddle 3.3")
    monkeypatch.setenv("MIN_GRAPH_SIZE", "0")  # or Paddle runs a short graph eagerly


def require_count(found, expected):
    if found != expected and sys.version_info >= (3, 12):
        pytest.xfail("from Python 3.12 Paddle's tracer splits at every comprehension")
    assert found == expected


@pytest.mark.parametrize("function", [function.__name__ for function in compiled.FUNCTIONS])
def test_one_graph(function):
    # In a fresh process, since the tracer's caches distort later counts.
    code = f"""
        import paddle, compat
        from paddle.jit.sot.opcode_translator.executor.executor_cache import OpcodeExecutorCache
        from paddle.jit.sot.symbolic.compile_cache import CompileSIRCache
        from tests.compiled import arguments, {function} as function
        inputs = arguments()
        for full_graph in (False, True):
            result = paddle.jit.to_static(function, full_graph=full_graph)(*inputs)
            assert compat.allclose(result, function(*inputs), atol=1e-6)
        print(len(CompileSIRCache().cache), OpcodeExecutorCache().translate_count)
    """
    require_count(run_script(code, cwd=ROOT), "1 1")


def test_a_changing_batch_is_traced_twice():
    code = """
        import paddle, compat
        from paddle.jit.sot.opcode_translator.executor.executor_cache import OpcodeExecutorCache
        from tests.compiled import any_batch, needs_the_batch_size
        def translations(function):
            traced, before = paddle.jit.to_static(function), OpcodeExecutorCache().translate_count
            for size in (2, 3, 5, 6):
                x = compat.randn((size, 4))
                compat.testing.assert_close(traced(x), function(x))
            return OpcodeExecutorCache().translate_count - before
        translations(needs_the_batch_size)
        print(translations(any_batch))
    """
    assert run_script(code, cwd=ROOT) == "2"


def test_an_unknown_size_gives_the_eager_result_or_an_error():
    names = "roll diff tril triu linalg.diagonal flip tile repeat pad concat reshape take split var"
    result = run(
        "-m", "conformance.tracing", "paddle", "--unknown", "any", *names.split(), cwd=ROOT
    )
    *refusals, summary = result.stdout.splitlines()
    assert summary.endswith(" 0 wrong"), result.stdout
    assert all("UnknownSizeError" in line for line in refusals), result.stdout
    assert not {"roll", "tril", "linalg.diagonal"} & {line.partition(":")[0] for line in refusals}


def test_one_unknown_size_can_be_handed_to_view():
    import paddle

    import compat
    from compat.torch._table import ATTRIBUTES, METHODS

    def heads(x):
        batch, width = ATTRIBUTES["shape"].get(x)
        return METHODS["view"](x, batch, 2, width // 2)

    with compat.use_backend("paddle"):
        x = paddle.arange(12.0).reshape([3, 4])
        (found,) = compiled.exported(heads, ((x,), {}), 0, alone=True)
    assert found.tolist() == x.reshape([3, 2, 2]).tolist()


@pytest.mark.parametrize("network", ["conv_net", "transformer"])
def test_a_module_is_one_graph_and_exports(network, tmp_path):
    code = f"""
        import copy, paddle, compat
        from paddle.jit.sot.symbolic.compile_cache import CompileSIRCache
        from tests.networks import batch, {network} as network
        model, x = network(compat.nn).double().eval(), compat.asarray(batch(network, 0)[0])
        for full_graph in (False, True):
            traced = paddle.jit.to_static(copy.deepcopy(model), full_graph=full_graph)
            compat.testing.assert_close(traced(x), model(x))
        paddle.jit.save(traced, {str(tmp_path / "model")!r}, input_spec=[x])
        loaded = paddle.jit.load({str(tmp_path / "model")!r})
        compat.testing.assert_close(loaded(x), model(x), atol=1e-5)
        spec = paddle.static.InputSpec([None, *x.shape[1:]], x.dtype)
        exported = paddle.jit.to_static(copy.deepcopy(model), [spec], full_graph=True)
        for part in (x, x[:1]):
            compat.testing.assert_close(exported(part), model(part))
        print(len(CompileSIRCache().cache))
    """
    require_count(run_script(code, cwd=ROOT), "1")


@pytest.mark.parametrize("full_graph", [False, True])
def test_running_statistics_and_devices_inside_a_trace(full_graph, tmp_path):
    code = f"""
        import paddle, compat
        class Model(compat.nn.Module):
            def __init__(self):
                super().__init__()
                self.norm = compat.nn.BatchNorm1d(1, momentum=0.5)
            def forward(self, x):
                return self.norm(x) + compat.ones(1, device=compat.device_of(x))
        model = paddle.jit.to_static(Model(), full_graph={full_graph})
        for _ in range(2):
            compat.backward(compat.sum(model(compat.asarray([[1.0], [3.0]]))))
        norm = model.norm
        print(norm.running_mean.item(), norm.num_batches_tracked.item(), norm.bias.grad.item())
    """
    (tmp_path / "model.py").write_text(textwrap.dedent(code))  # full_graph reads the source
    result = run(tmp_path / "model.py")
    assert result.stdout.strip() == "1.5 2 4.0", result.stderr


def test_torchs_spellings_trace_as_a_full_graph(tmp_path):
    code = """
        import paddle, compat.torch as torch
        def function(x):
            y = torch.nn.functional.relu(torch.flatten(torch.transpose(x, 1, 2), 1))
            return torch.linalg.vector_norm(torch.cat([y, torch.add(y, 1)], dim=1), dim=1)
        x = paddle.ones([1, 2, 1]) * 3
        print(round(paddle.jit.to_static(function, full_graph=True)(x).item() ** 2))
    """
    (tmp_path / "model.py").write_text(textwrap.dedent(code))  # full_graph reads the source
    result = run(tmp_path / "model.py")
    assert result.stdout.strip() == "50", result.stderr
