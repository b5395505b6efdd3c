"""compat under `paddle.jit.to_static`."""

import pytest

from tests import compiled
from tests.helpers import ROOT, paddle_before, run_script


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
    assert run_script(code, cwd=ROOT) == "1 1"
