"""More than the gradient from one backward pass: per-sample gradients, variances and curvature."""

from functools import partial

import torch
from torch import nn

from . import _torchvision  # noqa: F401

from backpack import backpack, extend, extensions  # isort: skip

PINS = ["backpack-for-pytorch==1.7.1", "unfoldNd==0.2.3", "einops==0.8.2", "torchvision==0.28.0"]
ADOPT = ["backpack", "einops", "unfoldNd", "torchvision"]
HIGHER_ORDER = True
NEEDS = ["pillow"]


def _extract(name):
    body = nn.Conv2d(2, 3, 3), nn.Sigmoid(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(12, 3)
    model, loss = extend(nn.Sequential(*body).double()), extend(nn.CrossEntropyLoss())
    value, extension = (
        loss(model(torch.randn(4, 2, 6, 6).double()), torch.randint(3, (4,))),
        getattr(extensions, name)(),
    )
    with backpack(extension):
        value.backward()
    return [getattr(x, extension.savefield) for x in model.parameters()]


PROGRAMS = {
    name: partial(_extract, name) for name in ("BatchGrad", "Variance", "DiagGGNExact", "KFLR")
}
