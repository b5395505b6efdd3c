"""Integrals in several dimensions by four methods, and their gradients."""

from functools import partial

import torch
import torchquad

from ._common import through

PINS = ["torchquad==0.6.0", "autoray==0.11.0"]
ADOPT = ["torchquad", "autoray"]
NEEDS = ["loguru", "scipy"]


def _integral(method, **options):
    def integrate(rates):
        domain = torch.tensor([[0.0, 1.0], [-1.0, 2.0]])
        integrand = lambda x: 2 * torch.exp(-(rates * x**2).sum(1))  # noqa: E731
        return method().integrate(integrand, 2, integration_domain=domain, **options)

    torchquad.set_up_backend("torch", "float64", torch_enable_cuda=False)
    return through(integrate, torch.rand(2))


PROGRAMS = {
    "Simpson": partial(_integral, torchquad.Simpson, N=121),
    "GaussLegendre": partial(_integral, torchquad.GaussLegendre, N=64),
    "MonteCarlo": partial(_integral, torchquad.MonteCarlo, N=500, seed=0),
    "VEGAS": partial(_integral, torchquad.VEGAS, N=2000, seed=0),
}
