"""Adversarial examples by five attacks, and training against one."""

from functools import partial

import torch
from torch import nn

from . import _torchvision  # noqa: F401
from ._common import trained

import torchattacks  # isort: skip

PINS = ["torchattacks==3.5.1", "torchvision==0.28.0"]
ADOPT = ["torchattacks", "torchvision"]
NEEDS = ["pillow", "requests", "scipy", "tqdm"]


def _problem():
    model = nn.Sequential(nn.Conv2d(3, 4, 3), nn.Tanh(), nn.Flatten(), nn.Linear(144, 4))
    images = torch.rand(4, 3, 8, 8)
    return model, images, model(images).argmax(1)


def _attack(name, **options):
    model, images, labels = _problem()
    return getattr(torchattacks, name)(model, **options)(images, labels)


def adversarial_training():
    model, images, labels = _problem()
    attack = torchattacks.PGD(model, steps=2)
    return trained(
        model, lambda: nn.functional.cross_entropy(model(attack(images, labels)), labels)
    )


PROGRAMS = {
    **{name: partial(_attack, name, steps=4) for name in ("PGDL2", "DeepFool", "APGD", "DIFGSM")},
    "Square": partial(_attack, "Square", n_queries=10),
}
