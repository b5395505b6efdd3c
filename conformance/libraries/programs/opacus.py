"""Training with differential privacy: gradients for each sample, clipping, noise and accounting."""

import torch
from opacus import GradSampleModule, PrivacyEngine
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from ._common import weights

PINS = ["opacus==1.6.0"]
ADOPT = ["opacus"]
NEEDS = ["opt-einsum", "scipy"]


def private_training():
    layers = nn.Conv2d(1, 4, 3), nn.GroupNorm(2, 4), nn.ReLU(), nn.Flatten(), nn.Linear(64, 3)
    model, engine = nn.Sequential(*layers), PrivacyEngine(accountant="rdp")
    data = TensorDataset(torch.randn(24, 1, 6, 6), torch.randint(3, (24,)))
    model, optimizer, loader = engine.make_private(
        module=model,
        optimizer=torch.optim.SGD(model.parameters(), lr=0.1),
        data_loader=DataLoader(data, batch_size=8),
        noise_multiplier=1.0,
        max_grad_norm=1.0,
    )
    for images, labels in loader:
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(images), labels).backward()
        optimizer.step()
    return weights(model), engine.get_epsilon(1e-5)


def gradients_by_sample():
    model = GradSampleModule(nn.Sequential(nn.Embedding(9, 4), nn.LayerNorm(4), nn.Linear(4, 2)))
    model(torch.randint(9, (5, 3))).square().mean().backward()
    return [x.grad_sample for x in model.parameters()]
