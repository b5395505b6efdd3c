"""Ordinal regression with the CORAL and CORN losses."""

import torch
from coral_pytorch import dataset, layers, losses
from torch import nn

from ._common import trained

PINS = ["coral-pytorch==1.4.0"]
ADOPT = ["coral_pytorch"]


def coral():
    model = nn.Sequential(nn.Linear(4, 6), nn.Tanh(), layers.CoralLayer(6, 5))
    x, levels = torch.randn(12, 4), dataset.levels_from_labelbatch(torch.randint(5, (12,)), 5)
    result = trained(model, lambda: losses.coral_loss(model(x), levels))
    return result, dataset.proba_to_label(model(x).sigmoid())


def corn():
    model, x, ranks = nn.Linear(4, 4), torch.randn(12, 4), torch.randint(5, (12,))
    result = trained(model, lambda: losses.corn_loss(model(x), ranks, 5))
    return result, dataset.corn_label_from_logits(model(x))
