"""compat under torch's compiler and function transforms."""

import pytest
import torch

import compat
from tests import compiled, networks
from tests.helpers import run_script


@pytest.mark.parametrize("function", compiled.FUNCTIONS)
def test_one_graph(function):
    graphs = []
    traced = torch.compile(
        function, fullgraph=True, backend=lambda graph, _: graphs.append(graph) or graph
    )
    torch.testing.assert_close(traced(*compiled.arguments()), function(*compiled.arguments()))
    assert len(graphs) == 1


def test_the_compiler_sees_higher_order_change():
    graphs = []
    traced = torch.compile(
        lambda x: compat.nn.functional.layer_norm(x, 2),
        fullgraph=True,
        backend=lambda graph, _: graphs.append(graph.code) or graph,
    )
    traced(torch.rand(2))
    with compat.autograd.higher_order():
        traced(torch.rand(2))
    assert ["layer_norm" in code for code in graphs] == [True, False]


def test_vmap_and_subclasses():
    x = torch.nn.Parameter(torch.rand(3, 2))
    torch.testing.assert_close(
        torch.vmap(lambda row: compat.sum(compat.exp(row)))(x), x.exp().sum(1)
    )


@pytest.mark.xfail(torch.__version__ < "2.13", reason="load the backend first there", strict=False)
def test_the_first_use_may_be_inside_a_trace():
    code = """
        import torch, compat
        def mixed(x):
            row = compat.take(x, torch.tensor([-1]), axis=0)
            return compat.matmul(row, compat.mean(x, axis=1))
        traced = torch.compile(mixed, fullgraph=True, backend="eager")
        print(traced(torch.ones(2, 2, dtype=int)).item())
    """
    assert run_script(code) == "2.0"


@pytest.mark.parametrize("network", [networks.conv_net, networks.transformer])
def test_a_module_is_one_graph(network):
    model, x = network(compat.nn), torch.asarray(networks.batch(network, 0)[0])
    traced = torch.compile(model.double(), fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(traced(x), model(x))
