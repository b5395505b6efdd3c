"""Equivariant networks for molecules, with masks, nearest neighbours and bonds."""

import torch
from egnn_pytorch import EGNN_Network

from ._common import with_gradients

PINS = ["egnn-pytorch==0.2.8", "einops==0.8.2"]
ADOPT = ["egnn_pytorch", "einops"]


def molecules():
    options = {"num_nearest_neighbors": 4, "num_adj_degrees": 2, "adj_dim": 4, "norm_coors": True}
    model = EGNN_Network(num_tokens=5, dim=8, depth=2, init_eps=0.2, **options).double()
    places, index = torch.randn(2, 7, 3).double().requires_grad_(), torch.arange(7)
    bonds, mask = (index[:, None] - index).abs() <= 1, index < torch.tensor([[7], [6]])
    found = model(torch.randint(5, (2, 7)), places, adj_mat=bonds, mask=mask)
    return with_gradients(found, places, model)
