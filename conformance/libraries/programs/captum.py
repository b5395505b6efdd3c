"""Attributions of a small convolutional network by gradients, hooks and perturbation."""

import torch
from captum import attr
from torch import nn

PINS = ["captum==0.9.0"]
ADOPT = ["captum"]
NEEDS = ["matplotlib", "packaging", "tqdm"]


def _model():
    return nn.Sequential(nn.Conv2d(1, 3, 3), nn.ReLU(), nn.Flatten(), nn.Linear(48, 2)).eval()


def _images():
    return torch.randn(2, 1, 6, 6, requires_grad=True)


def integrated_gradients():
    method = attr.IntegratedGradients(_model())
    return method.attribute(_images(), target=1, n_steps=8)


def deep_lift():
    return attr.DeepLift(_model()).attribute(_images(), target=0)


def grad_cam():
    model = _model()
    return attr.LayerGradCam(model, model[0]).attribute(_images(), target=[0, 1])


def occlusion():
    return attr.Occlusion(_model()).attribute(_images(), (1, 3, 3), strides=(1, 3, 3), target=1)
