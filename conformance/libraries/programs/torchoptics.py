"""Wave optics: imaging through a lens, and training a diffractive element to focus a beam."""

import torch
import torchoptics
from torchoptics import Field, System, elements, profiles

from ._common import trained

PINS = ["torchoptics==1.0.2"]
ADOPT = ["torchoptics"]
NEEDS = ["matplotlib"]

torchoptics.set_default_spacing(10e-6)
torchoptics.set_default_wavelength(700e-9)


def imaging():
    torch.set_default_dtype(torch.float64)
    field = Field(profiles.checkerboard(32, 40e-6, 4))
    return System(elements.Lens(32, 0.002, z=0.004)).measure_at_z(field, 0.008).intensity()


def focusing():
    torch.set_default_dtype(torch.float64)
    beam, spot = Field(profiles.gaussian(24, 80e-6)), Field(profiles.gaussian(24, 30e-6), z=0.01)
    system = System(elements.PhaseModulator(torch.nn.Parameter(torch.rand(24, 24)), z=0.002))
    return trained(system, lambda: 1 - system.measure_at_z(beam, 0.01).inner(spot).abs().square())
