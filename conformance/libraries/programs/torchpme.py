"""Electrostatics in a periodic cell by Ewald sums and two meshes: energies, forces and stress."""

from functools import partial

import torch
import torchpme

from ._common import through

PINS = ["torch-pme==0.5.0"]
ADOPT = ["torchpme"]


def _energy(name, **options):
    calculator = getattr(torchpme, name)(torchpme.CoulombPotential(smearing=1.0), **options)
    calculator.to(torch.float64)
    pairs = torch.triu_indices(6, 6, 1).T

    def energy(charges, cell, positions):
        distances = (positions[pairs[:, 0]] - positions[pairs[:, 1]]).norm(dim=1)
        return (charges * calculator(charges, cell, positions, pairs, distances)).sum()

    cell = 5 * torch.eye(3) + 0.3 * torch.rand(3, 3)
    return through(energy, torch.randn(6, 1).double(), cell.double(), 4 * torch.rand(6, 3).double())


PROGRAMS = {
    "Ewald": partial(_energy, "EwaldCalculator", lr_wavelength=1.0),
    "PME": partial(_energy, "PMECalculator", mesh_spacing=0.7),
    "P3M": partial(_energy, "P3MCalculator", mesh_spacing=0.7),
}
