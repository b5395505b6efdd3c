"""Bayesian layers with sampled weights, trained with a Kullback-Leibler term."""

import torch
import torchbnn as bnn
from torch import nn

from ._common import trained

PINS = ["torchbnn==1.2"]
ADOPT = ["torchbnn"]


def training():
    body = bnn.BayesConv2d(0, 0.1, 2, 4, 3), bnn.BayesBatchNorm2d(0, 0.1, 4), nn.Tanh()
    model = nn.Sequential(*body, nn.Flatten(), bnn.BayesLinear(0, 0.1, 36, 3))
    images, labels, kl = torch.randn(6, 2, 5, 5), torch.randint(3, (6,)), bnn.BKLLoss()
    fit = nn.CrossEntropyLoss()
    return trained(model, lambda: fit(model(images), labels) + 0.1 * kl(model))
