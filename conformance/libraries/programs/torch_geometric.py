"""Twelve graph convolutions, pooling, batches of graphs, and utilities."""

from functools import partial

import torch
from torch_geometric import nn, utils
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader

from ._common import through, with_gradients

PINS = ["torch-geometric==2.8.1"]
ADOPT = ["torch_geometric"]
NEEDS = ["aiohttp", "fsspec", "jinja2", "psutil", "pyparsing", "requests", "tqdm", "xxhash"]


def _graph(nodes=7):
    edges = utils.to_undirected(torch.randint(nodes, (2, 12)), num_nodes=nodes)
    return torch.randn(nodes, 4), edges


def _convolved(make):
    return through(make(), *_graph())


def batches_and_pooling():
    loader = DataLoader([Data(*_graph(nodes)) for nodes in (3, 5, 6, 4)], 3, shuffle=True)
    batch, convolution, top = next(iter(loader)), nn.GraphConv(4, 6), nn.TopKPooling(6)
    hidden = convolution(batch.x, batch.edge_index)
    x, edges, _, owners, *_ = top(hidden, batch.edge_index, batch=batch.batch)
    pooled = [pool(x, owners) for pool in (nn.global_mean_pool, nn.global_max_pool)]
    return with_gradients([pooled, edges, utils.to_dense_batch(x, owners)], convolution, top)


def utilities():
    x, edges = _graph()
    return [
        utils.degree(edges[0]),
        utils.get_laplacian(edges, normalization="sym"),
        utils.k_hop_subgraph(0, 2, edges, relabel_nodes=True),
        utils.dense_to_sparse(utils.to_dense_adj(edges)),
        utils.softmax(x, torch.tensor([0, 0, 1, 1, 1, 2, 2])),
    ]


LAYERS = {
    "gcn": lambda: nn.GCNConv(4, 6),
    "sage": lambda: nn.SAGEConv(4, 6, aggr=["mean", "max", "std"]),
    "gat": lambda: nn.GATConv(4, 6, heads=2, dropout=0.2),
    "gat_v2": lambda: nn.GATv2Conv(4, 6, heads=2),
    "gin": lambda: nn.GINConv(nn.MLP([4, 6, 6]), train_eps=True),
    "transformer": lambda: nn.TransformerConv(4, 6, heads=2, beta=True),
    "chebyshev": lambda: nn.ChebConv(4, 6, K=3),
    "edge": lambda: nn.EdgeConv(torch.nn.Linear(8, 6)),
    "gated": lambda: nn.GatedGraphConv(6, 2),
    "arma": lambda: nn.ARMAConv(4, 6, num_stacks=2, num_layers=2),
    "appnp": lambda: nn.APPNP(3, 0.1),
    "deeper": lambda: nn.GENConv(4, 6, learn_t=True),
}
PROGRAMS = {name: partial(_convolved, make) for name, make in LAYERS.items()}
