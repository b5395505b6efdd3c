"""Particle accelerators: tracking beams through magnets and a cavity, and tuning the magnets."""

import cheetah
import torch

from ._common import with_gradients

PINS = ["cheetah-accelerator==0.8.4"]
ADOPT = ["cheetah"]
NEEDS = ["matplotlib", "scipy"]


def _track(make_beam, **options):
    torch.set_default_dtype(torch.float64)
    t = torch.tensor
    strength, kick = t(4.2, requires_grad=True), t(1e-4, requires_grad=True)
    line = [cheetah.Drift(t(0.5)), cheetah.Quadrupole(t(0.2), k1=strength)]
    line += [cheetah.HorizontalCorrector(t(0.1), angle=kick), cheetah.Dipole(t(0.3), angle=t(0.1))]
    line += [cheetah.Cavity(t(1.0), voltage=t(1e6), phase=t(10.0), frequency=t(1.3e9))]
    twiss = {"beta_x": t(3.0), "beta_y": t(5.0), "emittance_x": t(1e-8), "emittance_y": t(1e-8)}
    beam = cheetah.Segment(line).track(make_beam(energy=t(1e8), **twiss, **options))
    return with_gradients([beam.mu_x + beam.sigma_x, beam.sigma_y, beam.energy], strength, kick)


def moments():
    return _track(cheetah.ParameterBeam.from_twiss)


def particles():
    return _track(cheetah.ParticleBeam.from_twiss, num_particles=200)
