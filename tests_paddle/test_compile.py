"""compat under `paddle.jit.to_static`."""

import sys
import textwrap

import pytest

from tests import compiled
from tests.helpers import ROOT, paddle_before, run, run_script

# From Python 3.12 Paddle's tracer splits at every comprehension. The results must still be right.
SPLITS = sys.version_info >= (3, 12)


@pytest.mark.parametrize("function", [function.__name__ for function in compiled.FUNCTIONS])
def test_one_graph(function):
    if paddle_before(3, 3):
        pytest.xfail("tracing is supported from Paddle 3.3")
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
    assert run_script(code, cwd=ROOT) == "1 1" or SPLITS


@pytest.mark.parametrize("network", ["conv_net", "transformer"])
def test_a_module_is_one_graph_and_exports(network, tmp_path):
    if paddle_before(3, 3):
        pytest.xfail("tracing is supported from Paddle 3.3")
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
        print(len(CompileSIRCache().cache))
    """
    assert run_script(code, cwd=ROOT) == "1" or SPLITS


@pytest.mark.parametrize("full_graph", [False, True])
def test_running_figures_and_devices_inside_a_trace(full_graph, tmp_path):
    if paddle_before(3, 3):
        pytest.xfail("tracing is supported from Paddle 3.3")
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
