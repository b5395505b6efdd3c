"""Structural pruning, which follows the autograd graph to find the channels that go together."""

import torch
import torch_pruning as tp
from torch import nn

from ._common import trained

PINS = ["torch-pruning==1.6.1"]
REFUSED = "grad_fn.next_functions"
ADOPT = ["torch_pruning"]


def prune_and_train():
    body = nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.Conv2d(8, 8, 3), nn.Flatten()
    model, images = nn.Sequential(*body, nn.Linear(32, 3)), torch.randn(4, 3, 6, 6)
    importance = tp.importance.GroupMagnitudeImportance()
    tp.pruner.BasePruner(
        model, images, importance, pruning_ratio=0.5, ignored_layers=[model[-1]]
    ).step()
    return trained(model, lambda: model(images).square().mean())
