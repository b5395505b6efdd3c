"""Energy-based models: Hamiltonian sampling, contrastive divergence and score matching."""

import torch
from torch import nn
from torchebm import core, losses, samplers

from ._common import trained

PINS = ["torchebm==0.8.9"]
ADOPT = ["torchebm"]
HIGHER_ORDER = True


class _Energy(core.BaseModel):
    def __init__(self):
        super().__init__()
        self.net = nn.Sequential(nn.Linear(2, 8), nn.SiLU(), nn.Linear(8, 1, bias=False))

    def forward(self, x):
        return self.net(x).squeeze(-1)


def hamiltonian():
    sampler = samplers.HamiltonianMonteCarlo(core.DoubleWellModel(), 0.05, n_leapfrog_steps=3)
    return sampler.sample(x=torch.randn(8, 2), n_steps=4)


def contrastive_divergence():
    model, data = _Energy(), torch.randn(16, 2)
    loss = losses.ContrastiveDivergence(model, samplers.LangevinDynamics(model, 0.01), k_steps=3)
    return trained(model, lambda: loss(data)[0])


def score_matching():
    model, data = _Energy(), torch.randn(16, 2)
    loss = losses.SlicedScoreMatching(model)
    return trained(model, lambda: loss(data))
