"""Telling inputs from outside the training distribution, by four detectors."""

import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from . import _torchvision  # noqa: F401

from pytorch_ood import detector  # isort: skip

PINS = ["pytorch-ood==0.4.0", "torchvision==0.28.0"]
ADOPT = ["pytorch_ood", "torchvision"]
NEEDS = ["pillow", "scipy"]


def detectors():
    body, head = nn.Sequential(nn.Linear(8, 6), nn.Tanh()), nn.Linear(6, 3)
    known = DataLoader(TensorDataset(torch.randn(60, 8), torch.arange(60) % 3), batch_size=20)
    model, x = nn.Sequential(body, head).eval(), 2 * torch.randn(10, 8)
    fitted = detector.Mahalanobis(body), detector.ViM(body, 3, head.weight, head.bias)
    ready = detector.EnergyBased(model), detector.ODIN(model), *[d.fit(known) for d in fitted]
    return [score(x) for score in ready]
