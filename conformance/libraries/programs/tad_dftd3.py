"""Quantum chemistry: D3 dispersion energies and forces of a padded batch of molecules."""

import tad_dftd3
import torch
from tad_mctc.batch import pack

from ._common import through

PINS = ["tad_dftd3==0.7.0", "tad_mctc==0.8.0"]
ADOPT = ["tad_dftd3", "tad_mctc", "opt_einsum"]
NEEDS = ["opt-einsum", "pydantic", "scipy"]


def dispersion():
    numbers = pack([torch.tensor([6, 8, 7, 1, 1]), torch.tensor([8, 1, 1])])
    positions = pack([4 * torch.rand(count, 3).double() for count in (5, 3)])
    damping = {"a1": 0.49, "s8": 0.79, "a2": 5.73, "s9": 1.0}
    damping = {name: torch.tensor(value).double() for name, value in damping.items()}
    return through(lambda x: tad_dftd3.dftd3(numbers, x, damping), positions)
