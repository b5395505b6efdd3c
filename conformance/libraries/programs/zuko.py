"""Masked, spline and coupling normalizing flows: conditional densities and samples."""

from functools import partial

import torch
import zuko

from ._common import with_gradients

PINS = ["zuko==1.6.0"]
ADOPT = ["zuko"]


def _fit(make):
    flow = make(3, 2, transforms=2, hidden_features=(16, 16))
    density = flow(torch.randn(5, 2))
    return with_gradients((density.log_prob(torch.randn(5, 3)), density.rsample((2,))), flow)


PROGRAMS = {name: partial(_fit, getattr(zuko.flows, name)) for name in ("MAF", "NSF", "NICE")}
