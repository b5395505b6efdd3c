"""Sinkhorn divergences and kernel distances between point clouds."""

from functools import partial

import torch
from geomloss import SamplesLoss

from ._common import through

PINS = ["geomloss==0.3.1"]
ADOPT = ["geomloss"]
NEEDS = ["scipy"]


def _distance(name, **options):
    loss = SamplesLoss(name, blur=0.3, backend="tensorized", **options)
    return through(loss, torch.rand(2, 9, 3), torch.rand(2, 7, 3))


PROGRAMS = {name: partial(_distance, name) for name in ("sinkhorn", "energy", "gaussian")}
PROGRAMS["unbalanced"] = partial(_distance, "sinkhorn", reach=0.5)
