"""Fluid dynamics by Fourier spectral methods: Burgers and Navier-Stokes, with gradients."""

import torch
from torchfsm import pde
from torchfsm.mesh import MeshGrid

from ._common import through

PINS = ["torchfsm==0.0.6"]
ADOPT = ["torchfsm"]
NEEDS = ["tqdm"]


def _solve(operator, axes):
    mesh = MeshGrid([(0, 2 * torch.pi, 16)] * axes, dtype=torch.float64)
    start = torch.randn(1, 1, *[16] * axes, dtype=torch.float64)
    return through(lambda u: operator.integrate(u, mesh=mesh, dt=0.01, step=3), start)


def burgers():
    return _solve(pde.Burgers(0.05), 1)


def vorticity():
    return _solve(pde.NavierStokesVorticity(100), 2)
