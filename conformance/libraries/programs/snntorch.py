"""Spiking networks with three kinds of neuron, rate coding and surrogate gradients."""

from functools import partial

import snntorch
import torch
from snntorch import functional, spikegen, surrogate
from torch import nn

from ._common import with_gradients

PINS = ["snntorch==1.0.0"]
ADOPT = ["snntorch"]


def _classify(make, **options):
    neurons = make(beta=0.9, learn_beta=True, threshold=0.5, init_hidden=True, **options)
    output = snntorch.Leaky(beta=0.8, threshold=0.3, init_hidden=True, output=True)
    network = nn.Sequential(nn.Linear(6, 8), neurons, nn.Linear(8, 3), output)
    spikes = torch.stack([network(x)[0] for x in spikegen.rate(torch.rand(4, 6), num_steps=8)])
    loss = functional.ce_rate_loss()(spikes, torch.tensor([0, 1, 2, 0]))
    return with_gradients((spikes, loss), network)


PROGRAMS = {
    "leaky": partial(_classify, snntorch.Leaky, spike_grad=surrogate.fast_sigmoid()),
    "synaptic": partial(_classify, snntorch.Synaptic, alpha=0.7),
    "recurrent": partial(_classify, snntorch.RLeaky, linear_features=8),
}
