"""Explaining a classifier by layer-wise relevance propagation, with hooks and merged norms."""

from functools import partial

import torch
from torch import nn

from . import _torchvision  # noqa: F401

from zennit import attribution, canonizers, composites  # isort: skip

PINS = ["zennit==0.5.1", "torchvision==0.28.0"]
REFUSED = "grad_fn.register_hook"
ADOPT = ["zennit", "torchvision"]
HIGHER_ORDER = True
NEEDS = ["pillow"]


def _relevance(composite, **options):
    body = nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.MaxPool2d(2), nn.Conv2d(4, 4, 2)
    model = nn.Sequential(*body, nn.ReLU(), nn.Flatten(), nn.Linear(16, 3)).double().eval()
    rules = composite(canonizers=[canonizers.SequentialMergeBatchNorm()], **options)
    with attribution.Gradient(model, rules) as explain:
        return explain(torch.randn(2, 3, 8, 8).double(), torch.eye(3).double()[:2])


PROGRAMS = {
    "EpsilonPlusFlat": partial(_relevance, composites.EpsilonPlusFlat),
    "EpsilonGammaBox": partial(_relevance, composites.EpsilonGammaBox, low=-3.0, high=3.0),
    "GuidedBackprop": partial(_relevance, composites.GuidedBackprop),
}
